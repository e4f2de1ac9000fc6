/** Data as the runtime holds it: raw little-endian bytes, so that nothing is rounded on its way through. */
export interface Tensor {
  readonly shape: readonly number[];
  /** As `iree-run-module` spells it: `f32`, `ui8`, `i1`, `cf64`. */
  readonly element: string;
  readonly data: Buffer;
  /** Passed as a plain number, not as a buffer. */
  readonly isScalar?: boolean;
}

/** The element of bytes whose type is not known yet. */
export const UNTYPED = "bytes";

/** Gives untyped bytes the type of `like`, if they are as many. */
export function typedLike(tensor: Tensor, like: Tensor): Tensor {
  if (tensor.element !== UNTYPED) return tensor;
  return tensor.data.length === like.data.length
    ? { ...like, data: tensor.data }
    : { shape: [tensor.data.length], element: "ui8", data: tensor.data };
}

export class TensorError extends Error {}

export const countOf = (shape: readonly number[]): number => shape.reduce((count, size) => count * size, 1);

/** Nothing for types that are packed, or unknown. */
export function widthOf(element: string): number | undefined {
  if (element === "i1" || /^f8E\w+$/.test(element)) return 1;
  const bits = /^(?:[su]?i(8|16|32|64)|f(16|32|64)|bf(16)|cf(64|128))$/.exec(element)?.slice(1).find(Boolean);
  return bits === undefined ? undefined : Number(bits) / 8;
}

export const isFloating = (element: string): boolean => /^(f|bf|cf)\d/.test(element);

/** Whether its elements are numbers that can be read and written one by one. */
export const isPlain = (element: string): boolean =>
  widthOf(element) !== undefined && !/^(cf|f8)/.test(element);

export function elementAt({ element, data }: Tensor, index: number): number | bigint {
  const width = widthOf(element) ?? 1;
  const offset = index * width;
  if (element === "f32") return data.readFloatLE(offset);
  if (element === "f64") return data.readDoubleLE(offset);
  if (element === "f16") return fromHalf(data.readUInt16LE(offset));
  if (element === "bf16") return Buffer.from([0, 0, ...data.subarray(offset, offset + 2)]).readFloatLE();
  if (width === 8) return element === "ui64" ? data.readBigUInt64LE(offset) : data.readBigInt64LE(offset);
  return element.startsWith("u") ? data.readUIntLE(offset, width) : data.readIntLE(offset, width);
}

export function tensorOf(
  shape: readonly number[],
  element: string,
  valueAt: (index: number) => number | bigint,
): Tensor {
  const width = widthOf(element) ?? 1;
  const data = Buffer.alloc(countOf(shape) * width);
  const word = Buffer.alloc(8);
  for (let offset = 0; offset < data.length; offset += width) {
    const value = valueAt(offset / width);
    if (element === "f64") word.writeDoubleLE(Number(value));
    else if (element === "f32") word.writeFloatLE(Number(value));
    else if (element === "f16") word.writeUInt16LE(toHalf(Number(value)));
    else if (element === "bf16") word.writeUInt16LE(toBrain(Number(value)));
    else
      word.writeBigUInt64LE(
        BigInt.asUintN(64, typeof value === "bigint" ? value : BigInt(Math.trunc(value))),
      );
    word.copy(data, offset, 0, width);
  }
  return { shape, element, data };
}

export function isSplat({ element, data }: Tensor): boolean {
  const width = widthOf(element) ?? 1;
  return data.subarray(width).equals(data.subarray(0, Math.max(0, data.length - width)));
}

/** Every element becomes the one at `index`. */
export function splatOf(tensor: Tensor, index: number): Tensor {
  const width = widthOf(tensor.element) ?? 1;
  return tensor.data.length === 0
    ? tensor
    : {
        ...tensor,
        data: Buffer.alloc(tensor.data.length, tensor.data.subarray(index * width, (index + 1) * width)),
      };
}

/** The corner of a tensor, or nothing if it is not large enough. */
export function crop(tensor: Tensor, shape: readonly number[]): Tensor | undefined {
  if (shape.length !== tensor.shape.length || shape.some((size, axis) => size > (tensor.shape[axis] ?? 0)))
    return undefined;
  if (countOf(shape) === countOf(tensor.shape)) return { ...tensor, shape };
  const width = widthOf(tensor.element) ?? 1;
  const data = Buffer.alloc(countOf(shape) * width);
  for (let index = 0; index * width < data.length; index++) {
    const from = positionOf(index, shape).reduce(
      (offset, at, axis) => offset * (tensor.shape[axis] ?? 1) + at,
      0,
    );
    tensor.data.copy(data, index * width, from * width, (from + 1) * width);
  }
  return { ...tensor, shape, data };
}

export const positionOf = (index: number, shape: readonly number[]): number[] =>
  shape.map((size, axis) => Math.floor(index / countOf(shape.slice(axis + 1))) % size);

function fromHalf(bits: number): number {
  const [sign, exponent, fraction] = [bits >> 15 ? -1 : 1, (bits >> 10) & 31, bits & 1023];
  if (exponent === 31) return fraction ? NaN : sign * Infinity;
  return sign * (exponent === 0 ? fraction * 2 ** -24 : (1024 + fraction) * 2 ** (exponent - 25));
}

function toHalf(value: number): number {
  if (Number.isNaN(value)) return 0x7e00;
  const sign = value < 0 || Object.is(value, -0) ? 0x8000 : 0;
  const exponent = Math.max(-14, Math.min(16, Math.floor(Math.log2(Math.abs(value)))));
  const scaled = Math.abs(value) * 2 ** (10 - exponent);
  const rounded = scaled % 1 === 0.5 ? 2 * Math.round(scaled / 2) : Math.round(scaled);
  return sign | Math.min(0x7c00, ((exponent + 14) << 10) + rounded);
}

function toBrain(value: number): number {
  const bits = new Uint32Array(Float32Array.of(value).buffer)[0] ?? 0;
  return Number.isNaN(value) ? 0x7fc0 : (bits + 0x7fff + ((bits >>> 16) & 1)) >>> 16;
}
