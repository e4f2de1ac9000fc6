import { isTensor, tensorType } from "../mlir-edit/ir/types.ts";
import { isFloating, isPlain, tensorOf, type Tensor } from "./tensor.ts";

/** The size given to each dynamic dimension. A size of 1 would hide broadcasting bugs. */
const DYNAMIC_SIZE = 2;

/** Converts an MLIR element type to the name that IREE's runtime uses for it. */
export const runtimeElement = (element: string): string =>
  element
    .replace(/^si/, "i")
    .replace("index", "i64")
    .replace("complex<f32>", "cf64")
    .replace("complex<f64>", "cf128");

const TORCH_SCALARS: Readonly<Record<string, string>> = {
  "!torch.int": "i64",
  "!torch.float": "f64",
  "!torch.bool": "i1",
};

/**
 * Returns the element type that a compiled function actually takes or returns for a value of this type. `narrowed` maps
 * each type that the compiler demotes to the type that replaces it.
 */
export function passedElement(type: string, narrowed: ReadonlyMap<string, string>): string {
  const declared = runtimeElement(tensorType(type)?.element ?? TORCH_SCALARS[type] ?? type);
  // A Torch tensor keeps its declared element type even when IREE narrows types, such as f64 to f32, because the
  // frontend converts Torch tensors to buffers before the narrowing runs.
  return (type.startsWith("!") && isTensor(type) ? undefined : narrowed.get(declared)) ?? declared;
}

/**
 * Generates reproducible data for an argument of this MLIR type, or returns undefined if the type is unsupported.
 * Floats are in [0.5, 1.5) and integers are 0 or 1, because those values are valid for most ops and as indices.
 */
export function seededTensor(
  type: string,
  seed: number,
  narrowed: ReadonlyMap<string, string>,
): Tensor | undefined {
  const tensor = tensorType(type);
  const element = passedElement(type, narrowed);
  if (!isPlain(element)) return undefined;
  let state = Math.imul(seed + 1, 0x9e3779b1);
  const random = (): number => (state = (Math.imul(state, 1664525) + 1013904223) | 0) >>> 24;
  const value = (): number => (isFloating(element) ? 0.5 + (random() >> 2) / 64 : tensor ? random() >> 7 : 1);
  return {
    ...tensorOf(tensor?.shape.map((size) => size ?? DYNAMIC_SIZE) ?? [], element, value),
    isScalar: !tensor,
  };
}
