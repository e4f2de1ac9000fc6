import type { Id, Value } from "../../mlir-edit/ir/ir.ts";
import { indexesByData } from "../../mlir-edit/ir/semantics.ts";
import { tensorType } from "../../mlir-edit/ir/types.ts";
import type { Case } from "../../reduce/search/case.ts";
import { runtimeElement, seededTensor } from "../../tensors/seeded.ts";
import { crop, isFloating, widthOf, type Tensor } from "../../tensors/tensor.ts";
import { narrowedTypes } from "../../toolchains/running.ts";

/** Returns true if the runner can pass a value of this type to a function. */
export function isFeedable(type: string): boolean {
  const tensor = tensorType(type);
  return tensor ? widthOf(runtimeElement(tensor.element)) !== undefined : /^(i32|i64|f32)$/.test(type);
}

/**
 * Returns input data for each argument: the `known` data for that value, cropped to the argument's type. A value that
 * cannot be recorded, such as one from inside a loop, gets generated data instead. Returns undefined if an argument
 * cannot be given data, or if generated integers could be used as indices.
 */
export function feed(
  { program, flags }: Case,
  args: readonly Value[],
  known: ReadonlyMap<Id, Tensor>,
): Map<Id, Tensor> | undefined {
  const inputs = new Map<Id, Tensor>();
  for (const [position, { id, type }] of args.entries()) {
    const real = known.get(id);
    const tensor = real ? fitted(real, type) : seededTensor(type, position, narrowedTypes(flags));
    if (!tensor || (!real && !isFloating(tensor.element) && indexesByData(program))) return undefined;
    inputs.set(id, tensor);
  }
  return inputs;
}

function fitted(tensor: Tensor, type: string): Tensor | undefined {
  const shape = tensorType(type)?.shape.map((size, axis) => size ?? tensor.shape[axis] ?? 0);
  return shape && tensor.verbatim === undefined ? crop(tensor, shape) : tensor;
}
