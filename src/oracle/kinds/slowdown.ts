import { keepsLoopExits, readsUndefined } from "../../mlir-edit/ir/semantics.ts";
import { plural, rough, roughTime } from "../../system/text.ts";
import { quietRatioOf, ratioOf, type Times, type Timing } from "../timing/rounds.ts";
import { plainFailure, type FailureData, type KindRules } from "./kind.ts";

/** A candidate must keep this share of the input's ratio, so that the reproducer keeps half of it despite noise. */
const KEPT_SHARE = 0.7;
/** A candidate keeps this share of the model's ratio even if the op that explains the gap has less on its own. */
const LEAST_SHARE = 0.6;
/** Smaller shapes or simpler data may multiply the ratio by a number in this range. Beyond it, the cause is another. */
const SAME_RATIO = { least: 0.8, most: 2 };
/** An edit that leaves less than this share of the reference's time has made it quicker, and is not just noise. */
const SAME_TIME = 0.7;

type Ratios = Pick<FailureData, "timing" | "opRatio">;

/** Returns the ratio of one slowdown as a multiple of another's, or 1 if either has not been timed. */
const change = (before: Ratios, after: Ratios, atMost = Infinity): number =>
  before.timing && after.timing
    ? quietRatioOf(after.timing) / Math.min(atMost, quietRatioOf(before.timing))
    : 1;

/** A reference that is little more than a call gives a ratio that changes with the machine and its threads. */
const nearsCallCost = (
  { timing: before }: FailureData,
  { timing, blurredSeconds = 0 }: FailureData,
): boolean =>
  !!before &&
  !!timing &&
  timing.reference.least < Math.min(blurredSeconds, SAME_TIME * before.reference.least);

/** The program runs longer than its reference, by the factor of `--slower`. No tool fails, so `slower` describes it. */
export const slowdown: KindRules = {
  compare: (wanted, seen) => (change(wanted, seen, wanted.opRatio) >= 0.5 ? "same" : "same-key"),
  canShareCause: (wanted, seen) =>
    change(wanted, seen, wanted.opRatio) >= KEPT_SHARE && change(wanted, seen) >= LEAST_SHARE,
  survivesOtherData: (before, after) =>
    change(before, after) >= SAME_RATIO.least &&
    change(before, after) <= SAME_RATIO.most &&
    !nearsCallCost(before, after),
  isTimed: true,
  isHiddenByChance: true,
  allows: (input, candidate) => !readsUndefined(input, candidate) && keepsLoopExits(input, candidate),
  grouping: "reproducer-and-target",
  title: "slow",
  scriptShows: /^In \d+ of \d+ rounds it runs over /m,
};

const spreadText = ({ median, least, most }: Times): string =>
  `${roughTime(median)} (${roughTime(least)} to ${roughTime(most)})`;

export const timingText = ({ own, reference, rounds }: Timing): string =>
  `A call takes ${spreadText(own)}, and the reference takes ${spreadText(reference)}. These are the medians and ranges of ${plural(rounds, "round")}.`;

export const slower = (timing: Timing): FailureData => ({
  ...plainFailure("run", "runs slower than the reference"),
  message: `runs ${rough(ratioOf(timing))} times as long as the reference`,
  details: timingText(timing),
  timing,
});
