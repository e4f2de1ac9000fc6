import { narrowerOf } from "../../tensors/tolerance.ts";
import { execute } from "../execute.ts";
import { pipelineTimer } from "../timing/timer.ts";
import { narrowestTypes } from "./narrowest.ts";
import { spreadsByNudging } from "./nudged-inputs.ts";
import { valueReference, type ValueReference } from "./values.ts";
import { keyOfPipeline, type Pipeline } from "../../toolchains/pipeline.ts";

/** A reference that takes the correct results from another pipeline: another target, release or set of flags. */
export function pipelineReference(pipeline: Pipeline, release?: string): ValueReference {
  return valueReference({
    handlesAnyProgram: true,
    pipeline,
    release,
    keyFor: () => keyOfPipeline(pipeline),
    timerFor: (runner, timed, options) => pipelineTimer(runner, pipeline, timed, options),
    async evaluate(runner, source, call, options) {
      const execution = await execute(runner, pipeline, source, call, { ...options, readsOutputs: true });
      const variation = execution.isRepeatable === false ? "its results differ from run to run" : undefined;
      const [failure] = execution.failures;
      const { outputs, runWith: run } = execution;
      const narrowest = (): string => narrowestTypes(call, [pipeline]).reduce(narrowerOf, "");
      return {
        ...execution,
        error: failure ? failure.details || failure.message : variation,
        measureSpreads:
          run && ((excuseAny) => spreadsByNudging({ call, outputs, narrowest: narrowest(), run, excuseAny })),
      };
    },
  });
}
