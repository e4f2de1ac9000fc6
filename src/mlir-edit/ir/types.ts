import { anyDialect, DIALECTS } from "../dialects/index.ts";

export interface TensorType {
  /** The size of each dimension, or undefined for a dynamic dimension. */
  readonly shape: readonly (number | undefined)[];
  readonly element: string;
}

const TENSOR = anyDialect(({ types }) => types?.tensor);
const RANKED_TENSORS = DIALECTS.flatMap(({ types }) => types?.rankedTensor ?? []);
const DIMENSIONS = anyDialect(({ types }) => types?.dimensions, "g");
const SETTING = anyDialect(({ types }) => types?.setting);
const FENCE = anyDialect(({ types }) => types?.fence);

export const isTensor = (type: string): boolean => TENSOR.test(type);

export const isSettingType = (type: string): boolean => SETTING.test(type);

export const isFence = (type: string): boolean => FENCE.test(type);

export const isInteger = (type: string): boolean => /^([su]?i\d+|index)$/.test(type);

export const isFloat = (type: string): boolean => /^(bf16|f\d+\w*)$/.test(type);

/** Parses a ranked tensor type. Returns undefined for any other type. */
export function tensorType(type: string): TensorType | undefined {
  const [, dimensions, element] = RANKED_TENSORS.map((pattern) => pattern.exec(type)).find(Boolean) ?? [];
  if (dimensions === undefined || element === undefined) return undefined;
  const sizes = dimensions.split(/[x,]/).filter((size) => size !== "");
  return { shape: sizes.map((size) => (size === "?" ? undefined : Number(size))), element };
}

/** Returns the element type of a ranked tensor, and any other type as it is. */
export const elementOf = (type: string): string => tensorType(type)?.element ?? type;

/** Returns the number of elements, or undefined unless the type is a tensor with a static shape. */
export function elementCount(type: string): number | undefined {
  const count = tensorType(type)?.shape.reduce<number>((product, size) => product * (size ?? NaN), 1);
  return count === undefined || Number.isNaN(count) ? undefined : count;
}

/** Prints a shape and an element type, such as `4x?xf32`. */
export const shapeText = ({ shape, element }: TensorType): string =>
  [...shape.map((size) => size ?? "?"), element].join("x");

export const builtinTensor = (type: TensorType): string => `tensor<${shapeText(type)}>`;

/** Applies `change` to the shape of every shaped type in `text`, except for types of rank 0. */
export function mapShapes(text: string, change: (sizes: string[]) => string[]): string {
  return text.replace(DIMENSIONS, (shape) => {
    const sizes = change(shape.match(/\d+|\?/g) ?? []);
    return shape.endsWith("x") ? sizes.map((size) => `${size}x`).join("") : sizes.join(",");
  });
}

export const mapDimensions = (text: string, change: (size: string, axis: number) => string): string =>
  mapShapes(text, (sizes) => sizes.map(change));

export function dimensionsIn(text: string): string[] {
  return (text.match(DIMENSIONS) ?? []).flatMap((shape) => shape.match(/\d+|\?/g) ?? []);
}
