import { canIsolate, isolate } from "../../mlir-edit/edits/isolate.ts";
import { graphOf, type Graph } from "../../mlir-edit/ir/graph.ts";
import type { Op } from "../../mlir-edit/ir/ir.ts";
import { calleeOf, hasTrait, isConstant, isSupport, kindOf } from "../../mlir-edit/ir/traits.ts";
import { isTensor } from "../../mlir-edit/ir/types.ts";
import { allOps, typesOf, walk } from "../../mlir-edit/ir/walk.ts";
import { editing, idsOf, type Pass } from "../search/pass.ts";

/** An op with more inside it than this is a loop or a branch, so the ops in its body are sampled instead. */
const MAX_BODY = 32;

export const sample: Pass = {
  name: "sample",
  scheduling: "opening",
  description: "keep one op of each kind and type, since models repeat themselves",
  run(search, context) {
    const graph = graphOf(search.best.program);
    const samples = samplesOf(graph, search.best.program.ops);
    const worthwhile = allOps(samples).length <= graph.size / 2;
    return search.tryFirst(
      worthwhile ? [editing((program) => isolate(program, idsOf(samples), context))] : [],
    );
  },
};

function samplesOf(graph: Graph, roots: readonly Op[]): Op[] {
  const samples = new Map<string, Op>();
  walk(roots, (op) => {
    const body = allOps([op]);
    if (!canIsolate(graph, op) || body.length > MAX_BODY || body.some(calleeOf)) return true;
    const computesTensor = op.results.some(({ type }) => isTensor(type)) && !isSupport(op) && !isConstant(op);
    const signature = [...body.map(kindOf), typesOf(op)].join();
    if (computesTensor && !hasTrait(op, "global") && !samples.has(signature)) samples.set(signature, op);
    return false;
  });
  return [...samples.values()];
}
