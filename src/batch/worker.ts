import { once } from "node:events";
import { existsSync } from "node:fs";
import { readFile, writeFile } from "node:fs/promises";
import { basename, join, resolve } from "node:path";
import { fileURLToPath } from "node:url";
import { messageOf, type Notify } from "../system/errors.ts";
import { isDirectory } from "../system/files.ts";
import { runProcess } from "../system/process.ts";
import { withScope } from "../system/scope.ts";
import { releaseIn } from "../toolchains/tools.ts";
import { compilerFinder, type CompilerFinder } from "./compilers.ts";
import { connect, QUEUE_NAME } from "./connection.ts";
import type { Task, TaskResources, TaskResult } from "./task.ts";

export interface WorkerOptions {
  readonly queue: string;
  readonly iree?: string;
  readonly jobs?: number;
  /** A task goes to another worker if this worker has not renewed its lease for this many seconds. */
  readonly leaseSeconds: number;
  readonly notify: Notify;
  readonly signal: AbortSignal;
}

/** How many workers may die on one task, or refuse it, before it counts as failed. */
const MAX_HANDOVERS = 5;
/** This relative path is correct both from `dist/batch` and from `dist/bundle`. */
const TASK_PROCESS = fileURLToPath(new URL("../batch/task-process.js", import.meta.url));

/** Takes tasks one at a time until `signal` aborts. */
export const work = (options: WorkerOptions): Promise<void> =>
  withScope(options, (scope) => takeTasks(options, compilerFinder({ scope, notify: options.notify })));

async function takeTasks(options: WorkerOptions, findCompiler: CompilerFinder): Promise<void> {
  const { notify, signal, leaseSeconds } = options;
  const { bullmq, redis } = await connect(options.queue);
  const lease = Math.round(1000 * leaseSeconds);

  const worker = new bullmq.Worker<Task, TaskResult>(
    QUEUE_NAME,
    async (job, token, cancelled) => {
      const task = onOwnToolchain(job.data, options);
      const refusal = await refusalOf(task, findCompiler);
      if (refusal !== undefined) {
        notify(`${task.job.name}: refused: ${refusal}`);
        if (job.attemptsStarted >= MAX_HANDOVERS)
          throw new bullmq.UnrecoverableError(`the workers refuse it: ${refusal}`);
        await job.moveToDelayed(Date.now() + lease / 10, token);
        throw new bullmq.DelayedError();
      }
      notify(`${task.job.name}: ${task.failures ? "reducing" : "trying"}`);
      return inChildProcess(task, { jobs: options.jobs, attempt: job.attemptsStarted }, cancelled);
    },
    { connection: redis, lockDuration: lease, stalledInterval: lease, maxStalledCount: MAX_HANDOVERS },
  );
  worker.on("error", (error) => notify(`warning: ${messageOf(error)}`));
  worker.on("lockRenewalFailed", (ids) => ids.forEach((id) => worker.cancelJob(id)));
  notify("Waiting for tasks");

  if (!signal.aborted) await once(signal, "abort");
  // The current task is not marked as failed. Its lease runs out, and another worker takes it.
  await worker.close(true);
  redis.disconnect();
  worker.cancelAllJobs();
  signal.throwIfAborted();
}

function onOwnToolchain(task: Task, { iree }: WorkerOptions): Task {
  const { job } = task;
  const byName = (word: string): string =>
    /\/iree-[\w-]+$/.test(word) && (iree !== undefined || !existsSync(word)) ? basename(word) : word;
  return {
    ...task,
    job: {
      ...job,
      iree: iree !== undefined && isDirectory(iree) ? resolve(iree) : iree,
      command: job.command?.map((word, i) => (i === 0 ? byName(word) : word)),
      run: job.run?.replace(/^\S+/, byName),
    },
  };
}

async function refusalOf(
  { job, version: wanted }: Task,
  findCompiler: CompilerFinder,
): Promise<string | undefined> {
  if (job.fault !== undefined) return undefined;
  if (!existsSync(job.cwd)) return `${job.cwd} is not on this machine, and must be in a shared folder`;
  try {
    const { version } = await findCompiler(job);
    return version === wanted
      ? undefined
      : `it wants another version of the compiler (${releaseIn(wanted)}) than the worker's (${releaseIn(version)})`;
  } catch (error) {
    return messageOf(error);
  }
}

/**
 * Performs a task in a child process. Parsing a large model blocks the event loop, and the worker's own loop must stay
 * free to renew the lease.
 */
function inChildProcess(task: Task, resources: TaskResources, signal?: AbortSignal): Promise<TaskResult> {
  return withScope({}, async ({ scratch }) => {
    const file = join(scratch.root, "task.json");
    await writeFile(file, JSON.stringify({ task, resources }));
    const ending = await runProcess(process.execPath, [TASK_PROCESS, file], { signal });
    return ending.exitCode === 0
      ? (JSON.parse(await readFile(file, "utf8")) as TaskResult)
      : { calls: 0, error: `its process died: ${ending.signal ?? ending.output.slice(-400)}` };
  });
}
