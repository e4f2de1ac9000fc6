/** This file queries and edits the control flow between the blocks of a region. */
import { edit, newOp, type Block, type Id, type Op, type Region, type Value } from "../ir/ir.ts";
import { segmentsOf, withSegments } from "../ir/operands.ts";
import { hasTrait } from "../ir/traits.ts";
import { rewriteOps, substituting } from "../ir/walk.ts";

export interface Edge {
  readonly label: string;
  readonly values: readonly Value[];
}

const isJump = (op: Op): boolean => hasTrait(op, "jump");
const isFork = (op: Op): boolean => hasTrait(op, "conditionalJump") && segmentsOf(op).length >= 3;

export const exitOf = (block: Block): Op | undefined => block.ops.at(-1);

/**
 * Returns the blocks that a terminator branches to and the values that it passes, as far as they are known. For a
 * switch, only the default edge is known.
 */
export function edgesOf(op: Op): Edge[] {
  if (isJump(op)) return op.successors.map((label) => ({ label, values: op.operands }));
  const known = isFork(op) ? 2 : hasTrait(op, "switch") ? 1 : 0;
  return op.successors.slice(0, known).map((label, i) => ({ label, values: segmentsOf(op)[i + 1] ?? [] }));
}

export const hasKnownEdges = (op: Op): boolean => op.successors.length === 0 || isJump(op) || isFork(op);

export function mapEdgeValues(op: Op, change: (edge: Edge) => readonly Value[]): Op {
  const values = edgesOf(op).map(change);
  if (isJump(op)) return edit(op, { operands: values.flat() });
  return isFork(op)
    ? withSegments(
        op,
        segmentsOf(op).map((segment, i) => values[i - 1] ?? segment),
      )
    : op;
}

export const jumpInsteadOf = (op: Op, { label, values }: Edge): Op =>
  newOp(
    op.name.replace(/[^.]+$/, (name) => (name.startsWith("Branch") ? "Branch" : "br")),
    { successors: [label], operands: values },
  );

/** Removes the blocks that cannot be reached from the entry block or from a block whose label is in `roots`. */
export function withoutUnreachable(region: Region, roots: ReadonlySet<string> = new Set()): Region {
  const byLabel = new Map(region.map((block) => [block.label, block]));
  const reached = new Set(region.filter(({ label }, i) => i === 0 || roots.has(label)));
  for (const block of reached) {
    for (const label of exitOf(block)?.successors ?? []) reached.add(byLabel.get(label) ?? block);
  }
  return region.filter((block) => reached.has(block));
}

/** Returns true if every block has a path to a block that exits the region. */
export function alwaysCanEnd(region: Region): boolean {
  const ending = new Set<string>();
  for (let count = -1; count !== ending.size;) {
    count = ending.size;
    for (const block of region.toReversed()) {
      const successors = exitOf(block)?.successors ?? [];
      if (successors.length === 0 || successors.some((label) => ending.has(label))) ending.add(block.label);
    }
  }
  return ending.size === region.length;
}

/** Merges a block into its predecessor if the only edge into the block is an unconditional jump. */
export function mergeBlocks(region: Region): Region {
  const entries = new Map<string, number>();
  for (const label of region.flatMap((block) => exitOf(block)?.successors ?? []))
    entries.set(label, (entries.get(label) ?? 0) + 1);
  const blocks = new Map(region.map((block) => [block.label, block]));
  const passed = new Map<Id, Value>();
  for (const { label } of region) {
    for (let block = blocks.get(label); block; block = blocks.get(label)) {
      const exit = exitOf(block);
      const next = exit && isJump(exit) ? blocks.get(exit.successors[0] ?? "") : undefined;
      if (!exit || !next || next === block || entries.get(next.label) !== 1) break;
      next.args.forEach((arg, i) => passed.set(arg.id, exit.operands[i] ?? arg));
      blocks.set(label, { ...block, ops: [...block.ops.slice(0, -1), ...next.ops] });
      blocks.delete(next.label);
    }
  }
  return [...blocks.values()].map((block) => ({
    ...block,
    ops: rewriteOps(block.ops, substituting(passed)),
  }));
}
