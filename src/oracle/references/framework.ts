import { resolve } from "node:path";
import { UsageError } from "../../system/errors.ts";
import { availableCores } from "../../system/pool.ts";
import { widthOf, type Tensor } from "../../tensors/tensor.ts";
import { FrameworkProcess } from "../../toolchains/frameworks/framework-process.ts";
import { isTensor } from "../../mlir-edit/ir/types.ts";
import { narrowedTypes, threadsIn } from "../../toolchains/running.ts";
import { TimingError } from "../timing/rounds.ts";
import { valueReference, type ValueReference } from "./values.ts";
import { valuesOf } from "../../system/flags.ts";
import { passedElement } from "../../tensors/seeded.ts";
import type { Pipeline } from "../../toolchains/pipeline.ts";
import { runStageIn } from "../../toolchains/pipeline.ts";

/**
 * A reference that takes the correct results from the framework that the model came from. `pipeline` is the failing
 * pipeline.
 */
export async function frameworkReference(
  process: FrameworkProcess,
  pipeline: Pipeline,
  cwd: string,
): Promise<ValueReference> {
  const { name, title, usesEveryCore } = process.framework;
  const version = await process.version();
  const parameters = parametersIn(pipeline, cwd);
  const narrowed = narrowedTypes(pipeline[0].flags);
  return valueReference({
    handlesAnyProgram: true,
    framework: { framework: name, version },
    python: process.python,
    keyFor: () => [name, version, ...parameters],
    timerFor(_runner, { call: { parsed, inputs } }, options) {
      const threads = threadsIn(runStageIn(pipeline)?.flags ?? []);
      if (usesEveryCore && threads < availableCores())
        throw new UsageError(
          `${title} runs on every core, so IREE must too. Give --run no flags that limit its threads.`,
        );
      const time = parsed && process.timer({ ...parsed, inputs, parameters }, threads, options);
      return Promise.resolve(async () => {
        const answer = (await time?.()) ?? { error: "the program has no generic form" };
        if ("error" in answer) throw new TimingError(`${title} cannot time it: ${answer.error}`);
        return answer.seconds;
      });
    },
    async evaluate(_runner, _source, { parsed, inputs, results }, options) {
      if (!parsed) return { outputs: [], error: `${title} needs a program that has a generic form.` };
      const started = performance.now();
      const elements = results.map((type) => passedElement(type, narrowed));
      const isPacked = (result: number): boolean => widthOf(elements[result] ?? "") === undefined;
      const call = { ...parsed, inputs, parameters };
      const answer = await process.evaluate(call, elements, options, options.wantsExact);
      const seconds = (performance.now() - started) / 1000;
      if ("error" in answer)
        return { outputs: [], seconds, error: `${title} cannot run it: ${answer.error}` };
      const outputs = answer.outputs.map((output, i) => ({
        ...output,
        isScalar: !isTensor(results[i] ?? ""),
      }));
      const measureSpreads = async (): Promise<(Tensor | undefined)[] | undefined> => {
        const spreads = await process.spreads(call, narrowed, options);
        // The spreads of a packed type are left out, because its elements are compared as bytes.
        return "error" in spreads ? undefined : spreads.map((each, i) => (isPacked(i) ? undefined : each));
      };
      return { outputs, exact: answer.exact, seconds, measureSpreads };
    },
  });
}

/** The runner's `--parameters`, with absolute paths. */
export const parametersIn = (pipeline: Pipeline, cwd: string): string[] =>
  valuesOf(runStageIn(pipeline)?.flags ?? [], "parameters").map((value) =>
    value.replace(/[^=]*$/, (path) => resolve(cwd, path)),
  );
