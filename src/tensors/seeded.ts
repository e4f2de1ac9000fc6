import { isTensor, tensorType } from "../mlir-edit/ir/types.ts";
import { isPacked, packed } from "./packed.ts";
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

/** The least and the greatest value of made-up integers. */
export type IntegerRange = readonly [number, number];

const MANTISSA_BITS: Readonly<Record<string, number>> = { bf16: 7, f16: 10, f32: 23, f64: 52 };
const COMPLEX_PARTS: Readonly<Record<string, string>> = { cf64: "f32", cf128: "f64" };

/**
 * Generates reproducible data for an argument of this MLIR type, or returns undefined if the type is unsupported.
 * Floats are in [0.5, 1.5) and integers are 0 or 1 by default, because those values are valid for most ops and as
 * indices.
 */
export function seededTensor(
  type: string,
  seed: number,
  narrowed: ReadonlyMap<string, string>,
  [least, greatest]: IntegerRange = [0, 1],
): Tensor | undefined {
  const tensor = tensorType(type);
  const shape = tensor?.shape.map((size) => size ?? DYNAMIC_SIZE) ?? [];
  const element = passedElement(type, narrowed);
  let state = Math.imul(seed + 1, 0x9e3779b1);
  // The low bits of this generator repeat quickly, so each draw gives only its upper 26 bits.
  const random = (): number => ((state = (Math.imul(state, 1664525) + 1013904223) | 0) >>> 6) / 2 ** 26;
  const count = element === "i1" ? 2 - least : greatest - least + 1;
  const integer = (): number => (tensor ? least + Math.floor(random() * count) : 1);
  const floats = (sizes: readonly number[], name: string): Tensor => {
    const steps = 2 ** (MANTISSA_BITS[name] ?? Number(/M(\d)/.exec(name)?.[1]));
    return tensorOf(sizes, name, () => truncated(0.5 + random() + random() / 2 ** 26, steps));
  };

  const part = COMPLEX_PARTS[element];
  if (tensor && part) return { ...floats([...shape, 2], part), shape, element };
  // The bit patterns 1 and 2 are the only floats of 4 bits in the range, 0.5 and 1.
  const code = isFloating(element) ? (): number => 1 + Math.floor(2 * random()) : integer;
  if (tensor && isPacked(element)) return packed(tensorOf(shape, "ui8", code), element);
  if (!isPlain(element)) return undefined;
  return {
    ...(isFloating(element) ? floats(shape, element) : tensorOf(shape, element, integer)),
    isScalar: !tensor,
  };
}

/**
 * Truncates a number in [0.5, 1.5) to a float type that has `steps` values for each power of two. Rounding to the
 * nearest value could give 1.5.
 */
function truncated(value: number, steps: number): number {
  const scale = value < 1 ? 2 * steps : steps;
  return Math.floor(value * scale) / scale;
}
