import { setTimeout as sleep } from "node:timers/promises";
import { EnvironmentError, messageOf, type Notify } from "../system/errors.ts";
import { unlessAborted } from "../system/scope.ts";
import { connect, QUEUE_NAME } from "./connection.ts";
import type { TaskRunner } from "./dispatcher.ts";
import type { Task, TaskResult } from "./task.ts";

const POLL_MS = 200;
/** A task is waited for this long past its budget, to allow for its final check and for a worker that dies. */
const GRACE_SECONDS = 60;
/** A request to the server times out after this long, which is enough for the server to restart. */
const OUTAGE_SECONDS = 20;

/**
 * Runs tasks on workers. Only tasks and their results go through the queue. Models and reproducers stay in a folder
 * that all machines share.
 */
export async function throughQueue(url: string, notify: Notify, signal: AbortSignal): Promise<TaskRunner> {
  const { bullmq, redis } = await connect(url, 1000 * OUTAGE_SECONDS);
  const queue = new bullmq.Queue<Task, TaskResult>(QUEUE_NAME, { connection: redis });
  queue.on("error", () => undefined);
  if ((await queue.getWorkersCount()) === 0)
    notify("Waiting for a worker. Start one with: mlir-shrink worker --queue URL");

  async function perform(task: Task): Promise<TaskResult> {
    // The queue's job id comes from the task, so a task that a killed batch left queued is not added a second time.
    const id = `task-${task.id}`;
    const giveUp = performance.now() + 1000 * ((task.budgetSeconds ?? Infinity) + GRACE_SECONDS);
    await queue.add("task", task, { jobId: id });
    for (; performance.now() < giveUp; await sleep(POLL_MS)) {
      signal.throwIfAborted();
      const state = await queue.getJobState(id);
      if (state === "unknown") await queue.add("task", task, { jobId: id });
      const job = state === "completed" || state === "failed" ? await queue.getJob(id) : undefined;
      if (!job) continue;
      await job.remove();
      return state === "completed" ? job.returnvalue : { calls: 0, error: job.failedReason };
    }
    await queue.remove(id);
    return { calls: 0, error: "no worker finished it within the budget" };
  }

  /**
   * Awaits a request to the server. While the server is down a request waits for its timeout, but an interrupt ends the
   * wait at once.
   */
  async function ask<T>(request: Promise<T>): Promise<T> {
    await unlessAborted(Promise.allSettled([request]), signal);
    return request.catch((error: unknown) => {
      signal.throwIfAborted();
      throw new EnvironmentError(
        `Lost the queue at ${new URL(url).host}: ${messageOf(error)}. Run the same command to go on once it is back.`,
      );
    });
  }

  return {
    slots: async () => Math.max(1, await ask(queue.getWorkersCount())),
    perform: (task) => ask(perform(task)),
    close() {
      redis.disconnect();
      return queue.close();
    },
  };
}
