import { join, resolve } from "node:path";
import type { ShrinkEvent } from "../events.ts";
import { explainFolder } from "../explain/explain.ts";
import { JOB_OPTIONS, type ShrinkOptions } from "../options.ts";
import { keepEditedFiles } from "../session/edits.ts";
import { lockResultFolder, STATE_FOLDER } from "../session/folder.ts";
import { UsageError, type Notify } from "../system/errors.ts";
import { which } from "../system/files.ts";
import { availableCores, Pool } from "../system/pool.ts";
import { withScope } from "../system/scope.ts";
import { readBatch } from "./baseline.ts";
import { runBatch } from "./batch-run.ts";
import { compilerFinder } from "./compilers.ts";
import { discover } from "./discover.ts";
import { Dispatcher, type Executor } from "./dispatcher.ts";
import type { BatchJob, Defaults } from "./job.ts";
import { publish } from "./publish.ts";
import type { BatchSummary } from "./summary.ts";
import { perform } from "./task.ts";

export interface BatchOptions extends ShrinkOptions {
  /** Files, folders, globs and manifests. */
  readonly sources: readonly string[];
  readonly jobBudgetSeconds?: number;
  readonly baseline?: string;
  /** From 1. */
  readonly shard?: { readonly index: number; readonly count: number };
  readonly queue?: string;
  readonly notify: Notify;
  readonly signal: AbortSignal;
}

export interface BatchResult {
  readonly folder: string;
  readonly summary: BatchSummary;
}

export async function batch(options: BatchOptions): Promise<BatchResult> {
  const { sources, shard, notify, signal } = options;
  const defaults = defaultsOf(options);
  if (defaults.command) await compilerFinder(notify, signal)(defaults);
  const jobs = (await discover(sources, defaults)).filter(
    (_, i) => !shard || i % shard.count === shard.index - 1,
  );
  return batchOf(() => Promise.resolve(jobs), options);
}

/** `jobsIn` is called with the result folder once that is locked. */
export async function batchOf(
  jobsIn: (folder: string) => Promise<BatchJob[]>,
  options: Omit<BatchOptions, "sources">,
): Promise<BatchResult> {
  const { queue, budgetSeconds, notify, signal } = options;
  const findCompiler = compilerFinder(notify, signal);
  const baseline = options.baseline === undefined ? undefined : (await readBatch(options.baseline)).bugs;

  const result = await inBatchFolder(options.output ?? "batch.shrink", notify, async (folder) => {
    const jobs = await jobsIn(folder);
    const executor =
      queue === undefined
        ? inThisProcess(options)
        : await (await import("./queue.ts")).throughQueue(queue, notify, signal);
    const [dispatcher, workFolder] = [new Dispatcher(executor), join(folder, STATE_FOLDER, "jobs")];
    const config = { jobs, baseline, workFolder, budgetSeconds, dispatcher, findCompiler, notify, signal };
    const { summary, bugs } = await runBatch(config).finally(() => executor.close());
    return publish(folder, summary, bugs);
  });
  if (!options.explain || result.summary.failures.length === 0) return result;
  const { iree, python, jobs } = options;
  const onEvent = (event: ShrinkEvent): void =>
    void ("message" in event && event.type !== "detail" && notify(event.message));
  const { summary } = await explainFolder(result.folder, {
    iree,
    python,
    jobs,
    budgetSeconds,
    signal,
    onEvent,
  });
  return {
    ...result,
    summary: { ...result.summary, failures: summary.failures as BatchSummary["failures"] },
  };
}

/** The folder's fingerprint is constant, because each task has an id of its own. So one folder serves many batches. */
export function inBatchFolder(
  path: string,
  notify: Notify,
  work: (folder: string) => Promise<BatchSummary>,
): Promise<BatchResult> {
  const folder = resolve(path);
  return withScope({}, async (scope) => {
    await lockResultFolder(folder, { "kind of run": "batch" }, scope);
    await keepEditedFiles(folder, notify);
    return { folder, summary: await work(folder) };
  });
}

export function defaultsOf(options: Omit<BatchOptions, "sources">): Defaults {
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

/** The tasks share one pool, so that together they stay within the cores and the memory. */
function inThisProcess({ jobs = availableCores(), signal }: Pick<BatchOptions, "jobs" | "signal">): Executor {
  const pool = new Pool(jobs);
  return {
    slots: () => Promise.resolve(jobs),
    perform: (task) => perform(task, { pool, signal }),
    close: () => Promise.resolve(),
  };
}
