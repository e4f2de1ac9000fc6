import { basename, dirname, join } from "node:path";
import { inputFile } from "../input/file.ts";
import { load } from "../input/load.ts";
import { planRun } from "../input/run.ts";
import { builtinTensor } from "../mlir-edit/ir/types.ts";
import { check, triesFor } from "../oracle/check.ts";
import { Journal } from "../oracle/journal.ts";
import { storedOutputs } from "../oracle/references/stored-outputs.ts";
import { Runner } from "../oracle/runner.ts";
import { fromFile } from "../oracle/source.ts";
import type { Test } from "../oracle/test.ts";
import { ratioOf } from "../oracle/timing/rounds.ts";
import { matchOf, missingVariable, type StoredReproducer } from "../result/load.ts";
import { errorPhraseOf } from "../result/render/bisect.ts";
import { storedPipeline, toolsBeside, type StoredPipeline } from "../result/reopen.ts";
import type { FailureSummary, ReleaseFindings } from "../result/summary.ts";
import type { Notify } from "../system/errors.ts";
import { withoutLocalPaths } from "../system/local-paths.ts";
import { Pool } from "../system/pool.ts";
import type { Scope } from "../system/scope.ts";
import { clip, rough } from "../system/text.ts";
import { FrameworkFinder } from "../toolchains/frameworks/finder.ts";
import type { Tool, ToolLookup } from "../toolchains/tools.ts";
import { REPRO_FILE } from "../verify/recipe.ts";
import { referenceOf } from "./stored-tools.ts";

export interface Replay {
  /**
   * Any outcome other than a pass or the stored failure is "not comparable", such as an error about a flag that the
   * release lacks. The name of this field is part of `releases --json`.
   */
  readonly fares: ReleaseFindings["tried"][number]["fares"];
  readonly detail?: string;
  /** For a crash, this is its stack with the build that was tried. */
  readonly frames?: readonly string[];
  readonly calls: number;
}

const DEFAULT_SECONDS = 300;

/** Tries a stored reproducer with another build of the tools. */
export async function replay(
  stored: StoredReproducer,
  tool: Tool,
  scope: Scope,
  notify: Notify = () => undefined,
): Promise<Replay> {
  const { summary, folder, commands } = stored;
  const missing = missingVariable(commands);
  if (missing) return { fares: "not comparable", detail: missing, calls: 0 };
  const found = await storedPipeline(stored, (program) =>
    program === commands.compiling[0].program ? Promise.resolve(tool) : toolsBeside(tool)(program),
  );
  if ("missing" in found)
    return { fares: "not comparable", detail: `it has no ${basename(found.missing)}`, calls: 0 };

  const runner = new Runner({
    scope,
    pool: new Pool(1),
    journal: new Journal(),
    cwd: folder,
    match: matchOf(summary),
  });
  const test = summary.slowdown
    ? await timedTest(stored, found, runner, { scope, notify, cwd: folder })
    : await unparsedTest(stored, found);
  if (!test)
    return {
      fares: "not comparable",
      detail: "it cannot read the reproducer, or the reference is missing",
      calls: 0,
    };
  const { verdict, seen, reason, outcome } = await check(runner, test, summary, {
    seconds: summary.limits?.timeoutSeconds ?? scope.limits.seconds ?? DEFAULT_SECONDS,
    maxBytes: summary.limits?.maxMemoryBytes,
    signal: scope.deadline,
    tries: triesFor(summary),
    atLeast: "same-key",
  });
  if (verdict === "passes" && printsError(summary, outcome.output))
    return { fares: "not comparable", detail: "it exits 0, but still prints the error", calls: runner.calls };
  const fares = verdict === "same" ? "fails" : verdict === "passes" ? "passes" : "not comparable";
  const said =
    reason ?? (outcome.timing && `${rough(ratioOf(outcome.timing))} times as long as the reference`);
  const detail = said && clip(withoutLocalPaths(said, [scope.scratch.root, folder, dirname(tool.path)]), 160);
  return { fares, detail, frames: seen?.frames, calls: runner.calls };
}

function printsError(failure: FailureSummary, output: string): boolean {
  const phrase = errorPhraseOf(failure);
  return !!phrase && output.split("\n").some((line) => line.includes("error:") && line.includes(phrase));
}

/** A slowdown has no stored answer to compare with, so its reference is run again, on the parsed program. */
async function timedTest(
  stored: StoredReproducer,
  { pipeline, run: command }: StoredPipeline,
  runner: Runner,
  lookup: ToolLookup,
): Promise<Test | undefined> {
  const [compiler] = pipeline;
  const input = await inputFile(REPRO_FILE, join(stored.folder, REPRO_FILE));
  const { program } = await load({ input, compiler, lookup }, runner, lookup.scope.deadline);
  const frameworks = new FrameworkFinder({ ...lookup, compiler: compiler.tool });
  const reference = await referenceOf(stored, pipeline, frameworks, [], lookup);
  if (!program || !command || !reference) return undefined;
  const tolerance = stored.summary.limits?.tolerance ?? {};
  return {
    pipeline,
    source: input.source,
    ...planRun({ command, tolerance }, program, compiler.flags, reference).plan,
  };
}

/** Makes the test without parsing the program, because another build may be unable to print its generic form. */
async function unparsedTest(
  { summary, folder }: StoredReproducer,
  { pipeline, run }: StoredPipeline,
): Promise<Test> {
  const source = await fromFile(join(folder, REPRO_FILE));
  if (!run) return { pipeline, source };
  const results = run.expected.map((tensor) => (tensor ? builtinTensor(tensor) : "tensor<f32>"));
  return {
    pipeline,
    source,
    // Expected outputs are normally matched to results by the id of the SSA value that the function returns. This
    // program is not parsed and so has no such ids, and each result's position serves as its id.
    call: { ...run, results, returned: [...results.keys()] },
    reference:
      results.length > 0
        ? storedOutputs(new Map(run.expected.entries()), new Map(summary.thresholds?.entries()))
        : undefined,
    tolerance: summary.limits?.tolerance,
  };
}
