import type { Tensor } from "../tensors/tensor.ts";
import type { StageKind } from "../toolchains/toolchain.ts";
import { compareFailures, isHang, type Failure } from "./failure.ts";

/** What came of running a pipeline on a program. */
export interface Outcome {
  /** Empty when all went well. */
  readonly failures: readonly Failure[];
  /** Whether the output had what `--match` asks for. */
  readonly matched: boolean;
  readonly seconds: number;
  /** The time of the run stage alone, or of the reference's if that took longer. */
  readonly runSeconds?: number;
  /** Empty when the outcome comes from the journal. */
  readonly output: string;
  /** Why the reference gave no results to compare with. */
  readonly referenceError?: string;
  /** For wrong values, with `forReport`: what the results should have been. */
  readonly expectedOutputs?: readonly (Tensor | undefined)[];
}

/** Past a limit, a tool is stopped, and that is a failure. */
export interface Limits {
  readonly seconds?: number;
  /** The time limit of a run stage. Default: `seconds`. */
  readonly runSeconds?: number;
  readonly maxBytes?: number;
}

export const secondsFor = (stage: StageKind, { seconds = Infinity, runSeconds = seconds }: Limits): number =>
  stage === "run" ? runSeconds : seconds;

/** Whether the outcome would be the same under other limits: a hang may end given more time, and a finished run may time out with less. */
export function isReusableWith({ failures, seconds, runSeconds }: Outcome, limits: Limits): boolean {
  const hang = failures.find(isHang);
  const stage = hang?.stage ?? (runSeconds === undefined ? "compile" : "run");
  const isPastLimit = (stage === "run" ? (runSeconds ?? seconds) : seconds) >= secondsFor(stage, limits);
  return isPastLimit === (hang !== undefined);
}

/** The wanted failure in an outcome, or a crash with another stack that may be it. */
export function findFailure(
  wanted: Failure,
  { failures, matched, referenceError }: Outcome,
): Failure | undefined {
  if (!(matched || wanted.isUnmatched) || referenceError !== undefined) return undefined;
  return failures.find((failure) => compareFailures(wanted, failure) !== "different");
}
