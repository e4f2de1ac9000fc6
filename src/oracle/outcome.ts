import type { Accuracy } from "../tensors/compare.ts";
import type { Expectation } from "../tensors/expectation.ts";
import type { StageKind } from "../toolchains/toolchain.ts";
import { isHang, type Failure } from "./failure.ts";
import { rulesOf } from "./kinds/index.ts";
import type { Timing } from "./timing/rounds.ts";

/** The result of running a pipeline on a program. */
export interface Outcome {
  /** The list is empty if nothing failed. */
  readonly failures: readonly Failure[];
  /** Whether the output had what `--match` asks for. */
  readonly matched: boolean;
  readonly seconds: number;
  /** The time of the run stage alone, or of the reference's if that took longer. */
  readonly runSeconds?: number;
  /** The most memory that a stage used, and the limit that it had. */
  readonly peakBytes?: number;
  readonly maxBytes?: number;
  /** What the tools printed. The text is empty when the outcome comes from the journal. */
  readonly output: string;
  /** Whether the outcome comes from the verdict cache, and so has not been seen in this run. */
  readonly isRecalled?: boolean;
  /** Whether the outcome rests on so few timings that it may only guide a search. */
  readonly isProvisional?: boolean;
  /** How long a call takes, and how long it takes the reference, if they were timed against each other. */
  readonly timing?: Timing;
  /** Whether the program is so quick that its time is mostly the cost of the call. */
  readonly isTooQuick?: boolean;
  /** Why the timings do not say whether the program is slower than its reference. */
  readonly undecided?: string;
  /** For a piece of a profile, these are the seconds of one call, and then those of the reference if there is one. */
  readonly callSeconds?: readonly number[];
  /** Why the reference gave no results to compare with. */
  readonly referenceError?: string;
  /** How near each result is to the reference's. A result that was not compared has null. */
  readonly accuracy?: readonly (Accuracy | null)[];
  /** The results that the program should have given. The field is set only for wrong values, and with `forReport`. */
  readonly expectations?: readonly (Expectation | undefined)[];
}

/** A tool that exceeds one of these limits is stopped, and that counts as a failure. */
export interface Limits {
  readonly seconds?: number;
  /** The time limit of a run stage. Default: `seconds`. */
  readonly runSeconds?: number;
  readonly maxBytes?: number;
}

export const secondsFor = (stage: StageKind, { seconds = Infinity, runSeconds = seconds }: Limits): number =>
  stage === "run" ? runSeconds : seconds;

/** The time and memory of two stages that ran one after the other. */
export const combinedCost = (first: Outcome, second: Outcome): Pick<Outcome, "seconds" | "peakBytes"> => ({
  seconds: first.seconds + second.seconds,
  peakBytes: Math.max(first.peakBytes ?? 0, second.peakBytes ?? 0),
});

/** Whether the same test would have the same outcome under other limits. */
export const isReusableWith = (outcome: Outcome, limits: Limits): boolean =>
  holdsForTime(outcome, limits) && holdsForMemory(outcome, limits);

/** A hang may end when it is given more time, and a run that finished may time out when it is given less. */
function holdsForTime({ failures, seconds, runSeconds }: Outcome, limits: Limits): boolean {
  const hang = failures.find(isHang);
  const stage = hang?.stage ?? (runSeconds === undefined ? "compile" : "run");
  const isPastLimit = (stage === "run" ? (runSeconds ?? seconds) : seconds) >= secondsFor(stage, limits);
  return isPastLimit === (hang !== undefined);
}

function holdsForMemory(outcome: Outcome, { maxBytes = Infinity }: Limits): boolean {
  const { failures, peakBytes = 0, maxBytes: earlierLimit = Infinity } = outcome;
  const ranOut = failures.some((failure) => rulesOf(failure).limit === "memory");
  return ranOut ? maxBytes <= earlierLimit || maxBytes < peakBytes : peakBytes <= maxBytes;
}
