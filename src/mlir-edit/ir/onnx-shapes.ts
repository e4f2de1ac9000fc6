/**
 * This file works out the shapes of an ONNX program, and the short tensors of integers from which it computes them. A
 * compiler does the same, so it often knows sizes that the types leave dynamic.
 */
import { attribute } from "./attributes.ts";
import { graphOf } from "./graph.ts";
import type { Id, Op, Program, Value } from "./ir.ts";
import { mayBeShape } from "./settings.ts";
import { kindOf } from "./traits.ts";
import { elementCount, tensorType } from "./types.ts";

/** Sizes or elements. One that is known only at run time is undefined. */
export type Numbers = readonly (number | undefined)[];

export interface Known {
  readonly shape: Numbers;
  /** The elements of a short tensor of integers. The list is empty for any other value. */
  readonly elements: Numbers;
}

type Rule = (operands: readonly Known[], op: Op) => Numbers | undefined;

/** Returns what is known about a value without running the program. Small resources must have been written inline. */
export function knownIn(program: Program): (value: Value) => Known {
  const known = new Map<Id, Known>();
  const knownOf = ({ id, type }: Value): Known =>
    known.get(id) ?? {
      shape: tensorType(type)?.shape ?? [],
      elements: Array.from({ length: mayBeShape(type) ? (elementCount(type) ?? 0) : 0 }),
    };
  for (const op of graphOf(program).ops) {
    const [result] = op.results;
    if (!result || !kindOf(op).startsWith("onnx.")) continue;
    const refined = (declared: Numbers, rules: Readonly<Record<string, Rule>>): Numbers => {
      const found = rules[kindOf(op).slice("onnx.".length)]?.(op.operands.map(knownOf), op);
      return found?.length === declared.length ? declared.map((each, i) => each ?? found[i]) : declared;
    };
    const { shape, elements } = knownOf(result);
    known.set(result.id, { shape: refined(shape, SHAPES), elements: refined(elements, ELEMENTS) });
  }
  return knownOf;
}

const forEach = (kinds: string, rule: Rule): Record<string, Rule> =>
  Object.fromEntries(kinds.split(" ").map((kind) => [kind, rule]));

const integerAttribute = (op: Op, name: string): number[] | undefined =>
  attribute(op, `torch.onnx.${name}`)
    ?.match(/(?<!\w)-?\d+/g)
    ?.map(Number);

/** A number that is too large to be exact, such as the open end of a slice, counts as unknown. */
const exact = (number: number): number | undefined => (Number.isSafeInteger(number) ? number : undefined);

const productOf = (sizes: Numbers): number => sizes.reduce<number>((all, size) => all * (size ?? NaN), 1);

function broadcast(...shapes: Numbers[]): Numbers {
  const rank = Math.max(...shapes.map(({ length }) => length));
  return Array.from({ length: rank }, (_, axis) => {
    const sizes = shapes.map((shape) => (rank - axis > shape.length ? 1 : shape.at(axis - rank)));
    return (
      sizes.find((size) => size !== undefined && size !== 1) ?? (sizes.includes(undefined) ? undefined : 1)
    );
  });
}

const SHAPES: Readonly<Record<string, Rule>> = {
  ...forEach(
    "Cast Erf Identity LayerNormalization Neg Relu Sigmoid Softmax Sqrt Tanh",
    ([data]) => data?.shape,
  ),
  ...forEach("Add Div Equal Mul Pow Sub Where", (operands) =>
    broadcast(...operands.map(({ shape }) => shape)),
  ),
  ConstantOfShape: ([shape]) => shape?.elements,
  Expand: ([data, shape]) =>
    data && shape?.elements.length ? broadcast(data.shape, shape.elements) : undefined,
  Tile: ([data, repeats]) =>
    data?.shape.map((size, axis) => exact(productOf([size, repeats?.elements[axis]]))),
  Transpose: ([data], op) => integerAttribute(op, "perm")?.map((axis) => data?.shape[axis]),
  MatMul: ([left, right]) =>
    left && right && left.shape.length > 1 && right.shape.length > 1
      ? [
          ...broadcast(left.shape.slice(0, -2), right.shape.slice(0, -2)),
          left.shape.at(-2),
          right.shape.at(-1),
        ]
      : undefined,
  Reshape([data, shape], op) {
    if (!data?.shape.length || integerAttribute(op, "allowzero")?.[0]) return undefined;
    const sizes = shape?.elements.map((size, axis) => (size === 0 ? data.shape[axis] : size)) ?? [];
    return sizes.map((size) => (size === -1 ? exact(productOf(data.shape) / -productOf(sizes)) : size));
  },
};

const elementwise =
  (apply: (...elements: number[]) => number): Rule =>
  (operands) =>
    Array.from({ length: Math.max(...operands.map(({ elements }) => elements.length)) }, (_, i) => {
      const row = operands.map(({ elements }) => elements[i % elements.length]);
      return row.every((each) => each !== undefined) ? exact(apply(...row)) : undefined;
    });

const literalOf: Rule = (_, op) => {
  const literal = /^dense<\[?([-\d, ]+)\]?>/.exec(attribute(op, "torch.onnx.value") ?? "")?.[1]?.split(",");
  const type = op.results[0]?.type ?? "";
  const length = mayBeShape(type) ? (elementCount(type) ?? 0) : 0;
  return literal && Array.from({ length }, (_, i) => exact(Number(literal[i] ?? literal[0])));
};

const ELEMENTS: Readonly<Record<string, Rule>> = {
  ...forEach("Constant ConstantOfShape", literalOf),
  ...forEach("Identity Reshape Squeeze Unsqueeze", ([data]) => data?.elements),
  Shape: ([data], op) =>
    data?.shape.slice(integerAttribute(op, "start")?.[0], integerAttribute(op, "end")?.[0]),
  Cast: ([data], { results }) => (results[0]?.type.endsWith("si64>") ? data?.elements : undefined),
  Concat: (operands) => operands.flatMap(({ elements }) => elements),
  Gather: ([data, indices]) => indices?.elements.map((at) => (at === undefined ? at : data?.elements.at(at))),
  // The result's type gives the length, so the end of the slice need not be known.
  Slice([data, starts, , , steps], { results }) {
    const [start, step] = [starts?.elements[0], steps ? steps.elements[0] : 1];
    if (start === undefined || step !== 1) return undefined;
    return data?.elements.slice(start).slice(0, elementCount(results[0]?.type ?? ""));
  },
  Add: elementwise((a, b) => a + b),
  Sub: elementwise((a, b) => a - b),
  Mul: elementwise((a, b) => a * b),
  Div: elementwise((a, b) => Math.trunc(a / b)),
  Equal: elementwise((a, b) => Number(a === b)),
  Where: elementwise((condition, a, b) => (condition ? a : b)),
};
