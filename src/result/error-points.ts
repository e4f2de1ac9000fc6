import { kindOf } from "../mlir-edit/ir/traits.ts";
import type { OpError } from "../oracle/data/recorder.ts";
import { isFloating } from "../tensors/tensor.ts";
import type { ErrorPoint } from "./details.ts";

const MAX_POINTS = 400;
/** A larger share is stored as this one. A NaN has an infinite error, which JSON cannot hold. */
export const MAX_SHARE = 10;

/**
 * Turns the error after each op into the points of a figure. An integer result is shown only if it is wrong. In a long
 * program, each point is the worst of several neighbours, except that the first wrong op always has its own.
 */
export function errorPointsOf(errors: readonly OpError[]): ErrorPoint[] {
  const points = errors
    .filter(({ accuracy, severity }) => severity > 0 || isFloating(accuracy.type.replace(/^(\d+x)*/, "")))
    .map(({ op, accuracy: { error, ownError, scale }, severity }, position) => {
      const share = (value: number): number => Number(Math.min(MAX_SHARE, value / scale || 0).toPrecision(2));
      const own = ownError === undefined ? undefined : share(ownError);
      return { op: kindOf(op), position, error: share(error), ownError: own, isWrong: severity > 0 };
    });
  const width = Math.ceil(points.length / MAX_POINTS);
  const firstWrong = points.find(({ isWrong }) => isWrong);
  const worstAround = ({ position }: ErrorPoint): ErrorPoint =>
    points
      .slice(position - (position % width), position - (position % width) + width)
      .reduce((worst, each) => (each.error > worst.error ? each : worst));
  return points.filter((point) => point === firstWrong || point === worstAround(point));
}
