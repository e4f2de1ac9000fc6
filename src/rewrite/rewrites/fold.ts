import { constantLike } from "../../mlir-edit/edits/constants.ts";
import { onnxConstant } from "../../mlir-edit/edits/fold.ts";
import { outlined } from "../../mlir-edit/edits/outline.ts";
import { edit, type Op, type Value } from "../../mlir-edit/ir/ir.ts";
import { hasTrait, isConstant, isSupport, kindOf } from "../../mlir-edit/ir/traits.ts";
import { elementCount, tensorType } from "../../mlir-edit/ir/types.ts";
import { runtimeElement } from "../../tensors/seeded.ts";
import type { Tensor } from "../../tensors/tensor.ts";
import type { Rewrite } from "../rewrite.ts";

/** A folded result is held in memory as text, unlike the model's own weights. */
const MAX_ELEMENTS = 8 << 20;

/** An op that takes only constants is evaluated by the framework, and the compiler never sees it. */
export const fold: Rewrite = {
  needsWeights: true,
  async propose(op, { program, framework, signal }) {
    const isSmall = op.results.every(({ type }) => (elementCount(type) ?? Infinity) <= MAX_ELEMENTS);
    if (!framework || !isSmall || op.results.length === 0) return [];
    const call = outlined(program, op, (each) => isConstant(each) || isSupport(each));
    const elements = call.results.map(({ type }) => runtimeElement(tensorType(type)?.element ?? ""));
    const answer =
      call.args.length === 0 && (await framework.evaluate({ ...call, inputs: [] }, elements, { signal }));
    if (!answer || "error" in answer) return [];
    const ops = call.results.map(
      (result, i) => answer.outputs[i] && constantOf(result, answer.outputs[i], op),
    );
    return ops.every((each) => each !== undefined) ? [{ how: "folded into a constant", ops }] : [];
  },
};

function constantOf(result: Value, { element, data }: Tensor, neighbour: Op): Op | undefined {
  // Releases of MLIR differ in how they pack booleans into bytes, so those are written as a list.
  const literal =
    element === "i1" ? nested([...data].map(Boolean), result) : `"0x${data.toString("hex").toUpperCase()}"`;
  if (hasTrait(neighbour, "opaque") && kindOf(neighbour).startsWith("onnx."))
    return onnxConstant(result, literal);
  const constant = constantLike(result.type, neighbour, () => literal);
  return constant && edit(constant, { results: [result] });
}

function nested(elements: readonly unknown[], { type }: Value): string {
  const rows = (tensorType(type)?.shape ?? []).reduceRight(
    (items: readonly unknown[], size = 1) =>
      Array.from({ length: items.length / size }, (_, i) => items.slice(i * size, (i + 1) * size)),
    elements,
  );
  return JSON.stringify(rows[0]);
}
