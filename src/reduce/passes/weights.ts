import { literalOne } from "../../mlir-edit/edits/constants.ts";
import { dropUnusedResources } from "../../mlir-edit/edits/tidy.ts";
import { mapAttributeValues } from "../../mlir-edit/ir/attributes.ts";
import type { Op } from "../../mlir-edit/ir/ir.ts";
import { isSetting } from "../../mlir-edit/ir/settings.ts";
import { elementCount, isFloat, tensorType } from "../../mlir-edit/ir/types.ts";
import { replaceOps } from "../../mlir-edit/ir/walk.ts";
import { sweepOps, type Pass } from "../search/pass.ts";

const DATA = /^(?:dense_resource<[^>]*>|dense<[["⟦][^>]*>) : (tensor<.*>)$/s;
/** An integer constant with up to this many elements is more likely to hold a shape, axes or indices than weights. */
const SMALL_INTEGERS = 64;

export const weights: Pass = {
  name: "weights",
  scheduling: "nearly-always-works",
  description: "replace the weights that must stay constants by splats",
  run: (search) =>
    sweepOps(
      search,
      (op, graph) => splat(op) !== op && !op.results.some((result) => isSetting(graph, result)),
      (program, ops) =>
        dropUnusedResources(replaceOps(program, new Map(ops.map((op) => [op.id, splat(op)])))),
    ),
};

function splat(op: Op): Op {
  return mapAttributeValues(op, (value) => {
    const type = DATA.exec(value)?.[1] ?? "";
    const element = tensorType(type)?.element ?? "";
    const isWeight = (elementCount(type) ?? 0) > (isFloat(element) ? 8 : SMALL_INTEGERS);
    // Fill floats with 0.5, because a compiler would fold 0 or 1 away.
    const filler = isFloat(element) ? "0.5" : literalOne(element);
    return isWeight && filler ? `dense<${filler}> : ${type}` : value;
  });
}
