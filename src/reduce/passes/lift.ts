import { isolate } from "../../mlir-edit/edits/isolate.ts";
import { graphOf } from "../../mlir-edit/ir/graph.ts";
import type { Op } from "../../mlir-edit/ir/ir.ts";
import { canIsolate } from "../../mlir-edit/ir/repeats.ts";
import { isFunction } from "../../mlir-edit/ir/traits.ts";
import { elementCount, isTensor } from "../../mlir-edit/ir/types.ts";
import { allOps } from "../../mlir-edit/ir/walk.ts";
import { editing, idsOf, type Pass } from "../search/pass.ts";

export const lift: Pass = {
  name: "lift",
  description: "make a callee, an initializer or the body of a loop the whole program",
  run(search, context) {
    const graph = graphOf(search.best.program);
    const bodies = graph.ops
      .filter((op) => !graph.isUncalledFunction(op))
      .flatMap((op) =>
        op.regions
          .filter((region) => region.length === 1)
          .flat()
          .map((block) => ({ op, body: block.ops.filter((inner) => canIsolate(graph, inner)) })),
      )
      .filter(({ op, body }) => body.length > 0 && (isFunction(op) || body.some(makesRealTensor)))
      .map(({ body }) => body)
      .sort((a, b) => allOps(a).length - allOps(b).length);
    return search.tryFirst(
      bodies.map((body) => editing((program) => isolate(program, idsOf(body), context))),
    );
  },
};

/**
 * Returns true if the op produces a tensor that is not a single element. Only a region with such an op is worth turning
 * into a function: the body of a reduce or sort op works on single elements and means nothing on its own.
 */
const makesRealTensor = (op: Op): boolean =>
  op.results.some(({ type }) => isTensor(type) && elementCount(type) !== 1);
