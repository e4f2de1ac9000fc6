import { halfBytes, halfValues, smallFloatEncoder, smallFloatValues } from "./small-floats.ts";

/** A tensor as the runtime holds it. The data is raw little-endian bytes, so passing it along never rounds a value. */
export interface Tensor {
  readonly shape: readonly number[];
  /** The element type as `iree-run-module` spells it, such as `f32`, `ui8`, `i1` or `cf64`. */
  readonly element: string;
  readonly data: Buffer;
  /** True if the value is passed as a plain number, not as a buffer. */
  readonly isScalar?: boolean;
  /**
   * The text of an input that is passed to the runner exactly as the user wrote it. If the text ends in `@`, the path
   * of a file that holds `data` is appended.
   */
  readonly verbatim?: string;
}

/** The placeholder element type for bytes whose real type is not known yet. */
export const UNTYPED = "bytes";

/** Gives untyped bytes the type of `like` if the sizes agree. A typed tensor is returned as it is. */
export function typedLike(tensor: Tensor, like: Tensor): Tensor {
  if (tensor.element !== UNTYPED) return tensor;
  return tensor.data.length === like.data.length
    ? { ...like, data: tensor.data }
    : { shape: [tensor.data.length], element: "ui8", data: tensor.data };
}

export class TensorError extends Error {}

export const countOf = (shape: readonly number[]): number => shape.reduce((count, size) => count * size, 1);

/** Returns the size of one element in bytes, or undefined for a packed or unknown type. */
export function widthOf(element: string): number | undefined {
  if (element === "i1" || /^f8E\w+$/.test(element)) return 1;
  const bits = /^(?:[su]?i(8|16|32|64)|f(16|32|64)|bf(16)|cf(64|128))$/.exec(element)?.slice(1).find(Boolean);
  return bits === undefined ? undefined : Number(bits) / 8;
}

export const isFloating = (element: string): boolean => /^(f|bf|cf)\d/.test(element);

/** Returns true if elements of this type can be read and written individually as numbers. */
export const isPlain = (element: string): boolean =>
  widthOf(element) !== undefined && !element.startsWith("cf");

/** Returns a function that reads the element at an index. The element type is checked once, not on every read. */
export function elementReader({ element, data }: Tensor): (index: number) => number | bigint {
  const view = new DataView(data.buffer, data.byteOffset, data.length);
  const width = widthOf(element) ?? 1;
  if (element === "f32") return (i) => view.getFloat32(4 * i, true);
  if (element === "f64") return (i) => view.getFloat64(8 * i, true);
  if (element === "f16") {
    const values = halfValues();
    return (i) => values[view.getUint16(2 * i, true)] ?? NaN;
  }
  if (element === "bf16") return (i) => fromBfloat16(view.getUint16(2 * i, true));
  if (element.startsWith("f8")) {
    const values = smallFloatValues(element);
    return (i) => values[data[i] ?? 0] ?? NaN;
  }
  if (element === "ui64") return (i) => view.getBigUint64(8 * i, true);
  if (width === 8) return (i) => view.getBigInt64(8 * i, true);
  return element.startsWith("u")
    ? (i) => data.readUIntLE(width * i, width)
    : (i) => data.readIntLE(width * i, width);
}

/** Returns all elements as numbers. A complex number is given as a pair, and a type that cannot be read as bytes. */
export function numbersOf(tensor: Tensor): Float64Array {
  const { element, data } = tensor;
  const part = { cf64: "f32", cf128: "f64" }[element] ?? (isPlain(element) ? element : "ui8");
  const elementAt = elementReader({ ...tensor, element: part });
  return new Float64Array(data.length / (widthOf(part) ?? 1)).map((_, i) => Number(elementAt(i)));
}

/** Returns a function that writes the element at an index, for any type but f16. An integer that does not fit wraps around. */
function elementWriter({ element, data }: Tensor): (index: number, value: number | bigint) => void {
  const view = new DataView(data.buffer, data.byteOffset, data.length);
  const width = widthOf(element) ?? 1;
  if (element === "f32") return (i, value) => view.setFloat32(4 * i, Number(value), true);
  if (element === "f64") return (i, value) => view.setFloat64(8 * i, Number(value), true);
  if (element === "bf16") return (i, value) => view.setUint16(2 * i, toBfloat16(Number(value)), true);
  if (element.startsWith("f8")) {
    const encode = smallFloatEncoder(element);
    return (i, value) => view.setUint8(i, encode(Number(value)));
  }
  if (width === 1) return (i, value) => view.setUint8(i, lowBitsOf(value));
  if (width === 2) return (i, value) => view.setUint16(2 * i, lowBitsOf(value), true);
  if (width === 4) return (i, value) => view.setUint32(4 * i, lowBitsOf(value), true);
  return (i, value) =>
    view.setBigUint64(8 * i, typeof value === "bigint" ? value : BigInt(Math.trunc(value)), true);
}

const lowBitsOf = (value: number | bigint): number =>
  typeof value === "bigint" ? Number(BigInt.asUintN(32, value)) : value;

export function tensorOf(
  shape: readonly number[],
  element: string,
  valueAt: (index: number) => number | bigint,
): Tensor {
  const count = countOf(shape);
  if (element === "f16")
    return { shape, element, data: halfBytes(new Float64Array(count).map((_, i) => Number(valueAt(i)))) };
  const tensor = { shape, element, data: Buffer.alloc(count * (widthOf(element) ?? 1)) };
  const write = elementWriter(tensor);
  for (let index = 0; index < count; index++) write(index, valueAt(index));
  return tensor;
}

export function isSplat({ element, data }: Tensor): boolean {
  const width = widthOf(element) ?? 1;
  return data.subarray(width).equals(data.subarray(0, Math.max(0, data.length - width)));
}

/** Returns a copy of the tensor in which every element has the value of the element at `index`. */
export function splatOf(tensor: Tensor, index: number): Tensor {
  const width = widthOf(tensor.element) ?? 1;
  return tensor.data.length === 0
    ? tensor
    : {
        ...tensor,
        data: Buffer.alloc(tensor.data.length, tensor.data.subarray(index * width, (index + 1) * width)),
      };
}

/**
 * Crops a tensor to `shape` by keeping the first elements along each axis. Returns undefined if the ranks differ or the
 * tensor is smaller than `shape` on any axis.
 */
export function crop(tensor: Tensor, shape: readonly number[]): Tensor | undefined {
  if (shape.length !== tensor.shape.length || shape.some((size, axis) => size > (tensor.shape[axis] ?? 0)))
    return undefined;
  if (countOf(shape) === countOf(tensor.shape)) return { ...tensor, shape };
  const width = widthOf(tensor.element) ?? 1;
  const data = Buffer.alloc(countOf(shape) * width);
  // The elements along the last axis are next to each other, so they are copied together.
  const rowLength = shape.at(-1) ?? 1;
  for (let index = 0; index * width < data.length; index += rowLength) {
    const from = positionOf(index, shape).reduce(
      (offset, at, axis) => offset * (tensor.shape[axis] ?? 1) + at,
      0,
    );
    tensor.data.copy(data, index * width, from * width, (from + rowLength) * width);
  }
  return { ...tensor, shape, data };
}

export const positionOf = (index: number, shape: readonly number[]): number[] =>
  shape.map((size, axis) => Math.floor(index / countOf(shape.slice(axis + 1))) % size);

/** A bfloat16 is the upper half of a float32. These two arrays share their bytes. */
const float32 = new Float32Array(1);
const float32Bits = new Uint32Array(float32.buffer);

function fromBfloat16(bits: number): number {
  float32Bits[0] = bits << 16;
  return float32[0] ?? NaN;
}

/** Rounds to the nearest bfloat16, with ties going to the even value. */
function toBfloat16(value: number): number {
  float32[0] = value;
  const [bits = 0] = float32Bits;
  return Number.isNaN(value) ? 0x7fc0 : (bits + 0x7fff + ((bits >>> 16) & 1)) >>> 16;
}
