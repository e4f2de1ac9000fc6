/** This module handles what is special about lit tests: files that are split into chunks, and checks of the output. */

import { chunksOf, type Chunk } from "../input/chunks.ts";
import type { Job, Target } from "../input/job.ts";
import type { Failure } from "../oracle/failure.ts";
import type { Outcome } from "../oracle/outcome.ts";
import { runTest } from "../oracle/run-test.ts";
import type { Session } from "../session/session.ts";
import { UsageError } from "../system/errors.ts";
import { which } from "../system/files.ts";
import { withoutFlags, wordsOf } from "../system/flags.ts";
import { stageOf } from "../toolchains/index.ts";
import { toolAt } from "../toolchains/tools.ts";

const NOT_A_FAULT =
  "That cannot be reduced: any program without the expected text fails that check too, even an empty one. " +
  "If the output is wrong, write a --test script that looks for the wrong part, or run it and compare with --against.";

/** Narrows a job to the first chunk of a split file that fails on its own. If none does, the job is unchanged. */
export async function withFailingChunk(job: Job, { runner, scope, notify }: Session): Promise<Job> {
  if (job.splitMarker === undefined) return job;
  const chunks = await chunksOf(job.input, job.splitMarker, scope.scratch);
  const options = { ...job.limits, signal: scope.deadline };
  const fails = async ({ source }: Chunk): Promise<boolean> => {
    const outcomes = await Promise.all(
      job.targets.map(async (target) =>
        withoutExpected(await runTest(runner, { pipeline: target.pipeline, source }, options), target),
      ),
    );
    return outcomes.some(({ failures, matched }) => matched && !failures.every(isUnmetExpectation));
  };
  const { jobs } = runner.config.pool;
  for (let start = 0; start < chunks.length; start += jobs) {
    const next = chunks.slice(start, start + jobs);
    const verdicts = await Promise.all(next.map((chunk) => scope.track(fails(chunk))));
    const first = next.find((_, i) => verdicts[i]);
    if (!first) continue;
    const more =
      first === chunks.at(-1) ? "" : " To reduce a later chunk that fails too, pick it with --match.";
    notify(`Reducing the chunk that starts at line ${first.line} of ${job.input.name}.${more}`);
    return { ...job, input: await first.save() };
  }
  return job;
}

/**
 * Removes the failures that a RUN line asks for with `not`. A hang is never one of those, and nor is an unasked crash.
 */
export function withoutExpected(outcome: Outcome, { expects }: Target): Outcome {
  const expected = { error: "diagnostic", crash: "crash", nothing: "" }[expects ?? "nothing"];
  return { ...outcome, failures: outcome.failures.filter(({ kind }) => kind !== expected) };
}

/** Whether this is `--verify-diagnostics` complaining that an expected message did not appear. */
const isUnmetExpectation = ({ message }: Failure): boolean =>
  /^expected \w+ ".*was not produced/.test(message);

export function validateExpectations(failures: readonly Failure[]): void {
  if (failures[0] && failures.every(isUnmetExpectation))
    throw new UsageError(`Only --verify-diagnostics fails: ${failures[0].message}. ${NOT_A_FAULT}`);
}

/**
 * Runs the `FileCheck` of each target once all of the job's tools have succeeded. Rejects if a check fails or cannot be
 * run, because a failed check cannot be reduced.
 */
export async function validateChecks(
  { targets, input, lookup, limits }: Job,
  { runner, scope }: Session,
): Promise<void> {
  for (const { pipeline, check, expects } of targets) {
    if (!check || expects) continue;
    const path = which(check.program, lookup.cwd);
    const words = [
      ...(check.input === undefined || check.input === "-" ? [] : [check.input]),
      ...wordsOf(withoutFlags(check.flags, "input-file")),
    ];
    const flags = words
      .map((word) => (word === "{}" ? input.path : word))
      .map((word) => ({ name: "", words: [word] }));
    const checker = path && stageOf(await toolAt(path), flags, { readsStdin: true, writesStdout: true });
    const test = checker && ({ pipeline: [...pipeline, checker], source: input.source } as const);
    const outcome = test && (await runTest(runner, test, { ...limits, signal: scope.deadline }));
    if (!outcome || outcome.failures.length > 0)
      throw new UsageError(
        `The tools succeed, so what fails is ${check.program}${outcome ? "" : ", which is not on PATH"}. ${NOT_A_FAULT}`,
      );
  }
}
