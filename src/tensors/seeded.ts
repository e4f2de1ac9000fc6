import { isTensor, tensorType } from "../mlir-edit/ir/types.ts";
import { isFloating, isPlain, tensorOf, type Tensor } from "./tensor.ts";

/** The size of each dynamic dimension. Not 1, which hides mistakes in broadcasting. */
const DYNAMIC_SIZE = 2;

/** The runtime's name for an element type of MLIR. */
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

/** The element type in which a compiled function takes or gives a value. `narrowed` says what the compiler demotes. */
export function passedElement(type: string, narrowed: ReadonlyMap<string, string>): string {
  const declared = runtimeElement(tensorType(type)?.element ?? TORCH_SCALARS[type] ?? type);
  // Torch's frontend has turned its own tensor types into buffers before the compiler demotes anything.
  return (type.startsWith("!") && isTensor(type) ? undefined : narrowed.get(declared)) ?? declared;
}

/**
 * Repeatable data for an argument of this MLIR type, or nothing if none can be made. Floats are in [0.5, 1.5) and
 * integers are 0 or 1, which are valid for most ops and as indices.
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
