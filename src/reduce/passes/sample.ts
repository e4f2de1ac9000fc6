import { isolate } from "../../mlir-edit/edits/isolate.ts";
import { graphOf, indexBy } from "../../mlir-edit/ir/graph.ts";
import type { Op, Program } from "../../mlir-edit/ir/ir.ts";
import { computingOps, distinctNeighbourhoods } from "../../mlir-edit/ir/repeats.ts";
import { kindOf } from "../../mlir-edit/ir/traits.ts";
import { allOps, typesOf } from "../../mlir-edit/ir/walk.ts";
import { editing, idsOf, type Pass } from "../search/pass.ts";

export const sample: Pass = {
  name: "sample",
  scheduling: "opening",
  description: "keep one op of each kind and type, since models repeat themselves",
  run(search, context) {
    const graph = graphOf(search.best.program);
    const worthwhile = samplesOf(search.best.program).filter((ops) => allOps(ops).length <= graph.size / 2);
    return search.tryFirst(
      worthwhile.map((ops) => editing((program) => isolate(program, idsOf(ops), context))),
    );
  },
};

/**
 * Returns two subsets of the program's ops that may show a failure without the model's repeated layers. The first has
 * one op of each kind and type. The second has each distinct op together with the producers of its inputs.
 */
function samplesOf(program: Program): Op[][] {
  const alike = indexBy(computingOps(program), (op) => [[...allOps([op]).map(kindOf), typesOf(op)].join()]);
  const alone = [...alike.values()].flatMap((ops) => ops.slice(0, 1));
  return [alone, [...new Set([...distinctNeighbourhoods(program).values()].flat())]];
}
