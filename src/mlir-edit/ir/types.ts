export interface TensorType {
  /** `?` is `undefined`. */
  readonly shape: readonly (number | undefined)[];
  readonly element: string;
}

const BUILTIN_TENSOR = /^tensor<((?:(?:\d+|\?)x)*)([a-z]\w*(?:<\w+>)?)(?:,.*)?>$/s;
const TORCH_TENSOR = /^!torch\.vtensor<\[([\d?,]*)\],(.+)>$/;

export const isTensor = (type: string): boolean => /^(tensor<|!torch\.v?tensor\b)/.test(type);

export const isInteger = (type: string): boolean => /^([su]?i\d+|index)$/.test(type);

export const isFloat = (type: string): boolean => /^(bf16|f\d+\w*)$/.test(type);

export const isScalar = (type: string): boolean => isInteger(type) || isFloat(type);

/** Reads a ranked builtin or torch tensor type. */
export function tensorType(type: string): TensorType | undefined {
  const [, dimensions, element] = BUILTIN_TENSOR.exec(type) ?? TORCH_TENSOR.exec(type) ?? [];
  if (dimensions === undefined || element === undefined) return undefined;
  const sizes = dimensions.split(/[x,]/).filter((size) => size !== "");
  return { shape: sizes.map((size) => (size === "?" ? undefined : Number(size))), element };
}

/** Nothing for a shape that is not static. */
export function elementCount(type: string): number | undefined {
  const count = tensorType(type)?.shape.reduce<number>((product, size) => product * (size ?? NaN), 1);
  return count === undefined || Number.isNaN(count) ? undefined : count;
}

export function builtinTensor({ shape, element }: TensorType): string {
  return `tensor<${shape.map((size) => `${size ?? "?"}x`).join("")}${element}>`;
}

const SHAPE = /(?<=\b(?:tensor|memref|vector)<)(?:(?:\d+|\?)x)+|(?<=\bv?tensor<\[)[\d?,]+/g;

/** Changes the dimensions of every shaped type that `text` holds. */
export function mapDimensions(text: string, change: (size: string, axis: number) => string): string {
  return text.replace(SHAPE, (shape) => {
    let axis = 0;
    return shape.replace(/\d+|\?/g, (size) => change(size, axis++));
  });
}

export function dimensionsIn(text: string): string[] {
  return (text.match(SHAPE) ?? []).flatMap((shape) => shape.match(/\d+|\?/g) ?? []);
}
