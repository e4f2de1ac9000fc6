import { edit, type Block, type Id, type Op, type Program, type Value } from "./ir.ts";

/** Visits every op, parents first. If `visit` returns `false`, the ops nested in that op are skipped. */
export function walk(ops: readonly Op[], visit: (op: Op) => boolean | void): void {
  for (const op of ops) {
    if (visit(op) === false) continue;
    for (const region of op.regions) for (const block of region) walk(block.ops, visit);
  }
}

export function allOps(ops: readonly Op[]): Op[] {
  const found: Op[] = [];
  walk(ops, (op) => void found.push(op));
  return found;
}

export const childrenOf = (op: Op): Op[] => op.regions.flat().flatMap((block) => block.ops);

/** Returns the values that are defined outside an op and used by the op or by anything nested in it. */
export function inputsOf(op: Op): readonly Value[] {
  if (op.regions.length === 0) return op.operands;
  const inside = allOps([op]);
  const defined = new Set(inside.flatMap(definitionsOf).map((value) => value.id));
  return inside.flatMap((inner) => inner.operands).filter((value) => !defined.has(value.id));
}

/** The types of an op's operands and results, as one text. */
export const typesOf = ({ operands, results }: Op): string =>
  [...operands, ...results].map(({ type }) => type).join();

/** An op's results and the arguments of its blocks. */
export function definitionsOf(op: Op): readonly Value[] {
  return op.regions.length === 0
    ? op.results
    : [...op.results, ...op.regions.flat().flatMap((block) => block.args)];
}

export type Rewriter = (op: Op) => Op | readonly Op[];

/** Replaces each op by what `rewriter` returns, children first. Unchanged nodes are shared with the old program. */
export function rewrite(program: Program, rewriter: Rewriter): Program {
  const ops = rewriteOps(program.ops, rewriter);
  return ops === program.ops ? program : edit(program, { ops });
}

export function rewriteOps(ops: readonly Op[], rewriter: Rewriter): readonly Op[] {
  const inBlock = (block: Block): Block => {
    const inner = rewriteOps(block.ops, rewriter);
    return inner === block.ops ? block : { ...block, ops: inner };
  };
  const rewritten = ops.flatMap((op) => rewriter(mapBlocks(op, inBlock)));
  return sameItems(ops, rewritten) ? ops : rewritten;
}

export function mapBlocks(op: Op, change: (block: Block) => Block): Op {
  if (op.regions.length === 0) return op;
  const regions = op.regions.map((region) => region.map(change));
  return sameItems(op.regions.flat(), regions.flat()) ? op : edit(op, { regions });
}

/** Replaces the ops that have these ids. */
export function replaceOps(program: Program, replacements: ReadonlyMap<Id, Op | readonly Op[]>): Program {
  return rewrite(program, (op) => replacements.get(op.id) ?? op);
}

/** Returns a rewriter that replaces each use of a value by its replacement, following chains of replacements. */
export function substituting(replacements: ReadonlyMap<Id, Value>): (op: Op) => Op {
  const resolve = (value: Value): Value => {
    let current = value;
    // The loop is bounded because, in a graph region, the replacements can form a cycle.
    for (let hops = 0; hops <= replacements.size; hops++) {
      const next = replacements.get(current.id);
      if (!next) break;
      if (next.id === current.id) return next;
      current = next;
    }
    return current;
  };
  return (op) =>
    op.operands.some((operand) => replacements.has(operand.id))
      ? edit(op, { operands: op.operands.map(resolve) })
      : op;
}

const sameItems = <T>(a: readonly T[], b: readonly T[]): boolean =>
  a.length === b.length && a.every((item, i) => item === b[i]);
