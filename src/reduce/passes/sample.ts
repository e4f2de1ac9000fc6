import { isolate } from "../../mlir-edit/edits/isolate.ts";
import { graphOf, indexBy } from "../../mlir-edit/ir/graph.ts";
import type { Op, Program } from "../../mlir-edit/ir/ir.ts";
import { computingOps } from "../../mlir-edit/ir/repeats.ts";
import { kindOf } from "../../mlir-edit/ir/traits.ts";
import { allOps, typesOf } from "../../mlir-edit/ir/walk.ts";
import { editing, idsOf, type Pass } from "../search/pass.ts";

export const sample: Pass = {
  name: "sample",
  scheduling: "opening",
  description: "keep one op of each kind and type, since models repeat themselves",
  run(search, context) {
    const graph = graphOf(search.best.program);
    const samples = samplesOf(search.best.program);
    const worthwhile = allOps(samples).length <= graph.size / 2;
    return search.tryFirst(
      worthwhile ? [editing((program) => isolate(program, idsOf(samples), context))] : [],
    );
  },
};

function samplesOf(program: Program): Op[] {
  const alike = indexBy(computingOps(program), (op) => [[...allOps([op]).map(kindOf), typesOf(op)].join()]);
  return [...alike.values()].flatMap((ops) => ops.slice(0, 1));
}
