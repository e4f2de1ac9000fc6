import { flowsIntoDivisor } from "../../mlir-edit/ir/divisors.ts";
import type { Id, Program, Value } from "../../mlir-edit/ir/ir.ts";
import { indexesByData } from "../../mlir-edit/ir/semantics.ts";
import { tensorType } from "../../mlir-edit/ir/types.ts";
import type { Case } from "../../reduce/search/case.ts";
import { isPacked, packed, unpacked } from "../../tensors/packed.ts";
import { runtimeElement, seededTensor } from "../../tensors/seeded.ts";
import { crop, isFloating, widthOf, type Tensor } from "../../tensors/tensor.ts";
import { narrowedTypes } from "../../toolchains/running.ts";

/** Returns true if the runner can pass a value of this type to a function. */
export function isFeedable(type: string): boolean {
  const tensor = tensorType(type);
  return tensor ? widthOf(runtimeElement(tensor.element)) !== undefined : /^(i32|i64|f32)$/.test(type);
}

/**
 * Makes up the data for an argument of a program. Integers that flow into a divisor are never 0. They go up to 3, as a
 * division by 1 would hide bugs, unless the program may use them as indices too.
 */
export function madeUpInput(
  program: Program,
  arg: Value,
  position: number,
  narrowed: ReadonlyMap<string, string>,
): Tensor | undefined {
  if (!flowsIntoDivisor(program, arg)) return seededTensor(arg.type, position, narrowed);
  return seededTensor(arg.type, position, narrowed, [1, indexesByData(program) ? 1 : 3]);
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
  for (const [position, arg] of args.entries()) {
    const { id, type } = arg;
    const real = known.get(id);
    const tensor = real ? fitted(real, type) : madeUpInput(program, arg, position, narrowedTypes(flags));
    if (!tensor || (!real && !isFloating(tensor.element) && indexesByData(program))) return undefined;
    inputs.set(id, tensor);
  }
  return inputs;
}

function fitted(tensor: Tensor, type: string): Tensor | undefined {
  const shape = tensorType(type)?.shape.map((size, axis) => size ?? tensor.shape[axis] ?? 0);
  if (shape && isPacked(tensor.element)) {
    const cropped = crop(unpacked(tensor), shape);
    return cropped && packed(cropped, tensor.element);
  }
  return shape && tensor.verbatim === undefined ? crop(tensor, shape) : tensor;
}
