import { dirname, join } from "node:path";
import { builtinTensor } from "../mlir-edit/ir/types.ts";
import { check, triesFor } from "../oracle/check.ts";
import { Journal } from "../oracle/journal.ts";
import { Runner } from "../oracle/runner.ts";
import { fromFile } from "../oracle/source.ts";
import { storedOutputs } from "../oracle/references/stored-outputs.ts";
import type { Test } from "../oracle/test.ts";
import { missingVariable, type StoredCommands } from "../result/load.ts";
import type { FailureSummary } from "../result/summary.ts";
import { which } from "../system/files.ts";
import { wordsOf } from "../system/flags.ts";
import { withoutLocalPaths } from "../system/local-paths.ts";
import { Pool } from "../system/pool.ts";
import type { Scope } from "../system/scope.ts";
import { quoteWords } from "../system/shell.ts";
import { clip } from "../system/text.ts";
import type { Command } from "../toolchains/command.ts";
import { stageOf } from "../toolchains/index.ts";
import { parseRunCommand } from "../toolchains/iree/run-command.ts";
import { runStageOf } from "../toolchains/iree/run-module.ts";
import { lastStageOf, withStage, type Pipeline, type Stage } from "../toolchains/pipeline.ts";
import { siblingOf, toolAt, type Tool } from "../toolchains/tools.ts";
import { REPRO_FILE } from "../verify/recipe.ts";

export interface Replay {
  /**
   * A failure other than the stored one, such as for a flag that the release lacks, is "not comparable". The name of
   * this field is part of `releases --json`.
   */
  readonly fares: "fails" | "passes" | "not comparable";
  readonly detail?: string;
  /** For a crash: its stack with this build. */
  readonly frames?: readonly string[];
  readonly calls: number;
}

const DEFAULT_SECONDS = 300;

export interface StoredFailure {
  readonly failure: FailureSummary;
  /** The failure's own folder. */
  readonly folder: string;
  readonly commands: StoredCommands;
}

/** Tries a stored reproducer with another build of the tools. */
export async function replay(stored: StoredFailure, tool: Tool, scope: Scope): Promise<Replay> {
  const { failure, folder, commands } = stored;
  const missing = missingVariable(commands);
  if (missing) return { fares: "not comparable", detail: missing, calls: 0 };
  const test = await storedTest(stored, tool);
  if (!test)
    return {
      fares: "not comparable",
      detail: failure.laterStages ? "it lacks a tool of the pipeline" : "it has no iree-run-module",
      calls: 0,
    };
  const options = {
    seconds: failure.limits?.timeoutSeconds ?? scope.limits.seconds ?? DEFAULT_SECONDS,
    maxBytes: failure.limits?.maxMemoryBytes,
    signal: scope.deadline,
  };
  const runner = new Runner({ scope, pool: new Pool(1), journal: new Journal(), cwd: folder });
  const { verdict, seen, reason } = await check(runner, test, failure, {
    ...options,
    tries: triesFor(failure),
    atLeast: "same-key",
  });
  const detail =
    reason && clip(withoutLocalPaths(reason, [scope.scratch.root, folder, dirname(tool.path)]), 160);
  const fares = verdict === "same" ? "fails" : verdict === "passes" ? "passes" : "not comparable";
  return { fares, detail, frames: seen?.frames, calls: runner.calls };
}

async function storedTest(
  { failure: { expected = [], limits }, folder, commands }: StoredFailure,
  tool: Tool,
): Promise<Test | undefined> {
  const [compile, ...laterCommands] = commands.compiling;
  const source = await fromFile(join(folder, REPRO_FILE));
  const [later, reference] = [
    await stagesOf(laterCommands, tool),
    await stagesOf(commands.comparedWith, tool),
  ];
  if (!later || !reference) return undefined;
  const compiling: Pipeline = [
    stageOf({ ...tool, env: { ...tool.env, ...compile.env } }, compile.flags),
    ...later,
  ];
  const [first, ...rest] = reference;
  if (first)
    return {
      source,
      pipeline: withStage(compiling, later.length, {
        ...lastStageOf(compiling),
        comparedWith: [first, ...rest],
      }),
    };
  const { run } = commands;
  if (!run) return { pipeline: compiling, source };
  const runModule = await siblingOf(tool, "iree-run-module");
  if (!runModule) return undefined;
  const words = [...wordsOf(run.flags), ...expected.map((value) => `--expected_output=${value}`)];
  const command = parseRunCommand(quoteWords(words), "the stored run flags", folder);
  const results = command.expected.map((tensor) => (tensor ? builtinTensor(tensor) : "tensor<f32>"));
  return {
    pipeline: [...compiling, runStageOf({ ...runModule, env: run.env }, command.flags)],
    source,
    // The program is not parsed, so positions stand for the ids of its results.
    call: { ...command, results, returned: [...results.keys()] },
    reference: expected.length > 0 ? storedOutputs(new Map(command.expected.entries())) : undefined,
    tolerance: limits?.tolerance,
  };
}

/** Undefined if a tool is neither beside `neighbour` nor on PATH. */
async function stagesOf(commands: readonly Command[], neighbour: Tool): Promise<Stage[] | undefined> {
  const stages: Stage[] = [];
  for (const { program, flags, env } of commands) {
    const path = (await siblingOf(neighbour, program))?.path ?? which(program);
    if (!path) return undefined;
    stages.push(stageOf({ ...(await toolAt(path)), env }, flags, { readsStdin: true, writesStdout: true }));
  }
  return stages;
}
