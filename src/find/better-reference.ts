import type { Job } from "../input/job.ts";
import { graphOf } from "../mlir-edit/ir/graph.ts";
import { passes } from "../oracle/check.ts";
import type { Call } from "../oracle/execute.ts";
import type { Failure } from "../oracle/failure.ts";
import type { ValueReference } from "../oracle/references/values.ts";
import type { RunOptions } from "../oracle/runner.ts";
import { frameworkReference } from "../oracle/references/framework.ts";
import { pipelineReference } from "../oracle/references/pipeline.ts";
import { storedOutputs } from "../oracle/references/stored-outputs.ts";
import type { Test } from "../oracle/test.ts";
import type { Session } from "../session/session.ts";
import { compare } from "../tensors/compare.ts";
import { typedLike, type Tensor } from "../tensors/tensor.ts";
import { onOtherTargets, targetIn } from "../toolchains/pipeline.ts";

type StoredTest = Test & { readonly call: Call; readonly reference: ValueReference };

/**
 * Chooses a reference to replace the stored outputs. Another target or the program's framework is chosen if it gives
 * the stored outputs, because it can then say what any part of the program should give. If neither does, the reference
 * is the stored output of the wrong result that is computed first.
 */
export async function referenceInPlaceOfStored(
  { frameworks, lookup }: Job,
  { runner, notify }: Session,
  test: StoredTest,
  wrong: Failure,
  options: RunOptions,
): Promise<ValueReference> {
  const { source, call, tolerance = {} } = test;
  for (const pipeline of onOtherTargets(test.pipeline)) {
    if (!(await passes(runner, { ...test, pipeline }, options))) continue;
    notify(`${targetIn(pipeline)} gives the expected values, so it is the reference.`);
    return pipelineReference(pipeline);
  }

  const stored = (await test.reference.evaluate(runner, source, call, options)).outputs;
  const process = call.parsed && (await frameworks.of(call.parsed.program));
  if (process) {
    const reference = await frameworkReference(process, test.pipeline, lookup.cwd);
    const { outputs, error } = await reference.evaluate(runner, source, call, options);
    const agrees = (own: Tensor | undefined, i: number): boolean =>
      !stored[i] || (!!own && !compare(own, { own: typedLike(stored[i], own) }, tolerance).mismatch);
    const { title } = process.framework;
    const isRight = error === undefined && outputs.every(agrees);
    notify(
      isRight
        ? `${title} gives the expected values, so it is the reference.`
        : (error ?? `${title} does not give the expected values either.`),
    );
    if (isRight) return reference;
  }

  const result = earliestOf(call, wrong.mismatch?.results ?? []);
  if (result === undefined) return test.reference;
  const note = `What is left computes result ${result} of the input, the earliest that is wrong.`;
  return { ...storedOutputs(new Map([[call.returned?.[result] ?? -1, stored[result]]])), note };
}

function earliestOf({ parsed }: Call, results: readonly number[]): number | undefined {
  if (!parsed) return undefined;
  const { program, entry } = parsed;
  const graph = graphOf(program);
  const orders =
    graph.soleReturn(entry)?.operands.map((value) => graph.order(graph.producer(value) ?? entry)) ?? [];
  return results.toSorted((a, b) => (orders[a] ?? 0) - (orders[b] ?? 0))[0];
}
