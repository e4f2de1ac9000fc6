import { join } from "node:path";
import { builtinTensor } from "../mlir-edit/ir/types.ts";
import { hasKeyOf } from "../oracle/failure.ts";
import { Journal } from "../oracle/journal.ts";
import { Runner } from "../oracle/runner.ts";
import { fromFile } from "../oracle/source.ts";
import { runTest, type TestRun } from "../oracle/test-run.ts";
import { storedOutputs } from "../references/stored-outputs.ts";
import type { FailureSummary } from "../report/summary.ts";
import { which } from "../system/files.ts";
import { parseFlags } from "../system/flags.ts";
import { Pool } from "../system/pool.ts";
import { withScope } from "../system/scope.ts";
import { quoteWords } from "../system/shell.ts";
import { clip } from "../system/text.ts";
import { stageOf } from "../toolchains/index.ts";
import { parseRunCommand } from "../toolchains/iree/run-command.ts";
import { runStageOf } from "../toolchains/iree/run-module.ts";
import { lastStageOf, withStage, type Pipeline, type Stage } from "../toolchains/pipeline.ts";
import { siblingOf, toolAt, type Tool } from "../toolchains/tools.ts";
import { REPRO_FILE } from "../verify/recipe.ts";
import { FLAKY_TRIES } from "../verify/verify.ts";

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

/** Tries a stored reproducer with another build of the tools. */
export async function replay(
  stored: FailureSummary,
  folder: string,
  tool: Tool,
  signal: AbortSignal,
): Promise<Replay> {
  const test = await storedTest(stored, folder, tool);
  if (!test)
    return {
      fares: "not comparable",
      detail: stored.laterStages ? "it lacks a tool of the pipeline" : "it has no iree-run-module",
      calls: 0,
    };
  const limits = {
    seconds: stored.limits?.timeoutSeconds ?? DEFAULT_SECONDS,
    maxBytes: stored.limits?.maxMemoryBytes,
  };
  return withScope({ signal }, async (scope) => {
    const runner = new Runner({ scope, pool: new Pool(1), journal: new Journal(), cwd: folder });
    for (let repeat = 0; repeat < (stored.rate ? FLAKY_TRIES : 1); repeat++) {
      const { failures } = await runTest(runner, test, { ...limits, repeat });
      const { calls } = runner;
      const seen = failures.find((failure) => hasKeyOf(stored, failure));
      if (seen) return { fares: "fails", frames: seen.frames, calls };
      if (failures[0]) return { fares: "not comparable", detail: clip(failures[0].message, 160), calls };
    }
    return { fares: "passes", calls: runner.calls };
  });
}

async function storedTest(
  { compile, laterStages, comparedWith, run, expected = [], limits }: FailureSummary,
  folder: string,
  tool: Tool,
): Promise<TestRun | undefined> {
  const source = await fromFile(join(folder, REPRO_FILE));
  const [later, reference] = [await stagesOf(laterStages, tool), await stagesOf(comparedWith, tool)];
  if (!later || !reference) return undefined;
  const compiling: Pipeline = [stageOf(tool, parseFlags(compile)), ...later];
  const [first, ...rest] = reference;
  if (first)
    return {
      source,
      pipeline: withStage(compiling, later.length, {
        ...lastStageOf(compiling),
        comparedWith: [first, ...rest],
      }),
    };
  if (!run) return { pipeline: compiling, source };
  const runModule = await siblingOf(tool, "iree-run-module");
  if (!runModule) return undefined;
  const words = [...run, ...expected.map((value) => `--expected_output=${value}`)];
  const command = parseRunCommand(quoteWords(words), "the stored run flags", folder);
  const results = command.expected.map((tensor) => (tensor ? builtinTensor(tensor) : "tensor<f32>"));
  return {
    pipeline: [...compiling, runStageOf(runModule, command.flags)],
    source,
    // The program is not parsed, so positions stand for the ids of its results.
    call: { ...command, results, returned: [...results.keys()] },
    reference: expected.length > 0 ? storedOutputs(new Map(command.expected.entries())) : undefined,
    tolerance: limits?.tolerance,
  };
}

/** Undefined if a tool is neither beside `neighbour` nor on PATH. */
async function stagesOf(
  commands: FailureSummary["laterStages"] = [],
  neighbour: Tool,
): Promise<Stage[] | undefined> {
  const stages: Stage[] = [];
  for (const [name = "", ...words] of commands) {
    const path = (await siblingOf(neighbour, name))?.path ?? which(name);
    if (!path) return undefined;
    stages.push(stageOf(await toolAt(path), parseFlags(words), { readsStdin: true, writesStdout: true }));
  }
  return stages;
}
