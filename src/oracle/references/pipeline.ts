import { execute } from "../execute.ts";
import { valueReference, type ValueReference } from "./values.ts";
import { keyOfPipeline, type Pipeline } from "../../toolchains/pipeline.ts";

/** A reference that takes the correct results from another pipeline: another target, release or set of flags. */
export function pipelineReference(pipeline: Pipeline, release?: string): ValueReference {
  return valueReference({
    handlesAnyProgram: true,
    pipeline,
    release,
    keyFor: () => keyOfPipeline(pipeline),
    async evaluate(runner, source, call, options) {
      const execution = await execute(runner, pipeline, source, call, { ...options, readsOutputs: true });
      const variation = execution.isRepeatable === false ? "its results differ from run to run" : undefined;
      const [failure] = execution.failures;
      return { ...execution, error: failure ? failure.details || failure.message : variation };
    },
  });
}
