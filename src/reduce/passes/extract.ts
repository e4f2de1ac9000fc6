import { dropUnusedResources } from "../../mlir-edit/edits/tidy.ts";
import { graphOf } from "../../mlir-edit/ir/graph.ts";
import type { Id, Op, Program } from "../../mlir-edit/ir/ir.ts";
import { hasSignature, isFunction } from "../../mlir-edit/ir/traits.ts";
import { allOps, rewrite } from "../../mlir-edit/ir/walk.ts";
import { editing, type Pass } from "../search/pass.ts";

/**
 * This pass keeps one kernel inside its module and deletes the code that launches it. Other passes cannot do that:
 * removing a kernel's last launch removes the kernel too, and `lift` moves the kernel's body out of its module.
 */
export const extract: Pass = {
  name: "extract",
  description: "keep one kernel or low-level function in its module, without all that calls it",
  run(search) {
    const graph = graphOf(search.best.program);
    const isBlamed = (fn: Op): boolean => graph.find(search.blame.ops).some((op) => graph.contains(fn, op));
    const functions = graph.ops.filter(
      (op) =>
        hasSignature(op) &&
        !isFunction(op) &&
        op.regions[0]?.length &&
        graph.isInModules(op) &&
        graph.hasReferrers(op),
    );
    const blamedFirst = functions.toSorted((a, b) => Number(isBlamed(b)) - Number(isBlamed(a)));
    return search.tryFirst(blamedFirst.map(({ id }) => editing((program) => onlyWith(program, id))));
  },
};

function onlyWith(program: Program, id: Id): Program | undefined {
  const graph = graphOf(program);
  const needed = new Set(graph.find([id]));
  for (const op of needed)
    for (const name of allOps([op]).flatMap((each) => graph.symbolsUsedBy(each)))
      for (const symbol of graph.symbolsNamed(name)) needed.add(symbol);
  const stays = (op: Op): boolean =>
    !graph.isInModules(op) ||
    graph.isTerminator(op) ||
    [...needed].some((each) => graph.contains(op, each) || graph.contains(each, op));
  return needed.size > 0
    ? dropUnusedResources(rewrite(program, (op) => (stays(graph.op(op.id) ?? op) ? op : [])))
    : undefined;
}
