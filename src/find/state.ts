/** A model with a cache or a counter can give the right results and still store wrong values for its next call. */

import { returningState } from "../mlir-edit/edits/state.ts";
import { print } from "../mlir-edit/syntax/print.ts";
import { referenceForAnyProgram, runPartOf, type Finding } from "../oracle/config.ts";
import type { Outcome } from "../oracle/outcome.ts";
import { runTest } from "../oracle/run-test.ts";
import type { Runner, RunOptions } from "../oracle/runner.ts";
import { fromDocument } from "../oracle/source.ts";
import { NO_BLAME } from "../reduce/search/case.ts";

/** The test of a program that also returns what it stores. Its results are the model's own, and then the updates. */
export interface StateTest extends Pick<Finding, "part"> {
  readonly outcome: Outcome;
  readonly names: readonly string[];
}

/** Compares the updated state with the reference's. Returns undefined if the function updates no state. */
export async function tryState(
  runner: Runner,
  { pipeline, plan, inputs }: Pick<Finding, "pipeline" | "plan" | "inputs">,
  options: RunOptions,
): Promise<StateTest | undefined> {
  const parsed = referenceForAnyProgram(plan) && plan?.call.parsed;
  const returning = parsed && returningState(parsed.program, parsed.entry);
  if (!returning) return undefined;
  const { program, names } = returning;
  const source = fromDocument(print(program, "plain"));
  const test = { pipeline, source, ...runPartOf(plan, { program, flags: pipeline[0].flags, inputs }) };
  return { outcome: await runTest(runner, test, options), names, part: { program, blame: NO_BLAME } };
}
