import { countOf, elementReader, isFloating, isPlain, positionOf, type Tensor } from "./tensor.ts";
import { numberText, typeText } from "./text.ts";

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

export interface Mismatch {
  /** The largest error as a multiple of the tolerance. The severity is always greater than 1. */
  readonly severity: number;
  readonly largestError: number;
  readonly headline: string;
  /** The first elements that differ. */
  readonly examples: readonly string[];
}

/**
 * Each default is used as both rtol and atol. The defaults allow for a long sum that is added in a different order, and
 * for f64 that is computed as f32.
 */
const DEFAULT_TOLERANCE: Readonly<Record<string, number>> = { f16: 1e-2, bf16: 5e-2 };
const WIDE_TOLERANCE = 1e-3;
const RUNNER_RTOL = 1e-5;
/**
 * The severity of a tensor mismatch is its largest error as a multiple of the tolerance. This is the highest severity,
 * which is given to a wrong shape or a wrong integer.
 */
const MAX_SEVERITY = 1e6;
/**
 * The severity given to a tensor mismatch that rounding alone can cause, where 1 means an error equal to the tolerance.
 * The value is so low that the reduction of a worse error never accepts such a mismatch as the same failure.
 */
const MIN_SEVERITY = 1.001;
const MAX_EXAMPLES = 5;

function toleranceFor(
  element: string,
  { rtol, atol, thresholds, areThresholdsRelative }: Tolerance,
): { rtol: number; atol: number } {
  const threshold = thresholds?.[element] ?? WIDE_TOLERANCE;
  if (areThresholdsRelative) return { rtol: rtol ?? threshold, atol: atol ?? 0 };
  if (thresholds) return { rtol: rtol ?? RUNNER_RTOL, atol: atol ?? threshold };
  const fallback = DEFAULT_TOLERANCE[element] ?? WIDE_TOLERANCE;
  return { rtol: rtol ?? fallback, atol: atol ?? fallback };
}

/**
 * Returns the mismatch between two tensors, if any. Integers must be equal, floats must be within `atol + rtol *
 * |expected|`, and NaN matches only NaN.
 */
export function compare(
  actualTensor: Tensor,
  expectedTensor: Tensor,
  tolerance: Tolerance,
): Mismatch | undefined {
  const [actual, expected] = comparable(actualTensor, expectedTensor);
  if (
    actual.shape.join() !== expected.shape.join() ||
    isFloating(actual.element) !== isFloating(expected.element)
  ) {
    return {
      severity: MAX_SEVERITY,
      largestError: Infinity,
      headline: `is ${typeText(actual)}, not ${typeText(expected)}`,
      examples: [],
    };
  }
  if (actual.data.equals(expected.data)) return undefined;
  const { rtol, atol } = toleranceFor(actual.element, tolerance);
  const isExact = !isFloating(actual.element);
  const total = countOf(actual.shape);
  const [actualAt, expectedAt] = [elementReader(actual), elementReader(expected)];
  const examples: string[] = [];
  let [wrong, severity, largestError] = [0, 0, 0];
  for (let i = 0; i < total; i++) {
    const [got, wanted] = [actualAt(i), expectedAt(i)];
    if (got == wanted || Object.is(got, wanted)) continue;
    const error = isExact
      ? Math.abs(Number(BigInt(got) - BigInt(wanted)))
      : Math.abs(Number(got) - Number(wanted)) || Infinity;
    const excess = isExact
      ? MAX_SEVERITY
      : Number.isFinite(wanted)
        ? error / (atol + rtol * Math.abs(Number(wanted)))
        : MIN_SEVERITY;
    if (excess <= 1) continue;
    wrong++;
    severity = Math.max(severity, Math.min(excess, MAX_SEVERITY));
    largestError = Math.max(largestError, error);
    if (examples.length < MAX_EXAMPLES) {
      examples.push(
        `[${positionOf(i, actual.shape).join(", ")}] is ${numberText(got, actual.element)}, not ${numberText(wanted, expected.element)}`,
      );
    }
  }
  if (wrong === 0) return undefined;
  // If under 1% of the integers are wrong and each is off by one, they may come from floats that were rounded the other
  // way, so the mismatch gets the lowest severity.
  if (isExact && largestError === 1 && wrong < total / 100) severity = MIN_SEVERITY;
  return {
    severity,
    largestError,
    headline: `has ${wrong} of ${total} elements wrong, by up to ${Number(largestError.toPrecision(6))}`,
    examples,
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
    return isPlain(tensor.element) ? tensor : { ...tensor, element: "ui8" };
  };
  const isSameInteger =
    !isFloating(actual.element) &&
    !isFloating(expected.element) &&
    actual.data.length === expected.data.length;
  return [plain(actual), plain(isSameInteger ? { ...expected, element: actual.element } : expected)];
}

/**
 * Returns the error that is allowed in the tensor's largest element, or Infinity for types that are compared exactly.
 */
export function largestTolerance(tensor: Tensor, tolerance: Tolerance): number {
  if (!isFloating(tensor.element) || !isPlain(tensor.element)) return Infinity;
  const { rtol, atol } = toleranceFor(tensor.element, tolerance);
  const elementAt = elementReader(tensor);
  let largest = 0;
  for (let i = countOf(tensor.shape) - 1; i >= 0; i--) {
    const size = Math.abs(Number(elementAt(i)));
    if (Number.isFinite(size)) largest = Math.max(largest, size);
  }
  return atol + rtol * largest;
}
