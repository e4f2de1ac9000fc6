/** This module makes up the inputs on which a rewritten program is compared with the original one. */
import { argumentsOf } from "../mlir-edit/edits/signature.ts";
import { flowsIntoDivisor } from "../mlir-edit/ir/divisors.ts";
import { graphOf } from "../mlir-edit/ir/graph.ts";
import type { Op, Program, Value } from "../mlir-edit/ir/ir.ts";
import { isShort } from "../mlir-edit/ir/settings.ts";
import { hasTrait } from "../mlir-edit/ir/traits.ts";
import { elementCount, elementOf, isFloat, mapShapes, tensorType } from "../mlir-edit/ir/types.ts";
import { madeUpInput } from "../oracle/data/feed.ts";
import { seededTensor, type IntegerRange } from "../tensors/seeded.ts";
import { isFloating, isPlain, numbersOf, tensorOf, type Tensor } from "../tensors/tensor.ts";

/** A sample has one tensor for each argument of a function. */
export type Sample = readonly Tensor[];

/** The function that is called, and the types that the compiler demotes. */
export interface Callee {
  readonly program: Program;
  readonly entry: Op;
  readonly narrowed: ReadonlyMap<string, string>;
}

/** A sizing gives the size of a dynamic dimension. Axes count from the end, so that operands still broadcast. */
type Sizing = (axis: number, arg: Value) => number;

/** The usual sizings give different axes different sizes, the same size, and the size 1. */
const USUAL: readonly Sizing[] = [(axis) => 5 + 2 * axis, () => 4, () => 1];
/** An op with a window, such as a convolution, needs larger sizes. Each of these is followed by a size near it. */
const LARGE = [64, 1600];
const MAX_RELATIONS = 24;
const MAX_ELEMENTS = 64 << 20;

export const hasDynamicSize = (entry: Op): boolean =>
  argumentsOf(entry).some(({ type }) => tensorType(type)?.shape.includes(undefined));

/**
 * Yields legal samples of different sizes. They have positive floats and the smallest integers, which most ops accept.
 * Unusual sizes are tried only if fewer than two of the usual ones are legal.
 */
export async function* plainSamples(
  callee: Callee,
  isLegal: (sample: Sample) => Promise<boolean>,
): AsyncIterable<Sample> {
  const legal = async (sizing: Sizing): Promise<Sample[]> => {
    const sample = plainSample(callee, sizing);
    return sample && (await isLegal(sample)) ? [sample] : [];
  };
  const isDynamic = hasDynamicSize(callee.entry);
  let count = 0;
  for (const sizing of isDynamic ? USUAL : USUAL.slice(0, 1))
    for (const sample of await legal(sizing)) yield (count++, sample);
  if (!isDynamic || count > 1) return;
  for (const family of [
    ...LARGE.map((size) => (n: number) => () => size + 3 * n),
    ...relationsIn(callee.entry),
  ])
    for (const sample of await legal(family(2))) return yield* [sample, ...(await legal(family(3)))];
}

/**
 * One dynamic dimension often follows from the others: a flattened batch is a multiple of the batch, and a mask is one
 * longer than the cache. Each function here gives one dimension such a size, and all others the size `n`.
 */
function relationsIn(entry: Op): ((n: number) => Sizing)[] {
  const shapes = argumentsOf(entry).map((arg) => ({
    arg,
    shape: tensorType(arg.type)?.shape.toReversed() ?? [],
  }));
  const factors = new Set([
    2,
    ...shapes.flatMap(({ shape }) => shape.flatMap((size = 0) => (size > 1 ? size : []))),
  ]);
  const rules = [(n: number) => n + 1, ...[...factors].map((factor) => (n: number) => n * factor)];
  const open = shapes.flatMap(({ arg, shape }) =>
    shape.flatMap((size, axis) => (size === undefined ? { arg, axis } : [])),
  );
  const families = rules.flatMap((rule) =>
    open.map(
      (one) =>
        (n: number): Sizing =>
        (axis, arg) =>
          arg === one.arg && axis === one.axis ? rule(n) : n,
    ),
  );
  return open.length > 1 ? families.slice(0, MAX_RELATIONS) : [];
}

function plainSample({ program, entry, narrowed }: Callee, sizing: Sizing): Sample | undefined {
  const args = argumentsOf(entry).map((arg) => ({
    ...arg,
    type: mapShapes(arg.type, (sizes) =>
      sizes.map((size, i) => (size === "?" ? `${sizing(sizes.length - 1 - i, arg)}` : size)),
    ),
  }));
  if (args.reduce((sum, { type }) => sum + (elementCount(type) ?? 0), 0) > MAX_ELEMENTS) return undefined;
  const tensors = args.map((arg, i) => madeUpInput(program, arg, i, narrowed));
  return tensors.every((tensor) => tensor !== undefined) ? tensors : undefined;
}

export interface DataKind {
  /** Turns a number that is spread evenly between -1 and 1 into an element. */
  readonly float: (spread: number) => number;
  readonly integers: IntegerRange;
}

/** Small values of both signs, large ones, and whole ones among which are many zeros and ties. */
export const DATA_KINDS: readonly DataKind[] = [
  { float: (spread) => 2 * spread, integers: [-3, 3] },
  { float: (spread) => 100 * spread, integers: [-100, 100] },
  { float: (spread) => Math.round(2 * spread) + 0, integers: [0, 3] },
];

/** A choice says which arguments get other data. */
export type Choice = (arg: Value, tensor: Tensor) => boolean;

/** Integers may be indices, and short tensors may be sizes. Each choice leaves more of those alone than the one before. */
export const CHOICES: readonly Choice[] = [
  () => true,
  (_, { element }) => isFloating(element),
  ({ type }, { element }) => isFloating(element) && !isShort(type),
];

/** A negative float has no defined value as an unsigned integer, so two correct compilers may differ on it. */
const castsToUnsigned = (program: Program): boolean =>
  graphOf(program).ops.some(
    (op) =>
      op.name === "arith.fptoui" ||
      (hasTrait(op, "converts") &&
        isFloat(elementOf(op.operands[0]?.type ?? "")) &&
        elementOf(op.results[0]?.type ?? "").startsWith("ui")),
  );

/** Returns a sample with the shapes of `like`, in which the chosen arguments have data of another kind. */
export function varied({ program, entry }: Callee, like: Sample, kind: DataKind, isChosen: Choice): Sample {
  const seedOffset = like.length * (DATA_KINDS.indexOf(kind) + 1);
  const hasSigns = !castsToUnsigned(program);
  return like.map((tensor, position) => {
    const { shape, element, isScalar, verbatim } = tensor;
    const [isComplex, arg] = [element.startsWith("cf"), argumentsOf(entry)[position] as Value];
    const [part, sizes] = isComplex ? [`f${Number(element.slice(2)) / 2}`, [...shape, 2]] : [element, shape];
    if (isScalar || verbatim !== undefined || !isPlain(part) || !isChosen(arg, tensor)) return tensor;
    // A seeded tensor has floats from 0.5 to 1.5.
    const draws = numbersOf(
      seededTensor(`tensor<${[...sizes, "f32"].join("x")}>`, seedOffset + position, new Map()) ?? tensor,
    );
    const [least, greatest] = element === "i1" ? [0, 1] : kind.integers;
    const isDivisor = flowsIntoDivisor(program, arg);
    const integer = (share: number): number =>
      least + Math.floor(share * (greatest - least + 1)) || Number(isDivisor);
    const valueOf = (share: number): number =>
      isFloating(part) ? kind.float(hasSigns ? 2 * share - 1 : share) : integer(share);
    return { ...tensor, data: tensorOf(sizes, part, (i) => valueOf((draws[i] ?? 1) - 0.5)).data };
  });
}
