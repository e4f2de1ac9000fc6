import { join } from "node:path";
import pLimit from "p-limit";
import { prepare, type Job } from "../input/job.ts";
import { isParsed } from "../input/load.ts";
import type { Module } from "../mlir-edit/module.ts";
import { observe } from "../find/observe.ts";
import type { ShrinkOptions } from "../options.ts";
import { check, triesFor, type Checked } from "../oracle/check.ts";
import { pipelineOf, testOf } from "../oracle/config.ts";
import { isSameFailure } from "../oracle/failure.ts";
import { Journal } from "../oracle/journal.ts";
import { Runner } from "../oracle/runner.ts";
import { genericConfig, textConfig, type ReductionConfig } from "../reduce/config.ts";
import type { Case } from "../reduce/search/case.ts";
import type { StoredCommands } from "../result/load.ts";
import type { FailureSummary } from "../result/summary.ts";
import { fingerprintOf } from "../session/fingerprint.ts";
import { STATE_FOLDER } from "../session/folder.ts";
import type { Session } from "../session/session.ts";
import { NothingFailsError } from "../system/errors.ts";
import { which } from "../system/files.ts";
import { flag } from "../system/flags.ts";
import type { Pool } from "../system/pool.ts";
import { beforeDeadline } from "../system/scope.ts";
import { quoteWords } from "../system/shell.ts";
import { lineOf, type Command } from "../toolchains/command.ts";
import { optionsOf, type OptionHelp } from "../toolchains/help.ts";
import {
  findTool,
  isIreeTool,
  isRelease,
  releaseIn,
  toolAt,
  versionOf,
  type Tool,
  type ToolLookup,
} from "../toolchains/tools.ts";
import { REPRO_FILE } from "../verify/recipe.ts";

/** A reproducer from a result folder, loaded and seen to fail again. */
export interface OpenReproducer {
  readonly summary: FailureSummary;
  readonly folder: string;
  readonly job: Job;
  /** Its runner works in `folder`. */
  readonly session: Session;
  /** Starts from the reproducer. */
  readonly config: Omit<ReductionConfig<Module>, "schedule">;
  /** What the tool's `--help` lists. */
  readonly options: readonly OptionHelp[];
}

/** Undefined if it does not fail as it did. `tools` are those that it was found with, where they are known. */
export async function openReproducer(
  summary: FailureSummary,
  commands: StoredCommands,
  root: Omit<Session, "runner"> & { readonly pool: Pool },
  given: Pick<ShrinkOptions, "iree" | "python">,
  tools: readonly Tool[],
): Promise<OpenReproducer | undefined> {
  const { scope, pool, notify } = root;
  const folder = join(root.folder, summary.dir);
  const lookup = { cwd: folder, iree: given.iree, notify, scope };
  const job = await prepare(
    { ...(await optionsFor(summary, commands, tools, lookup)), python: given.python },
    scope,
  );
  // A journal of its own, since the tools may have changed since the reduction.
  const { compiler } = fingerprintOf(job);
  const journal = new Journal(join(root.folder, STATE_FOLDER, `explain-${compiler?.slice(0, 16)}.jsonl`));
  const session = {
    ...root,
    emit: (): void => undefined,
    runner: new Runner({ scope, pool, journal, cwd: folder }),
  };
  const observation = await observe(job, session).catch((error: unknown) => {
    if (!(error instanceof NothingFailsError)) throw error;
  });
  const finding = observation?.failures.find(({ failure }) => isSameFailure(summary, failure, "same-key"));
  if (!observation || !finding) return undefined;
  const { input } = observation;
  const config = isParsed(input)
    ? await genericConfig(job, session, finding, input)
    : await textConfig(job, session, finding, input);
  const options = await optionsOf(job.compiler.tool, job.lookup);
  return {
    summary,
    folder,
    job,
    session,
    config,
    options,
  };
}

/** The options with which a user would reduce the reproducer itself. */
async function optionsFor(
  summary: FailureSummary,
  { compiling: [first, ...later], comparedWith, run }: StoredCommands,
  tools: readonly Tool[],
  lookup: ToolLookup,
): Promise<ShrinkOptions> {
  const { reference, expected = [], limits } = summary;
  const tool = await toolFor(summary.tool, summary.compiler, tools, lookup);
  const other =
    reference &&
    !reference.framework &&
    (await toolFor("iree-compile", reference.compiler, tools, { ...lookup, iree: undefined }));
  const located = (command: Command): Command => ({
    ...command,
    program: tools.find(({ name }) => name === command.program)?.path ?? command.program,
  });
  const piped = (commands: readonly Command[]): string => commands.map(lineOf).join(" | ");
  const compiler = { ...first, program: tool.path, env: { ...tool.env, ...first.env } };
  const storedOutputs = reference ? [] : expected.map((value) => flag("expected_output", value));
  return {
    cwd: lookup.cwd,
    command: [piped([compiler, ...later.map(located)])],
    run: run && lineOf({ ...run, flags: [...run.flags, ...storedOutputs] }),
    against: other
      ? quoteWords([
          reference.compiler === summary.compiler ? tool.path : other.path,
          REPRO_FILE,
          ...reference.compile,
        ])
      : piped(comparedWith.map(located)) || reference?.framework,
    againstRun: other ? quoteWords(["iree-run-module", ...reference.run]) : undefined,
    rtol: limits?.tolerance?.rtol,
    atol: limits?.tolerance?.atol,
    timeoutSeconds: limits?.timeoutSeconds,
    maxMemoryBytes: limits?.maxMemoryBytes,
  };
}

/** The one in `--iree`, or else a known one or the one on PATH if it is of that release, or else that release's. */
async function toolFor(
  name: string,
  release: string,
  known: readonly Tool[],
  lookup: ToolLookup,
): Promise<Tool> {
  if (lookup.iree !== undefined && isIreeTool(name)) return findTool(name, lookup);
  const path = which(name);
  const canInstall = isIreeTool(name) && isRelease(release);
  for (const tool of [...known.filter((each) => each.name === name), ...(path ? [await toolAt(path)] : [])])
    if (!canInstall || releaseIn(await versionOf(tool, lookup)) === release) return tool;
  return findTool(name, { ...lookup, iree: canInstall ? release : undefined });
}

/** Checks a variant of the reproducer for the reproducer's failure. `pipeline` replaces the reproducer's commands. */
export async function verdictOn(
  { summary, config, session }: OpenReproducer,
  testCase: Case<Module>,
  pipeline = pipelineOf(config.pipeline, testCase),
): Promise<Checked["verdict"]> {
  const options = { ...config.options, tries: triesFor(summary), atLeast: "other-stack" } as const;
  return (await check(session.runner, { ...testOf(config, testCase), pipeline }, config.wanted, options))
    .verdict;
}

/** Runs as many tasks at once as there are jobs, in order. Those that are not started within `seconds` are left out. */
export async function within<T, R>(
  { session }: OpenReproducer,
  seconds: number | ((position: number) => number),
  items: readonly T[],
  work: (item: T) => Promise<R>,
): Promise<R[]> {
  const { scope, runner } = session;
  const start = scope.seconds();
  const hasTime = (position: number): boolean =>
    scope.seconds() - start < (typeof seconds === "number" ? seconds : seconds(position));
  const results = await pLimit(runner.config.pool.jobs).map(items, (item, position) =>
    hasTime(position) ? beforeDeadline(scope, () => work(item)) : undefined,
  );
  return results.filter((result) => result !== undefined);
}
