import { hashOf } from "../system/hash.ts";
import { keyOfPipeline, lastStageOf, withoutRunStage } from "../toolchains/pipeline.ts";
import { execute, keyOfCall, outcomeOf } from "./execute.ts";
import type { Outcome } from "./outcome.ts";
import { printedOutputReference } from "./references/compare-output.ts";
import { Runner, type RunOptions } from "./runner.ts";
import type { Test } from "./test.ts";

/** Runs a test once, unless the journal has its outcome. To find out whether it shows a given failure, use `check`. */
export function runTest(runner: Runner, given: Test, options: RunOptions): Promise<Outcome> {
  const test = given.call ? given : compileOnly(given);
  const { verdicts } = runner.config;
  const run = (): Promise<Outcome> =>
    test.reference ? test.reference.compare(runner, test, options) : runAlone(runner, test, options);
  // A repeat is made to see whether the outcome varies, so it has to be run.
  const mayRecall = options.mayRecall && !options.repeat && !test.call && !test.reference;
  return runner.remember(keyOf(test), options, () =>
    verdicts && mayRecall ? verdicts.recall(test, options, run) : run(),
  );
}

/**
 * Strips the run stage from a test that has no call. A tool such as `mlir-runner` still runs the program, so the
 * printed output may have a reference to be compared with.
 */
function compileOnly({ pipeline: whole, source }: Test): Test {
  const pipeline = withoutRunStage(whole);
  const { comparedWith } = lastStageOf(pipeline);
  return { pipeline, source, reference: comparedWith && printedOutputReference(comparedWith) };
}

function keyOf({ pipeline, source, call, reference, tolerance = {} }: Test): string {
  const running = call
    ? [...keyOfCall(call), JSON.stringify([call.results, tolerance]), ...(reference?.keyFor(call) ?? [])]
    : [];
  return hashOf(source.key, ...keyOfPipeline(pipeline), ...running);
}

async function runAlone(
  runner: Runner,
  { pipeline, source, call }: Test,
  options: RunOptions,
): Promise<Outcome> {
  if (call) return outcomeOf(await execute(runner, pipeline, source, call, options));
  return runner.withProgram(source, options.signal, (file, folder) =>
    runner.runPipeline(pipeline, file, folder, options),
  );
}
