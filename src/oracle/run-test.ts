import { hashOf } from "../system/hash.ts";
import { compare, type Tolerance } from "../tensors/compare.ts";
import { typedLike } from "../tensors/tensor.ts";
import { keyOfPipeline, lastStageOf, withoutRunStage, type Pipeline } from "../toolchains/pipeline.ts";
import { compareOutput } from "./references/compare-output.ts";
import { execute, keyOfCall, type Call } from "./execute.ts";
import { withKind } from "./failure.ts";
import { wrongValues } from "./kinds/numerics.ts";
import type { Outcome } from "./outcome.ts";
import type { ValueReference } from "./references/values.ts";
import type { Runner, RunOptions } from "./runner.ts";
import type { Source } from "./source.ts";

/** All that is done with one program to see whether it fails. */
export interface Test {
  readonly pipeline: Pipeline;
  readonly source: Source;
  /** Without it, the program is only compiled. */
  readonly call?: Call;
  /** Without it, the results are not checked. */
  readonly reference?: ValueReference;
  readonly tolerance?: Tolerance;
}

export function runTest(runner: Runner, test: Test, options: RunOptions): Promise<Outcome> {
  const { source, call, reference, tolerance = {} } = test;
  if (!call) {
    const pipeline = withoutRunStage(test.pipeline);
    const { comparedWith } = lastStageOf(pipeline);
    return runner.remember(hashOf(source.key, ...keyOfPipeline(pipeline)), options, () =>
      comparedWith
        ? compareOutput(runner, pipeline, comparedWith, source, options)
        : runner.withProgram(source, options.signal, (file, folder) =>
            runner.runPipeline(pipeline, file, folder, options),
          ),
    );
  }
  const comparison = [JSON.stringify(tolerance), ...(reference?.keyFor(call) ?? [])];
  const key = hashOf(source.key, ...keyOfPipeline(test.pipeline), ...keyOfCall(call), ...comparison);
  return runner.remember(key, options, () => runAndCompare(runner, test, call, options));
}

async function runAndCompare(
  runner: Runner,
  { pipeline, source, reference, tolerance = {} }: Test,
  call: Call,
  given: RunOptions,
): Promise<Outcome> {
  const options = { ...given, readsOutputs: !!reference, runsTwice: !!reference };
  const both = [
    execute(runner, pipeline, source, call, options),
    reference?.evaluate(runner, source, call, options) ?? Promise.resolve(undefined),
  ] as const;
  // If one rejects, the other's process must end before this test does.
  await Promise.allSettled(both);
  const [{ outputs, isRepeatable, ...own }, expected] = await Promise.all(both);
  const outcome = {
    ...own,
    runSeconds: Math.max(own.runSeconds ?? 0, expected?.runSeconds ?? 0),
    seconds: Math.max(own.seconds, expected?.seconds ?? 0),
    referenceError: expected?.error,
  };
  if (!expected || outcome.failures.length > 0 || expected.error !== undefined) return outcome;

  const wanted = outputs.map((output, i) => expected.outputs[i] && typedLike(expected.outputs[i], output));
  const mismatches = outputs.map((output, i) => wanted[i] && compare(output, wanted[i], tolerance));
  const failure = wrongValues(mismatches, isRepeatable);
  if (!failure) return outcome;
  return {
    ...outcome,
    failures: withKind("numerics", [failure]),
    matched: runner.config.match?.test(failure.details) ?? true,
    output: `${failure.details}\n`,
    expectedOutputs: options.forReport ? wanted : undefined,
  };
}
