import { countOf, elementReader, isFloating, isPlain, numbersOf, positionOf, type Tensor } from "./tensor.ts";
import { numberText, typeText } from "./text.ts";
import { allowanceFor, isGiven, narrowerOf, scaleOf, type Allowance, type Tolerance } from "./tolerance.ts";

/** What a reference says of one result. */
export interface Expected {
  readonly own: Tensor;
  /** The result of the same program with every float widened, as f64. */
  readonly exact?: Tensor;
  /**
   * How far rounding can move each element, as f64. A spread of another shape than the result's means that rounding
   * can change the shape.
   */
  readonly spread?: Tensor;
  /** The narrowest float type in which any part of the result is computed. Default: the result's own type. */
  readonly narrowest?: string;
}

/** How near a result is to the right one. All numbers are finite, so that JSON can store them. */
export interface Accuracy {
  readonly type: string;
  /** The largest magnitude among the right values. */
  readonly scale: number;
  readonly error: number;
  /** The largest distance between the reference and the exact run. The field is absent if there was no such run. */
  readonly ownError?: number;
  readonly allowed: number;
  /** How many elements differ where several answers are right. Their errors are not part of `error`. */
  readonly excused: number;
  readonly excusedError: number;
  readonly count: number;
}

export interface Mismatch extends Pick<Accuracy, "error" | "allowed"> {
  /** The largest error as a multiple of the tolerance. The severity is always greater than 1. */
  readonly severity: number;
  readonly headline: string;
  /** The first elements that differ. */
  readonly examples: readonly string[];
}

export interface Comparison {
  readonly accuracy: Accuracy;
  readonly mismatch?: Mismatch;
  /** What each element was held to. The field is absent if the shapes or the kinds of type differ. */
  readonly elements?: Elements;
}

export interface Elements extends Pick<Allowance, "centre" | "largest"> {
  readonly actual: Tensor;
  readonly own: Tensor;
  /** The indices of the wrong elements. */
  readonly wrong: readonly number[];
}

/** The highest severity, which is given to a wrong shape or a wrong integer. */
const MAX_SEVERITY = 1e6;
/**
 * The severity of a mismatch that rounding alone can cause. The value is so low that the reduction of a worse error
 * never accepts such a mismatch as the same failure.
 */
const MIN_SEVERITY = 1.001;
const LEAST_NORMAL_F16 = 2 ** -14;
const MAX_EXAMPLES = 5;

const finite = (value: number): number => Math.min(value, Number.MAX_VALUE);

export function compare(given: Tensor, expected: Expected, tolerance: Tolerance): Comparison {
  const [actual, own] = comparable(given, expected.own);
  const isFloat = isFloating(actual.element);
  const fitting = (tensor?: Tensor): Float64Array | undefined =>
    tensor?.shape.join() === own.shape.join() ? numbersOf(tensor) : undefined;
  const [exact, spread] = [fitting(expected.exact), fitting(expected.spread)];
  const isShapeOpen = expected.spread !== undefined && !spread;
  if (actual.shape.join() !== own.shape.join() || isFloat !== isFloating(own.element))
    return otherType(actual, own, isShapeOpen);

  const ownNumbers = numbersOf(own);
  const narrowest = narrowerOf(narrowerOf(actual.element, own.element), expected.narrowest ?? "");
  const allowance: Allowance = isFloat
    ? allowanceFor({ own: ownNumbers, exact, element: actual.element, narrowest }, tolerance)
    : { centre: ownNumbers, scale: scaleOf(ownNumbers), largest: 0, at: () => 0 };
  // A tolerance that the user gives is the whole rule for floats, so nothing else may excuse one.
  const mayExcuse = !isFloat || !isGiven(tolerance);
  // A target may flush subnormal values of f16 to zero. That is only reported if it loses the whole result.
  const mayFlush = isFloat && narrowest === "f16" && allowance.scale >= LEAST_NORMAL_F16;
  const errorAt = errorReader(actual, own, allowance.centre);
  const [actualAt, beyond] = [elementReader(actual), [] as number[]];
  let [error, ownError, allowed] = [0, 0, allowance.largest];
  for (let i = 0; i < ownNumbers.length; i++) {
    const [got, wanted, exactly] = [Number(actualAt(i)), ownNumbers[i] ?? 0, exact?.[i] ?? NaN];
    if (Number.isFinite(wanted - exactly)) ownError = Math.max(ownError, Math.abs(wanted - exactly));
    // Where the reference overflows or flips and the exact run does not, neither says what the narrow type must give.
    const hasOverflowed = Number.isFinite(exactly) && !Number.isFinite(wanted);
    const isFlushed = mayFlush && got === 0 && Math.abs(wanted) < LEAST_NORMAL_F16;
    const isEitherAnswer = hasOverflowed || isFlushed || (!isFloat && got === exactly && got !== wanted);
    const distance = mayExcuse && isEitherAnswer ? 0 : errorAt(i);
    if (distance > 0 && !(distance <= allowance.at(i) && distance < Infinity)) beyond.push(i);
    else if (distance > error) [error, allowed] = [distance, Math.max(allowance.largest, allowance.at(i))];
  }

  const unexcused = spread
    ? withoutUnstable(beyond, spread, errorAt, allowance, !!exact)
    : isShapeOpen
      ? []
      : beyond;
  const wrong = mayExcuse ? unexcused : beyond;
  const accuracy = {
    type: typeText(isFloat ? given : own),
    scale: allowance.scale,
    error: finite(wrong.reduce((largest, i) => Math.max(largest, errorAt(i)), error)),
    ownError: exact && !isGiven(tolerance) ? ownError : undefined,
    allowed: finite(wrong.length > 0 ? allowance.largest : allowed),
    excused: beyond.length - wrong.length,
    excusedError: finite(beyond.reduce((largest, i) => Math.max(largest, errorAt(i)), 0)),
    count: ownNumbers.length,
  };
  const elements = { ...allowance, actual, own, wrong };
  const mismatch = mismatchOf(elements, errorAt, exact);
  return {
    accuracy,
    elements,
    mismatch: mismatch && { ...mismatch, error: accuracy.error, allowed: accuracy.allowed },
  };
}

function otherType(actual: Tensor, own: Tensor, isShapeOpen: boolean): Comparison {
  const count = countOf(actual.shape);
  const accuracy = {
    type: typeText(actual),
    scale: 0,
    error: 0,
    allowed: 0,
    excused: 0,
    excusedError: 0,
    count,
  };
  if (isShapeOpen) return { accuracy: { ...accuracy, excused: count } };
  return {
    accuracy: { ...accuracy, error: Number.MAX_VALUE },
    mismatch: {
      severity: MAX_SEVERITY,
      error: Number.MAX_VALUE,
      allowed: 0,
      headline: `is ${typeText(actual)}, not ${typeText(own)}`,
      examples: [],
    },
  };
}

/**
 * Returns a function that gives an element's distance from its right value. NaN is right only where NaN is expected.
 */
function errorReader(actual: Tensor, own: Tensor, centre: Float64Array): (index: number) => number {
  const [actualAt, ownAt] = [elementReader(actual), elementReader(own)];
  if (!isFloating(actual.element))
    return (i) => (actualAt(i) == ownAt(i) ? 0 : Math.abs(Number(BigInt(actualAt(i)) - BigInt(ownAt(i)))));
  return (i) => {
    const [got, wanted] = [Number(actualAt(i)), centre[i] ?? 0];
    return got === wanted || Object.is(got, wanted) ? 0 : Math.abs(got - wanted) || Infinity;
  };
}

/**
 * Removes the elements that have several right answers. An element has several if rounding can move it by more than
 * its tolerance. The spreads come from a few random runs, so such an element may be off by twice the largest move seen.
 */
function withoutUnstable(
  beyond: readonly number[],
  spread: Float64Array,
  errorAt: (index: number) => number,
  allowance: Allowance,
  hasExact: boolean,
): readonly number[] {
  const reach =
    2 * spread.reduce((largest, move) => (move < Infinity ? Math.max(largest, move) : largest), 0);
  const isExcused = (i: number): boolean =>
    spread[i] === Infinity || ((spread[i] ?? 0) > allowance.at(i) && errorAt(i) <= reach);
  const left = beyond.filter((i) => !isExcused(i));
  // Among hundreds of flips, the random runs are bound to miss a few. Without an exact run only the inputs are moved,
  // which causes other flips than rounding does, so as many are excused as a part of those runs has shown.
  const unstable = (): number => spread.filter((move, i) => move > allowance.at(i)).length;
  const areFew = 100 * left.length <= beyond.length || (!hasExact && 4 * left.length <= unstable());
  return areFew && left.every((i) => errorAt(i) <= reach) ? [] : left;
}

function mismatchOf(
  { actual, own, wrong, centre, at }: Elements & Allowance,
  errorAt: (index: number) => number,
  exact?: Float64Array,
): Omit<Mismatch, "error" | "allowed"> | undefined {
  if (wrong.length === 0) return undefined;
  const isFloat = isFloating(actual.element);
  const largestError = wrong.reduce((largest, i) => Math.max(largest, errorAt(i)), 0);
  const excessAt = (i: number): number => (Number.isFinite(centre[i]) ? errorAt(i) / at(i) : MIN_SEVERITY);
  // If under 1% of the integers are wrong and each is off by one, they may come from floats that were rounded the other
  // way, so the mismatch gets the lowest severity.
  const isMild = !isFloat && largestError === 1 && wrong.length < centre.length / 100;
  const [actualAt, ownAt] = [elementReader(actual), elementReader(own)];
  const exampleAt = (i: number): string =>
    `[${positionOf(i, actual.shape).join(", ")}] is ${numberText(actualAt(i), actual.element)}, not ${numberText(ownAt(i), own.element)}` +
    (exact && isFloat ? ` (exact: ${numberText(Number(exact[i]?.toPrecision(9)), "f64")})` : "");
  return {
    severity: isMild
      ? MIN_SEVERITY
      : Math.min(
          MAX_SEVERITY,
          wrong.reduce((largest, i) => Math.max(largest, excessAt(i)), 0),
        ),
    headline: `has ${wrong.length} of ${centre.length} elements wrong, by up to ${Number(largestError.toPrecision(6))}`,
    examples: wrong.slice(0, MAX_EXAMPLES).map(exampleAt),
  };
}

/**
 * Reinterprets two tensors so that they can be compared. Integers of the same width are read with the same signedness,
 * complex numbers as pairs of floats, and other unreadable types as bytes.
 */
function comparable(actual: Tensor, expected: Tensor): [Tensor, Tensor] {
  const plain = (tensor: Tensor): Tensor => {
    if (tensor.element.startsWith("cf"))
      return { ...tensor, shape: [...tensor.shape, 2], element: tensor.element === "cf64" ? "f32" : "f64" };
    return isPlain(tensor.element) ? tensor : { ...tensor, shape: [tensor.data.length], element: "ui8" };
  };
  const [first, second] = [plain(actual), plain(expected)];
  const isSameInteger =
    !isFloating(first.element) && !isFloating(second.element) && first.data.length === second.data.length;
  return [isSameInteger ? { ...first, element: second.element } : first, second];
}
