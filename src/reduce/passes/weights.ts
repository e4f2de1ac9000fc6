import { mapAttributeValues } from "../../mlir-edit/attributes.ts";
import { literalOne } from "../../mlir-edit/dialects.ts";
import { graphOf } from "../../mlir-edit/graph.ts";
import type { Id, Op, Program } from "../../mlir-edit/ir.ts";
import { dropUnusedResources } from "../../mlir-edit/orphans.ts";
import { elementCount, isFloat, tensorType } from "../../mlir-edit/types.ts";
import { rewrite } from "../../mlir-edit/walk.ts";
import { editing, sweep, type Pass } from "../pass.ts";

const DATA = /^(?:dense_resource<[^>]*>|dense<[["⟦][^>]*>) : (tensor<.*>)$/s;
/** Integers up to this many are likelier to be shapes, axes or indices than weights. */
const SMALL_INTEGERS = 64;

export const weights: Pass = {
  name: "weights",
  description: "replace the weights that must stay constants by splats",
  run: (search) =>
    sweep(
      search,
      ({ program }) =>
        graphOf(program)
          .ops.filter((op) => splat(op) !== op)
          .map((op) => op.id),
      (chunk) => editing((program) => splatAll(program, new Set(chunk))),
    ),
};

const splatAll = (program: Program, ids: ReadonlySet<Id>): Program =>
  dropUnusedResources(rewrite(program, (op) => (ids.has(op.id) ? splat(op) : op)));

function splat(op: Op): Op {
  return mapAttributeValues(op, (value) => {
    const type = DATA.exec(value)?.[1] ?? "";
    const element = tensorType(type)?.element ?? "";
    const isWeight = (elementCount(type) ?? 0) > (isFloat(element) ? 8 : SMALL_INTEGERS);
    // Neither 0 nor 1, which a compiler folds away.
    const filler = isFloat(element) ? "0.5" : literalOne(element);
    return isWeight && filler ? `dense<${filler}> : ${type}` : value;
  });
}
