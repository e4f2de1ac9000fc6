/** The verdict on a test. Every step that asks whether a program still fails, or passes, gets its answer here. */

import { lacksDevice } from "../toolchains/messages.ts";
import { isSameFailure, type Failure, type Signature } from "./failure.ts";
import { rulesOf } from "./kinds/index.ts";
import type { KindRules, Match } from "./kinds/kind.ts";
import type { Limits, Outcome } from "./outcome.ts";
import { runTest } from "./run-test.ts";
import { Runner, unlessNoOutput, type RunOptions } from "./runner.ts";
import type { Test } from "./test.ts";

export interface Checked {
  /**
   * - `same`: the test shows the wanted failure.
   * - `different`: the test fails in another way.
   * - `passes`: the test ran to its end, and nothing failed.
   * - `inconclusive`: the test could not show anything, because it met a limit of our own, there is no device, the
   *   reference had no answer, the timings were unclear, or a tool wrote no output. That is neither a pass nor a fix.
   */
  readonly verdict: "same" | "different" | "passes" | "inconclusive";
  readonly outcome: Outcome;
  /** For the verdict `same`, this is the failure as this test shows it. */
  readonly seen?: Failure;
  /** For the verdicts `different` and `inconclusive`, this says in one line what happened. */
  readonly reason?: string;
}

export interface CheckOptions extends RunOptions {
  /** How closely a failure must match the wanted one. Default: `unlike`, which accepts a crash with any stack. */
  readonly atLeast?: Match;
  /** A further condition that a matching failure must meet. */
  readonly accepts?: (seen: Failure) => Promise<boolean>;
  /** The test is run up to this many times, until the wanted failure shows. Default: once. */
  readonly tries?: number;
  /** Once the failure has shown, it must show this many times in a row. Default: once. */
  readonly streak?: number;
  /** Whether to skip the remaining tries once the test has failed in a way that does not match at all. */
  readonly stopsAtOtherFailure?: boolean;
}

/** With this many tries, a failure that shows in one run of ten is missed only one time in twenty. */
const FLAKY_TRIES = 30;

/** How many tries a failure needs. Only a flaky failure has a `rate`. */
export const triesFor = ({ rate }: { readonly rate?: object }): number => (rate ? FLAKY_TRIES : 1);

export async function check(
  runner: Runner,
  test: Test,
  wanted: Signature | undefined,
  { atLeast, accepts, tries = 1, streak = 1, stopsAtOtherFailure, repeat = 0, ...options }: CheckOptions,
): Promise<Checked> {
  let firstTrouble: Checked | undefined;
  for (let runs = 1, hits = 0; ; runs++) {
    const outcome = await unlessNoOutput(runTest(runner, test, { ...options, repeat: repeat + runs - 1 }));
    if (!outcome) return NO_OUTPUT;
    const judged = judge(outcome, wanted, {
      atLeast,
      isOwnLimit: (limit) => isOwnLimit(limit, options, runner),
    });
    const isRefused = judged.seen && accepts && !(await accepts(judged.seen));
    const checked: Checked = isRefused
      ? { verdict: "different", outcome, reason: judged.seen.message }
      : judged;
    if (checked.verdict === "same") {
      if (++hits === streak) return checked;
      continue;
    }
    if (checked.verdict !== "passes") firstTrouble ??= checked;
    const hasOtherFailure = !judged.seen && outcome.failures.length > 0;
    if (hits > 0 || runs >= tries || (stopsAtOtherFailure && hasOtherFailure)) return firstTrouble ?? checked;
  }
}

export const passes = async (runner: Runner, test: Test, options: CheckOptions): Promise<boolean> =>
  (await check(runner, test, undefined, options)).verdict === "passes";

type Limit = NonNullable<KindRules["limit"]>;

/** The verdict on one outcome. Without `isOwnLimit`, every limit counts as one that the user has set. */
export function judge(
  outcome: Outcome,
  wanted?: Signature,
  { atLeast = "unlike", isOwnLimit }: { atLeast?: Match; isOwnLimit?: (limit: Limit) => boolean } = {},
): Checked {
  const { failures, matched, referenceError } = outcome;
  const canMatch = wanted && (matched || wanted.isUnmatched) && referenceError === undefined;
  const seen = canMatch ? failures.find((each) => isSameFailure(wanted, each, atLeast)) : undefined;
  if (seen) return { verdict: "same", outcome, seen };

  const [first] = failures;
  const reason = referenceError ?? outcome.undecided;
  if (!first)
    return reason === undefined
      ? { verdict: "passes", outcome }
      : { verdict: "inconclusive", outcome, reason };
  if (lacksDevice(first))
    return { verdict: "inconclusive", outcome, reason: "compiles, but there is no device to run it on" };
  const { limit } = rulesOf(first);
  return {
    verdict: limit && isOwnLimit?.(limit) ? "inconclusive" : "different",
    outcome,
    reason: first.message,
  };
}

/**
 * Whether the limit that a test exceeded was set by mlir-shrink. A test often gets less time or memory than the user
 * allows, and exceeding that lower limit is not a failure of the tool.
 */
function isOwnLimit(
  limit: Limit,
  { seconds = Infinity, maxBytes = Infinity }: Limits,
  runner: Runner,
): boolean {
  const asked = runner.config.scope.limits;
  return limit === "time" ? seconds < (asked.seconds ?? Infinity) : maxBytes < (asked.maxBytes ?? Infinity);
}

const NO_OUTPUT: Checked = {
  verdict: "inconclusive",
  outcome: { failures: [], matched: false, seconds: 0, output: "" },
  reason: "it writes no output",
};
