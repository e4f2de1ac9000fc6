import { testOf } from "../oracle/config.ts";
import type { Outcome } from "../oracle/outcome.ts";
import type { Runner } from "../oracle/runner.ts";
import type { ReductionState } from "../reduce/reduction.ts";
import { withFlags, type Flag } from "../system/flags.ts";
import { withFirstFlags, withoutRunStage, type Pipeline } from "../toolchains/pipeline.ts";

/** Compiles the best case with the flags that make the compiler write files, and returns the folder that has them. `other` replaces the case's own pipeline. */
export async function compileForDump(
  runner: Runner,
  { config, best }: Pick<ReductionState, "config" | "best">,
  dump: { flags(folder: string): Flag[] },
  other?: Pipeline,
): Promise<{ folder: string; outcome: Outcome }> {
  const folder = await runner.config.scope.scratch.folder();
  const { source, ...test } = testOf(config, best);
  const given = other ?? test.pipeline;
  const pipeline = withFirstFlags(given, withFlags(given[0].flags, dump.flags(folder)));
  const outcome = await runner.withProgram(source, config.options.signal, (file, own) =>
    runner.runPipeline(withoutRunStage(pipeline), file, own, config.options),
  );
  return { folder, outcome };
}
