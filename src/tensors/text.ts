/** This file parses and prints tensors in the command-line syntax of `iree-run-module`, such as `2x2xf32=1 2 3 4`. */
import {
  countOf,
  elementReader,
  isFloating,
  isPlain,
  isSplat,
  TensorError,
  tensorOf,
  widthOf,
  type Tensor,
} from "./tensor.ts";

/** A tensor with more elements than this is passed in a file, unless all of its elements are equal. */
const MAX_INLINE = 32;
const MAX_BYTES = 2 ** 31;

export const typeText = ({ shape, element }: Pick<Tensor, "shape" | "element">): string =>
  [...shape, element].join("x");

export function parseType(text: string): Pick<Tensor, "shape" | "element"> {
  const [, sizes = "", element = ""] = /^x?((?:\d+x)*)(\w+)$/.exec(text.trim()) ?? [];
  const width = widthOf(element);
  if (width === undefined)
    throw new TensorError(`'${text}' is not a shape and a supported element type, as 2x3xf32 is`);
  const shape = (sizes.match(/\d+/g) ?? []).map(Number);
  if (!(countOf(shape) * width < MAX_BYTES))
    throw new TensorError("it takes 2 GiB or more, which is past mlir-shrink's limit");
  return { shape, element };
}

/** Parses the values of a tensor. An empty list gives all zeros, and a single value fills the whole tensor. */
export function parseValues(type: Pick<Tensor, "shape" | "element">, text: string): Tensor {
  const { shape, element } = type;
  const words = text.match(/[^\s,[\]"']+/g) ?? [];
  const bytes = countOf(shape) * (widthOf(element) ?? 1);
  if (words.length > 1 && words.length !== countOf(shape))
    throw new TensorError(`it has ${words.length} values for ${countOf(shape)} elements`);
  const { data } = isPlain(element)
    ? tensorOf([words.length], element, (i) => parseNumber(words[i] ?? "", element))
    : { data: Buffer.from(words.join(""), "hex") };
  if (data.length !== words.length * (widthOf(element) ?? 1))
    throw new TensorError(`${element} values are written as hexadecimal bytes`);
  return { shape, element, data: data.length > 0 ? Buffer.alloc(bytes, data) : Buffer.alloc(bytes) };
}

function parseNumber(word: string, element: string): number | bigint {
  if (!isFloating(element) && /^[-+]?\d+$|^0x[\da-f]+$/i.test(word)) return BigInt(word.replace("+", ""));
  const value = Number(word.replace(/inf(inity)?$/i, "Infinity"));
  if (isFloating(element) && (!Number.isNaN(value) || /^[-+]?nan$/i.test(word))) return value;
  throw new TensorError(`'${word}' is not a value of type ${element}`);
}

/**
 * Prints a tensor for a command line, such that parsing the text gives back the same bytes. Returns undefined if the
 * tensor has too many values, or if its elements cannot be printed as numbers.
 */
export function inlineText(tensor: Tensor): string | undefined {
  const count = isSplat(tensor) ? Math.min(1, countOf(tensor.shape)) : countOf(tensor.shape);
  // Older runners read floats of 8 bits only as bytes.
  if (count > MAX_INLINE || !isPlain(tensor.element) || tensor.element.startsWith("f8")) return undefined;
  const elementAt = elementReader(tensor);
  const values = Array.from({ length: count }, (_, i) => numberText(elementAt(i), tensor.element));
  if (tensor.isScalar) return values.join();
  // The runtime reads booleans as hexadecimal bytes.
  return `${typeText(tensor)}=${values.map((value) => (tensor.element === "i1" ? value.padStart(2, "0") : value)).join(" ")}`;
}

export function numberText(value: number | bigint, element: string): string {
  if (typeof value === "bigint" || !isFloating(element)) return `${value}`;
  if (!Number.isFinite(value)) return `${value}`.toLowerCase().replace("infinity", "inf");
  if (Object.is(value, -0)) return "-0";
  const shortest = [1, 2, 3, 4, 5, 6, 7, 8, 9]
    .map((digits) => Number(value.toPrecision(digits)))
    .find((near) => Math.fround(near) === value);
  return `${element === "f64" ? value : (shortest ?? value)}`;
}
