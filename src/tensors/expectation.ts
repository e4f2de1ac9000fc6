import type { Comparison } from "./compare.ts";
import { elementReader, isFloating, tensorOf, type Tensor } from "./tensor.ts";

/**
 * One result's comparison, in the form that a script can repeat without mlir-shrink: one array, and one threshold. The
 * comparison then fails wherever a result is wrong now, and nowhere else.
 */
export interface Expectation {
  /** The right values. Where several answers are right, the array holds the one that the failing compiler gave. */
  readonly tensor: Tensor;
  readonly threshold: number;
  /** How many right elements are further than the threshold from the reference's own values. */
  readonly excused: number;
}

export function expectationOf(reference: Tensor, { elements }: Comparison): Expectation {
  if (!elements) return { tensor: reference, threshold: 0, excused: 0 };
  const { actual, own, centre, largest, wrong } = elements;
  const [actualAt, ownAt] = [elementReader(actual), elementReader(own)];
  const isFloat = isFloating(own.element);
  const rightAt = isFloat ? elementReader(tensorOf(own.shape, own.element, (i) => centre[i] ?? 0)) : ownAt;
  const distance = (i: number, otherAt: typeof ownAt): number =>
    Object.is(actualAt(i), otherAt(i)) || actualAt(i) == otherAt(i)
      ? 0
      : Math.abs(Number(actualAt(i)) - Number(otherAt(i))) || Infinity;

  // A tolerance that varies by element could hide the error if its largest value were used for all of them.
  const seen = wrong.reduce(
    (most, i) => Math.max(most, Math.min(distance(i, rightAt), distance(i, ownAt))),
    0,
  );
  const limit = wrong.length > 0 ? Math.min(largest, 0.9 * seen) : largest;
  // The runner compares integers and floats of 8 bits exactly.
  const threshold = isFloat && !own.element.startsWith("f8") ? Number(limit.toPrecision(2)) : 0;

  const isWrong = new Set(wrong);
  const isExcused = (i: number, otherAt: typeof ownAt): boolean =>
    distance(i, otherAt) > threshold && !isWrong.has(i);
  const { data } = tensorOf(own.shape, own.element, (i) =>
    isExcused(i, rightAt) ? actualAt(i) : rightAt(i),
  );
  const excused = centre.reduce((count, _, i) => count + Number(isExcused(i, ownAt)), 0);
  return { tensor: { ...reference, data }, threshold, excused };
}
