import {
  alwaysCanEnd,
  edgesOf,
  exitOf,
  hasKnownEdges,
  jumpInsteadOf,
  mapEdgeValues,
  mergeBlocks,
  withoutUnreachable,
} from "../../mlir-edit/edits/branches.ts";
import { tidy } from "../../mlir-edit/edits/tidy.ts";
import { Graph, graphOf } from "../../mlir-edit/ir/graph.ts";
import { edit, newOp, type Id, type Op, type Program, type Region } from "../../mlir-edit/ir/ir.ts";
import { positionsWhere, without } from "../../mlir-edit/ir/operands.ts";
import { inputsOf, rewrite } from "../../mlir-edit/ir/walk.ts";
import { editing, idsOf, sweepProgram, tryEachVariant, type Pass } from "../search/pass.ts";

export const branches: Pass = {
  name: "branches",
  description: "fold conditional branches, then remove and merge blocks",
  async run(search) {
    await search.tryFirst([
      editing((program) => changeRegions(program, (region) => mergeBlocks(withoutUnreachable(region)))),
      editing((program) => changeRegions(program, mergeBlocks)),
    ]);
    // Removing all unreachable blocks at once may have lost the failure, if it depends on one of them. Try to remove
    // any that remain one by one.
    await tryEachVariant(search, (op, graph) => (isUnreached(graph, op) ? [op.id] : []), withoutBlock);
    await tryEachVariant(search, (op) => (op.successors.length > 1 ? [...edgesOf(op).keys()] : []), fold);
  },
};

function unreachedLabels(region: Region): Set<string> {
  const reached = new Set(withoutUnreachable(region));
  return new Set(region.filter((block) => !reached.has(block)).map(({ label }) => label));
}

/** Returns true if the op is the last op of a block that cannot be reached from the entry block. */
function isUnreached(graph: Graph, op: Op): boolean {
  const block = graph.block(op);
  if (!block || exitOf(block) !== op) return false;
  const region = graph.parent(op)?.regions.find((each) => each.length > 1 && each.includes(block));
  return !!region && unreachedLabels(region).has(block.label);
}

/** Removes the unreachable block that ends in `exit`, unless another block still branches to it. */
function withoutBlock(program: Program, exit: Op): Program {
  return changeRegions(program, (region) => {
    const block = region.find((each) => exitOf(each)?.id === exit.id);
    const roots = unreachedLabels(region);
    return block && roots.delete(block.label) ? mergeBlocks(withoutUnreachable(region, roots)) : region;
  });
}

function fold(program: Program, fork: Op, side: number): Program | undefined {
  const edge = edgesOf(fork)[side];
  let isEndless = false;
  const folded = changeRegions(program, (region) => {
    if (!edge || !region.some((block) => exitOf(block)?.id === fork.id)) return region;
    const jumping = region.map((block) => ({
      ...block,
      ops: block.ops.map((op) => (op.id === fork.id ? jumpInsteadOf(op, edge) : op)),
    }));
    const simpler = mergeBlocks(withoutUnreachable(jumping, unreachedLabels(region)));
    isEndless = !alwaysCanEnd(withoutUnreachable(simpler));
    return simpler;
  });
  return isEndless ? undefined : folded;
}

export const blockArguments: Pass = {
  name: "block-arguments",
  description: "drop unused block arguments, and what the branches pass for them",
  run: (search) =>
    sweepProgram(search, unusedBlockArguments, (program, ids) =>
      changeRegions(program, (region) => dropArguments(region, ids)),
    ),
};

function unusedBlockArguments(program: Program): Id[] {
  const graph = graphOf(program);
  const regions = graph.ops
    .flatMap((op) => op.regions)
    .filter((region) => region.every((block) => block.ops.slice(-1).every(hasKnownEdges)));
  const args = regions.flatMap((region) => region.slice(1)).flatMap((block) => block.args);
  return idsOf(args.filter((arg) => graph.users(arg).length === 0));
}

function dropArguments(region: Region, ids: ReadonlySet<Id>): Region {
  const removed = new Map(
    region.map(({ label, args }) => [label, positionsWhere(args, ({ id }) => ids.has(id))]),
  );
  const kept = <T>(label: string, items: readonly T[]): T[] =>
    without(items, removed.get(label) ?? new Set());
  return region.map((block) => ({
    ...block,
    args: kept(block.label, block.args),
    ops: block.ops.map((op) =>
      op.successors.length > 0 ? mapEdgeValues(op, ({ label, values }) => kept(label, values)) : op,
    ),
  }));
}

function changeRegions(program: Program, change: (region: Region) => Region): Program {
  const hasBranches = (region: Region): boolean => region.length > 1;
  const changed = rewrite(program, (op) =>
    op.regions.some(hasBranches)
      ? edit(op, {
          regions: op.regions.map((region) =>
            hasBranches(region) ? unlessValuesAreLost(region, change(region)) : region,
          ),
        })
      : op,
  );
  return changed === program ? program : tidy(program, changed);
}

/**
 * Returns `changed`, or the original region if the change left a value undefined. An unreachable block may use values
 * from any other block, so removing blocks can remove a definition that it needs.
 */
function unlessValuesAreLost(region: Region, changed: Region): Region {
  const outerValuesOf = (blocks: Region): Id[] => idsOf(inputsOf(newOp("region", { regions: [blocks] })));
  const outer = new Set(outerValuesOf(region));
  return outerValuesOf(changed).every((id) => outer.has(id)) ? changed : region;
}
