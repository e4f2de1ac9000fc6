/** This file decides how far each element of a float result may be from its right value. */

/** The tolerances that the user has given. Without any, the tolerance comes from the program. */
export interface Tolerance {
  readonly rtol?: number;
  readonly atol?: number;
  /**
   * The absolute tolerance that the tool which runs the program, such as `iree-run-module`, applies to each element
   * type. The field is set when outputs must be compared exactly as that tool compares them.
   */
  readonly thresholds?: Readonly<Record<string, number>>;
  /**
   * True if `thresholds` holds relative rather than absolute tolerances, as with `iree-run-module`'s
   * `--equality_mode=relative`.
   */
  readonly areThresholdsRelative?: boolean;
}

export const isGiven = ({ rtol, atol, thresholds }: Tolerance): boolean =>
  (rtol ?? atol ?? thresholds) !== undefined;

/** The values that a result is held to. */
export interface RightValues {
  /** The reference's values for the program as it is written. */
  readonly own: Float64Array;
  /** The values of the same program with every float widened to f64. */
  readonly exact?: Float64Array;
  readonly element: string;
  /** The narrowest float type in which any part of the result is computed. */
  readonly narrowest: string;
}

export interface Allowance {
  /** The value that each element should have. */
  readonly centre: Float64Array;
  /** The largest magnitude among the result's ordinary values. */
  readonly scale: number;
  /** The error that an ordinary element may have at most. */
  readonly largest: number;
  /** Returns the error that the element at an index may have. */
  readonly at: (index: number) => number;
}

/**
 * The share of a result's scale that rounding may always cost, by the narrowest type. For the 16-bit types that is
 * three steps of the type. For f32 it is the error that Vulkan allows in `sin` and `cos`.
 */
const FLOOR: Readonly<Record<string, number>> = {
  bf16: 3 * 2 ** -7,
  f16: 3 * 2 ** -10,
  f32: 2 ** -11,
  f64: 1e-10,
};
/** Without an exact run, the floor must also cover the reference's error, and the error that grows with depth. */
const FLOOR_ALONE: Readonly<Record<string, number>> = { bf16: 5e-2, f16: 1e-2, f32: 1e-3, f64: 1e-9 };
/** A result may be this many times further from the exact answer than the reference itself is. */
const TIMES_OWN_ERROR = 3;
/** A value this small may be flushed to zero, or is a few of the smallest steps that its type has. */
const NEGLIGIBLE: Readonly<Record<string, number>> = { f16: 3 * 2 ** -24, f32: 2 ** -124, bf16: 2 ** -124 };
const RUNNER_RTOL = 1e-5;
const RUNNER_THRESHOLD = 1e-3;

/** Returns whichever float type rounds more. Any other type, such as a quantized one, counts as not rounding. */
export const narrowerOf = (a: string, b: string): string => ((FLOOR[b] ?? 0) > (FLOOR[a] ?? 0) ? b : a);

export function allowanceFor(right: RightValues, tolerance: Tolerance): Allowance {
  const { own, element, narrowest } = right;
  const exact = isGiven(tolerance) ? undefined : right.exact;
  const centre =
    exact?.map((value, i) => (Number.isFinite(value + (own[i] ?? 0)) ? value : (own[i] ?? 0))) ?? own;
  const scale = scaleOf(centre);
  const floor = (exact ? FLOOR : FLOOR_ALONE)[narrowest] ?? 0;
  if (isGiven(tolerance)) {
    const { rtol, atol } = givenTolerance(tolerance, element, floor, scale);
    return { centre, scale, largest: atol + rtol * scale, at: (i) => atol + rtol * Math.abs(centre[i] ?? 0) };
  }

  const ownError = (i: number): number => Math.abs((own[i] ?? 0) - (centre[i] ?? 0)) || 0;
  const usual = usualError(centre.length, (i) =>
    Math.abs(centre[i] ?? 0) <= scale ? ownError(i) : undefined,
  );
  const allowed = (size: number, error: number): number =>
    floor * size + TIMES_OWN_ERROR * error + (NEGLIGIBLE[element] ?? 0);
  return {
    centre,
    scale,
    largest: allowed(scale, usual),
    at: (i) => allowed(Math.max(scale, Math.abs(centre[i] ?? 0)), Math.max(usual, ownError(i))),
  };
}

function givenTolerance(
  { rtol, atol, thresholds, areThresholdsRelative }: Tolerance,
  element: string,
  floor: number,
  scale: number,
): { rtol: number; atol: number } {
  const threshold = thresholds?.[element] ?? RUNNER_THRESHOLD;
  if (areThresholdsRelative) return { rtol: rtol ?? threshold, atol: atol ?? 0 };
  if (thresholds) return { rtol: rtol ?? RUNNER_RTOL, atol: atol ?? threshold };
  return { rtol: rtol ?? floor, atol: atol ?? Math.min(rtol ?? floor, floor) * scale };
}

/** Masks use -10,000 and below. The limit is a little lower, because a mask is added to other values and rounded. */
const MASK_SIZE = 9000;
const MASK_GAP = 100;

/**
 * Returns the largest finite magnitude. Values that stand far above all others, as those of an attention mask do, are
 * left out, because they would hide any error in the rest.
 */
export function scaleOf(values: Float64Array): number {
  let [ordinary, leastHuge, largest] = [0, Infinity, 0];
  for (const value of values) {
    const size = Math.abs(value);
    if (!Number.isFinite(size)) continue;
    largest = Math.max(largest, size);
    if (size < MASK_SIZE) ordinary = Math.max(ordinary, size);
    else leastHuge = Math.min(leastHuge, size);
  }
  return ordinary > 0 && leastHuge > MASK_GAP * ordinary ? ordinary : largest;
}

const SAMPLE_SIZE = 4099;

/**
 * Returns the reference's largest error, but at most four times the error that nine in ten elements stay under. A few
 * elements at which a comparison has flipped would otherwise excuse any error in all the others.
 */
function usualError(count: number, errorAt: (index: number) => number | undefined): number {
  const step = Math.ceil(count / SAMPLE_SIZE);
  const sample: number[] = [];
  let largest = 0;
  for (let i = 0; i < count; i++) {
    const error = errorAt(i);
    if (error === undefined) continue;
    largest = Math.max(largest, error);
    if (i % step === 0) sample.push(error);
  }
  sample.sort((a, b) => a - b);
  return Math.min(largest, 4 * (sample[Math.floor(0.9 * sample.length)] ?? 0));
}
