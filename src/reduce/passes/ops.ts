import { cut, type CutOptions } from "../../mlir-edit/edits/cut.ts";
import { graphOf, type Graph } from "../../mlir-edit/ir/graph.ts";
import type { Block, Id, Op, Program } from "../../mlir-edit/ir/ir.ts";
import { isModule, isSupport, symbolName } from "../../mlir-edit/ir/traits.ts";
import { inputsOf } from "../../mlir-edit/ir/walk.ts";
import { sweepProgram, unlessEmptied, type Pass, type PassContext, type SearchView } from "../search/pass.ts";

export const ops: Pass = {
  name: "ops",
  scheduling: "removes-single-ops",
  description: "remove ops in ever smaller chunks, outer ones first",
  run: (search, context) => sweepByDepth(search, (op) => !isSupport(op), context),
};

export const support: Pass = {
  name: "support",
  scheduling: "removes-single-ops",
  description: "remove scalar ops and small constants too, unless they are settings",
  run: (search, context) => sweepByDepth(search, isSupport, { ...context, cutSupport: true }),
};

async function sweepByDepth(
  search: SearchView,
  isTarget: (op: Op) => boolean,
  options: PassContext & CutOptions,
): Promise<void> {
  for (let depth = 0; blocksAt(search.best.program, depth).length > 0; depth++) {
    const targets = (program: Program): Id[] => {
      const graph = graphOf(program);
      const isRemovable = (op: Op): boolean =>
        !graph.isTerminator(op) && !isModule(op) && symbolName(op) === undefined;
      return blocksAt(program, depth)
        .flatMap((block) => inDataflowOrder(graph, block))
        .filter((op) => isRemovable(op) && isTarget(op))
        .map((op) => op.id);
    };
    const remove = (program: Program, chunk: ReadonlySet<Id>): Program | undefined =>
      unlessEmptied(cut(program, chunk, options), chunk.size);
    await sweepProgram(search, targets, remove, options);
  }
}

function blocksAt(program: Program, depth: number): Block[] {
  let blocks: Block[] = [{ label: "", args: [], ops: program.ops }];
  for (let level = 0; level < depth; level++)
    blocks = blocks.flatMap((block) => block.ops.flatMap((op) => op.regions.flat()));
  return blocks;
}

/**
 * Orders each op right after its producers, so that consecutive ops in the list are connected in the dataflow graph.
 */
function inDataflowOrder(graph: Graph, block: Block): Op[] {
  const ordered: Op[] = [];
  const unvisited = new Set(block.ops);
  const isRoot = (op: Op): boolean => op.results.every((result) => graph.users(result).length === 0);
  // Use an explicit stack instead of recursion, because a chain can be many thousands of ops long.
  const stack = [...block.ops.toReversed(), ...block.ops.filter(isRoot).reverse()].map((op) => ({
    op,
    hasProducersPlaced: false,
  }));
  for (let top = stack.pop(); top; top = stack.pop()) {
    if (top.hasProducersPlaced) ordered.push(top.op);
    if (top.hasProducersPlaced || !unvisited.delete(top.op)) continue;
    stack.push({ op: top.op, hasProducersPlaced: true });
    for (const input of inputsOf(top.op).toReversed()) {
      const op = graph.producer(input);
      if (op && unvisited.has(op)) stack.push({ op, hasProducersPlaced: false });
    }
  }
  return ordered;
}
