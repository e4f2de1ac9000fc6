import { join } from "node:path";
import { builtinTensor } from "../mlir-edit/ir/types.ts";
import { hasKeyOf } from "../oracle/failure.ts";
import { Journal } from "../oracle/journal.ts";
import { Runner } from "../oracle/runner.ts";
import { fromFile } from "../oracle/source.ts";
import { attempt, type TestRun } from "../oracle/test-run.ts";
import { FLAKY_TRIES } from "../report/draft.ts";
import type { FailureSummary } from "../report/summary.ts";
import { parseFlags } from "../system/flags.ts";
import { Pool } from "../system/pool.ts";
import { Scratch } from "../system/scratch.ts";
import { quoteWords } from "../system/shell.ts";
import { clip } from "../system/text.ts";
import { parseRunCommand } from "../toolchains/iree/run-command.ts";
import { siblingOf, type Tool } from "../toolchains/tools.ts";
import { REPRO_FILE } from "../verify/recipe.ts";

export interface Replay {
  /** Any other failure, such as a flag or an op that the release lacks, says nothing about this one. */
  readonly fares: "fails" | "passes" | "not comparable";
  readonly detail?: string;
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
  const trial = await trialOf(stored, folder, tool);
  if (!trial) return { fares: "not comparable", detail: "it has no iree-run-module", calls: 0 };
  const scratch = await Scratch.create();
  try {
    const lab = new Runner({
      pool: new Pool(2),
      scratch,
      journal: new Journal(),
      cwd: folder,
      signal,
      warn: () => undefined,
    });
    const conditions = {
      seconds: stored.limits?.timeoutSeconds ?? DEFAULT_SECONDS,
      maxBytes: stored.limits?.maxMemoryBytes,
    };
    for (let repeat = 0; repeat < (stored.rate ? FLAKY_TRIES : 1); repeat++) {
      const { failures } = await attempt(lab, trial, { ...conditions, repeat });
      if (failures.some((failure) => hasKeyOf(stored, failure))) return { fares: "fails", calls: lab.calls };
      if (failures[0])
        return { fares: "not comparable", detail: clip(failures[0].message, 160), calls: lab.calls };
    }
    return { fares: "passes", calls: lab.calls };
  } finally {
    await scratch.dispose();
  }
}

async function trialOf(
  { compile, run, expected = [], limits }: FailureSummary,
  folder: string,
  tool: Tool,
): Promise<TestRun | undefined> {
  const source = fromFile(join(folder, REPRO_FILE), "stored");
  const setup = { tool, flags: parseFlags(compile) };
  if (!run) return { setup, source };
  const runner = await siblingOf(tool, "iree-run-module");
  const command = parseRunCommand(
    quoteWords([...run, ...expected.map((value) => `--expected_output=${value}`)]),
    "the stored run flags",
    folder,
  );
  const results = command.expected.map((tensor) => (tensor ? builtinTensor(tensor) : "tensor<f32>"));
  const comparison = expected.length > 0 && { expected: command.expected, tolerance: limits?.tolerance };
  return (
    runner && {
      setup: { ...setup, runner: { tool: runner, flags: command.flags } },
      source,
      call: { ...command, results },
      ...comparison,
    }
  );
}
