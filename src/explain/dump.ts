import { testOf } from "../oracle/config.ts";
import type { Outcome } from "../oracle/outcome.ts";
import type { Runner } from "../oracle/runner.ts";
import type { ReductionState } from "../reduce/reduction.ts";
import { withFlags, type Flag } from "../system/flags.ts";
import { withoutRunStage } from "../toolchains/pipeline.ts";

/** Compiles the best case with the flags that make the compiler write files, and returns the folder that has them. */
export async function compileForDump(
  runner: Runner,
  { config, best }: Pick<ReductionState, "config" | "best">,
  dump: { flags(folder: string): Flag[] },
): Promise<{ folder: string; outcome: Outcome }> {
  const folder = await runner.config.scope.scratch.folder();
  const { pipeline, source } = testOf(config, {
    ...best,
    flags: withFlags(best.flags, dump.flags(folder)),
  });
  const outcome = await runner.withProgram(source, config.options.signal, (file, own) =>
    runner.runPipeline(withoutRunStage(pipeline), file, own, config.options),
  );
  return { folder, outcome };
}
