import { join, resolve } from "node:path";
import type { ShrinkEvent } from "../events.ts";
import { explainStored } from "../explain/explain.ts";
import type { Compile } from "../input/script/compile.ts";
import { requireTrust, type Consent } from "../input/trust.ts";
import { JOB_OPTIONS, type ShrinkOptions } from "../options.ts";
import { storedFailuresAt } from "../result/load.ts";
import { keepEditedFiles } from "../session/edits.ts";
import { lockResultFolder, STATE_FOLDER } from "../session/folder.ts";
import { UsageError, type Notify } from "../system/errors.ts";
import { which } from "../system/files.ts";
import { availableCores, Pool } from "../system/pool.ts";
import { withScope, type Scope } from "../system/scope.ts";
import { commandsIn, parseCommandLine } from "../toolchains/command-line.ts";
import type { ToolLookup } from "../toolchains/tools.ts";
import { trustBaseline } from "./baseline-replay.ts";
import { readBatch } from "./baseline.ts";
import { runBatch } from "./batch-run.ts";
import { compilerFinder } from "./compilers.ts";
import { discover, numbered } from "./discover.ts";
import { Dispatcher, type TaskRunner } from "./dispatcher.ts";
import type { BatchJob, Defaults } from "./job.ts";
import { publish } from "./publish.ts";
import type { BatchSummary } from "../result/batch-summary.ts";
import { perform } from "./task.ts";

export interface BatchOptions extends ShrinkOptions {
  /** The files, folders, globs and manifests in which to find the jobs. */
  readonly sources: readonly string[];
  readonly jobBudgetSeconds?: number;
  readonly baseline?: string;
  /** The shard of the batch to run. `index` counts from 1. */
  readonly shard?: { readonly index: number; readonly count: number };
  readonly queue?: string;
  readonly notify: Notify;
  readonly signal: AbortSignal;
}

export interface BatchResult {
  readonly folder: string;
  readonly summary: BatchSummary;
}

export function batch(options: BatchOptions): Promise<BatchResult> {
  return withScope(options, async (scope) => {
    const defaults = defaultsOf(options);
    if (defaults.command) await compilerFinder({ scope, notify: options.notify })(defaults);
    return batchOf(await discover(options.sources, defaults), options, scope);
  });
}

/** Runs the compiles of one script as the jobs of a batch. */
export function batchOfCompiles(
  compiles: readonly Compile[],
  options: Omit<BatchOptions, "sources">,
  scope: Scope,
): Promise<BatchResult> {
  const defaults = defaultsOf({ ...options, command: undefined });
  return batchOf(numbered(compiles.map((compile) => ({ ...defaults, ...compile }))), options, scope);
}

/** Runs a batch. `everyJob` has the jobs of all shards, and only those of the chosen shard are run. */
async function batchOf(
  everyJob: readonly BatchJob[],
  options: Omit<BatchOptions, "sources">,
  scope: Scope,
): Promise<BatchResult> {
  const { queue, shard, trust, budgetSeconds = Infinity, notify, signal } = options;
  const jobs = everyJob.filter((_, i) => !shard || i % shard.count === shard.index - 1);
  const lookup = { scope, notify, cwd: process.cwd(), iree: options.iree };
  for (const job of jobs) await trustLoggedCommand(job, options, lookup);
  const stored = options.baseline === undefined ? undefined : (await readBatch(options.baseline)).bugs;
  const baseline = stored && (await trustBaseline(stored, everyJob, options, lookup));

  const folder = await openBatchFolder(options.output ?? "batch.shrink", scope, notify);
  const taskRunner =
    queue === undefined
      ? inThisProcess(options, scope)
      : await (await import("./queue.ts")).throughQueue(queue, notify, signal);
  const findCompiler = compilerFinder(lookup);
  const { summary, bugs, patchFolders } = await runBatch({
    jobs,
    baseline,
    trust,
    lookup,
    budgetSeconds: budgetSeconds - scope.seconds(),
    workFolder: join(folder, STATE_FOLDER, "jobs"),
    dispatcher: new Dispatcher(taskRunner),
    findCompiler,
  }).finally(() => taskRunner.close());
  const published = await publish(folder, summary, bugs, patchFolders);
  if (!options.explain || published.failures.length === 0) return { folder, summary: published };

  const onEvent = (event: ShrinkEvent): void =>
    void ("message" in event && event.type !== "detail" && notify(event.message));
  const { failures } = await storedFailuresAt(folder);
  const compilers = await Promise.allSettled(jobs.map(findCompiler));
  const tools = [
    ...new Set(compilers.flatMap((each) => (each.status === "fulfilled" ? each.value.tool : []))),
  ];
  const explained = await explainStored(folder, failures, { ...options, onEvent, tools }, scope);
  return { folder, summary: { ...published, failures: explained.failures as BatchSummary["failures"] } };
}

/**
 * Locks a batch's result folder. Unlike the folder of a single reduction, this folder can be reused with other inputs
 * and tools, because each task keeps its results under a hash of its own input and compiler.
 */
export async function openBatchFolder(path: string, scope: Scope, notify: Notify): Promise<string> {
  const folder = resolve(path);
  await lockResultFolder(folder, { "kind of run": "batch" }, scope);
  await keepEditedFiles(folder, notify);
  return folder;
}

/**
 * A suite's folder may have been downloaded, so a command from its logs needs the same consent as any other command
 * that comes from a file.
 */
async function trustLoggedCommand(job: BatchJob, consent: Consent, lookup: ToolLookup): Promise<void> {
  if (!job.isCommandFromLog || !job.command) return;
  const commands = parseCommandLine(job.command, job.cwd).flatMap(commandsIn);
  await requireTrust(
    { source: `The logged command of ${job.name}`, program: job.input, commands },
    consent,
    lookup,
  );
}

function defaultsOf(options: Omit<BatchOptions, "sources">): Defaults {
  const { command, match, jobBudgetSeconds } = options;
  if (command && !command.some((word) => word.includes("{}")))
    throw new UsageError(
      "The command has no {}. Put that where each model goes, as in: iree-compile {} FLAGS",
    );
  // The jobs of a manifest run in its folder, so a relative path to the program is made absolute.
  const absolute = command?.map((word, i) => (i === 0 && word.includes("/") ? (which(word) ?? word) : word));
  const names = Object.keys(JOB_OPTIONS) as (keyof typeof JOB_OPTIONS)[];
  const given = Object.fromEntries(names.map((name) => [name, options[name]]));
  return {
    cwd: process.cwd(),
    ...given,
    command: absolute,
    match: match?.source,
    budgetSeconds: jobBudgetSeconds,
  };
}

/** Runs tasks in this process. The tasks share one pool, so that together they stay within the cores and the memory. */
function inThisProcess(
  { jobs = availableCores(), signal, confirm }: Pick<BatchOptions, "jobs" | "signal" | "confirm">,
  batch: Scope,
): TaskRunner {
  const pool = new Pool(jobs);
  return {
    slots: () => Promise.resolve(jobs),
    perform: (task) => perform(task, { pool, signal, confirm, batch }),
    close: () => Promise.resolve(),
  };
}
