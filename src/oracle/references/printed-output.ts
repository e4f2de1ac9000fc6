import { diffArrays } from "diff";
import { UsageError } from "../../system/errors.ts";
import { parseFlags, type Flag } from "../../system/flags.ts";
import { splitWords } from "../../system/shell.ts";
import { parseCommandLine } from "../../toolchains/command-line.ts";
import { findPipeline } from "../../toolchains/index.ts";
import {
  lastStageOf,
  withFirstFlags,
  withStage,
  type Pipeline,
  type Stage,
} from "../../toolchains/pipeline.ts";
import type { ToolLookup } from "../../toolchains/tools.ts";
/** Whether what the pipeline prints is the result of running the program, and not a compiled form of it. */
export function printsResults(pipeline: Pipeline): boolean {
  const { executes, writesStdout } = lastStageOf(pipeline).toolchain;
  return !!executes || (!!writesStdout && pipeline.length > 1);
}

/**
 * Makes the pipeline's printed output be compared with a reference's. `against` is either a whole pipeline, or other
 * flags for the first stage of this one.
 */
export async function comparingOutput(
  pipeline: Pipeline,
  against: string,
  lookup: ToolLookup,
): Promise<Pipeline> {
  const comparedWith = against.startsWith("-")
    ? withFirstFlags(pipeline, parseFlags(splitWords(against, "--against")))
    : await findPipeline(parseCommandLine([against], lookup.cwd)[0].commands, lookup);
  if (!printsResults(comparedWith))
    throw new UsageError(
      "The command runs the program, but --against does not. Give it the whole pipeline, in quotes, with its runner.",
    );
  return withStage(pipeline, pipeline.length - 1, { ...lastStageOf(pipeline), comparedWith });
}

/**
 * Returns the flags that the pipeline shares with its reference pipeline. The shared flags are the ones that lower and
 * run the program.
 */
export function sharedFlags(pipeline: Pipeline): Set<Flag> {
  const flagsOf = (stages: readonly Stage[]): Flag[] => stages.flatMap(({ flags }) => flags);
  const own = flagsOf(pipeline);
  const runs = diffArrays(flagsOf(lastStageOf(pipeline).comparedWith ?? []), own, {
    comparator: (a, b) => a.name === b.name && a.value === b.value,
  });
  const shared = runs
    .filter(({ removed }) => !removed)
    .flatMap(({ added, value }) => value.map(() => !added));
  return new Set(own.filter((_, i) => shared[i]));
}
