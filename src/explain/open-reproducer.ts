import { join } from "node:path";
import pLimit from "p-limit";
import { isParsed } from "../input/load.ts";
import type { Module } from "../mlir-edit/module.ts";
import type { ShrinkOptions } from "../options.ts";
import { check, triesFor, type Checked } from "../oracle/check.ts";
import { pipelineOf, testOf, type OracleConfig } from "../oracle/config.ts";
import { Journal } from "../oracle/journal.ts";
import { Runner, type RunOptions } from "../oracle/runner.ts";
import { genericConfig, textConfig, type ReductionConfig, type Settings } from "../reduce/config.ts";
import type { Case } from "../reduce/search/case.ts";
import { matchOf, type StoredReproducer } from "../result/load.ts";
import { reopen, storedPipeline } from "../result/reopen.ts";
import { compilerFingerprint } from "../session/fingerprint.ts";
import { STATE_FOLDER } from "../session/folder.ts";
import type { Session } from "../session/session.ts";
import { beforeDeadline } from "../system/scope.ts";
import { FrameworkFinder } from "../toolchains/frameworks/finder.ts";
import { optionsOf, type OptionHelp } from "../toolchains/help.ts";
import { versionOf, type Tool, type ToolLookup } from "../toolchains/tools.ts";
import { referenceOf, toolFor, toolsFor } from "./stored-tools.ts";

/** A reproducer from a result folder, which has been parsed and seen to fail again. */
export interface OpenReproducer extends StoredReproducer {
  readonly settings: Settings;
  readonly lookup: ToolLookup;
  /** The session's runner works in the reproducer's folder. */
  readonly session: Session;
  /** The configuration of a reduction that starts from the reproducer. */
  readonly config: Omit<ReductionConfig<Module>, "schedule">;
  /** The options that the tool's `--help` lists. */
  readonly options: readonly OptionHelp[];
}

/** All that is needed to test the variants of a reproducer, whether or not it has been stored. */
export interface Testable extends Pick<OpenReproducer, "session"> {
  readonly config: OracleConfig;
  readonly summary: { readonly rate?: object };
}

/**
 * Opens a reproducer, or returns the reason if it cannot be tried or does not show its stored failure. `tools` are the
 * tools that the failure was found with, where they are known.
 */
export async function openReproducer(
  stored: StoredReproducer,
  root: Session,
  { iree, python }: Pick<ShrinkOptions, "iree" | "python">,
  tools: readonly Tool[],
): Promise<OpenReproducer | string> {
  const { summary, folder } = stored;
  const { scope, notify } = root;
  const lookup = { cwd: folder, iree, notify, scope };
  const compiler = await toolFor(summary.tool, summary.compiler, tools, lookup);
  const found = compiler
    ? await storedPipeline(stored, toolsFor(compiler, tools, lookup))
    : { missing: summary.tool };
  if ("missing" in found) return `${found.missing} is not on PATH. Add its folder to PATH`;

  const [{ tool }] = found.pipeline;
  // Each build gets a separate journal, because the tools may have changed since the reduction.
  const build = compilerFingerprint(
    await versionOf(tool, lookup),
    found.pipeline.map((stage) => stage.tool),
  );
  const journal = new Journal(join(root.folder, STATE_FOLDER, `explain-${build.slice(0, 16)}.jsonl`));
  const runner = new Runner({
    scope,
    pool: root.runner.config.pool,
    journal,
    cwd: folder,
    match: matchOf(summary),
  });
  const session = { ...root, emit: (): void => undefined, runner };

  const limits = { seconds: summary.limits?.timeoutSeconds, maxBytes: summary.limits?.maxMemoryBytes };
  const settings = {
    limits,
    passes: {},
    frameworks: new FrameworkFinder({ ...lookup, python, compiler: tool }),
  };
  const reference = await referenceOf(stored, found.pipeline, settings.frameworks, tools, lookup);
  const start = await reopen(stored, { ...found, lookup, limits, reference }, session);
  if (!start) return `it does not fail here as it did with ${summary.tool} ${summary.compiler}`;
  const { input, finding } = start;
  const config = isParsed(input)
    ? await genericConfig(settings, session, finding, input)
    : await textConfig(settings, session, finding, input);
  return { ...stored, settings, lookup, session, config, options: await optionsOf(tool, lookup) };
}

/** Checks a variant of the reproducer for the reproducer's failure. `pipeline` replaces the reproducer's commands. */
export function checkVariant(
  { summary, config, session }: Testable,
  testCase: Case<Module>,
  pipeline = pipelineOf(config.pipeline, testCase),
  { mayRecall }: Pick<RunOptions, "mayRecall"> = {},
): Promise<Checked> {
  const options = { ...config.options, mayRecall, tries: triesFor(summary), atLeast: "other-stack" } as const;
  return check(session.runner, { ...testOf(config, testCase), pipeline }, config.wanted, options);
}

export const verdictOn = async (...args: Parameters<typeof checkVariant>): Promise<Checked["verdict"]> =>
  (await checkVariant(...args)).verdict;

/**
 * Works on the items in order, as many at once as there are jobs. Only the user's budget can leave an item out, so the
 * result does not depend on how fast the machine is.
 */
export async function mapInTurn<T, R>(
  { session: { scope, runner } }: Testable,
  items: readonly T[],
  work: (item: T) => Promise<R | undefined>,
): Promise<R[]> {
  const results = await pLimit(runner.config.pool.jobs).map(items, (item) =>
    beforeDeadline(scope, () => work(item)),
  );
  return results.filter((result) => result !== undefined);
}
