/** Turns a stored reproducer back into a test. Resuming, `explain`, `releases` and baselines all start here. */

import { copyFile } from "node:fs/promises";
import { basename, join } from "node:path";
import { inputFile } from "../input/file.ts";
import { load } from "../input/load.ts";
import { planRun } from "../input/run.ts";
import { unwrap } from "../input/unwrap.ts";
import { check, triesFor } from "../oracle/check.ts";
import type { Failure } from "../oracle/failure.ts";
import type { Limits } from "../oracle/outcome.ts";
import type { ValueReference } from "../oracle/references/values.ts";
import type { StartingPoint } from "../reduce/reduce.ts";
import type { Session } from "../session/session.ts";
import { which } from "../system/files.ts";
import { flag, wordsOf } from "../system/flags.ts";
import { quoteWords } from "../system/shell.ts";
import type { Command } from "../toolchains/command.ts";
import { stageOf } from "../toolchains/index.ts";
import { lastStageOf, withStage, type Pipeline, type Stage } from "../toolchains/pipeline.ts";
import { parseRunCommand, runStageOf, type RunCommand } from "../toolchains/running.ts";
import { testScriptStage } from "../toolchains/script.ts";
import { isIreeTool, siblingOf, toolAt, type Tool, type ToolLookup } from "../toolchains/tools.ts";
import { REPRO_FILE } from "../verify/recipe.ts";
import { usesTestScript, type StoredReproducer } from "./load.ts";

/** A tool finder gives the tool for a stored command's program, or undefined if there is none. */
export type ToolFinder = (program: string) => Promise<Tool | undefined>;

/** A stored pipeline is made of a reproducer's stored commands and the tools that were found for them. */
export interface StoredPipeline {
  readonly pipeline: Pipeline;
  /** The function, the inputs and the expected outputs of the run stage, if there is one. */
  readonly run?: RunCommand;
}

/** A reproducer gets at least this many tries, in case its failure is flaky and the reduction did not notice. */
const MIN_TRIES = 5;

/** Finds the other tools of a pipeline. IREE's tools must come from the same build as the compiler. */
export const toolsBeside =
  (compiler: Tool, known: readonly Tool[] = []): ToolFinder =>
  async (program) => {
    const name = basename(program);
    if (name === compiler.name) return compiler;
    const sibling = await siblingOf(compiler, name);
    if (sibling && isIreeTool(name)) return sibling;
    const path = name === "iree-run-module" ? undefined : which(program);
    return known.find((tool) => tool.name === name) ?? sibling ?? (path ? toolAt(path) : undefined);
  };

/**
 * Builds the pipeline of a stored reproducer. If `findTool` has no tool for one of its programs, the name of that
 * program is returned as `missing`.
 */
export async function storedPipeline(
  { summary, folder, commands }: StoredReproducer,
  findTool: ToolFinder,
): Promise<StoredPipeline | { missing: string }> {
  const { compiling, comparedWith, run } = commands;
  const stages = new Map<Command, Stage>();
  for (const command of [...compiling, ...comparedWith, ...(run ? [run] : [])]) {
    const found = await findTool(command.program);
    if (!found) return { missing: command.program };
    const tool = { ...found, env: { ...found.env, ...command.env } };
    stages.set(
      command,
      usesTestScript(summary) ? testScriptStage(tool) : stageOf(tool, command.flags, command.streams),
    );
  }
  const stagesOf = (some: readonly Command[]): Pipeline | undefined => {
    const [first, ...rest] = some.flatMap((command) => stages.get(command) ?? []);
    return first && [first, ...rest];
  };
  const [compile, runner] = [stagesOf(compiling) as Pipeline, run && stages.get(run)];
  if (!run || !runner) {
    const last = { ...lastStageOf(compile), comparedWith: stagesOf(comparedWith) };
    return { pipeline: withStage(compile, compile.length - 1, last) };
  }
  const expected = (summary.expected ?? []).map((value) => flag("expected_output", value));
  const command = parseRunCommand(
    quoteWords(wordsOf([...run.flags, ...expected])),
    "the stored run flags",
    folder,
  );
  return { pipeline: [...compile, runStageOf(runner.tool, command.flags)], run: command };
}

export interface Reopening extends StoredPipeline {
  readonly lookup: ToolLookup;
  readonly limits: Limits;
  /** Without a reference, the results are compared with the stored outputs, if there are any. */
  readonly reference?: ValueReference;
  /** The failure as this build of the tools has shown it. Without it, only the stored message can be compared. */
  readonly wanted?: Failure;
}

/** Parses the reproducer and tests it. The result is undefined if the reproducer does not show its stored failure. */
export async function reopen(
  { summary, folder }: StoredReproducer,
  { pipeline, run: command, lookup, limits, reference, wanted }: Reopening,
  { runner, scope, notify }: Session,
): Promise<StartingPoint | undefined> {
  // The reproducer is copied, because its weights are read from the file on demand and a save may replace that file.
  const copy = join(await scope.scratch.folder(), REPRO_FILE);
  await copyFile(join(folder, REPRO_FILE), copy);
  const path = await unwrap(copy, { name: REPRO_FILE, scratch: scope.scratch, notify, splitsInput: true });
  const input = await load(
    { input: await inputFile(REPRO_FILE, path), compiler: pipeline[0], lookup },
    runner,
    scope.deadline,
  );

  const tolerance = summary.limits?.tolerance ?? {};
  const run = command && planRun({ command, tolerance }, input.program, pipeline[0].flags, reference);
  const { seen, outcome } = await check(
    runner,
    { pipeline, source: input.source, ...run?.plan },
    wanted ?? summary,
    {
      ...limits,
      signal: scope.deadline,
      tries: Math.max(MIN_TRIES, triesFor(summary)),
      atLeast: wanted ? "unlike" : "same-key",
    },
  );
  const { seconds, runSeconds } = outcome;
  const finding = seen && { failure: seen, targets: summary.targets, pipeline, seconds, runSeconds, ...run };
  return finding && { input, finding: { ...finding, origin: "derived" } };
}
