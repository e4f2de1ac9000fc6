import { existsSync, readFileSync } from "node:fs";
import { mkdir, rm } from "node:fs/promises";
import { basename, join } from "node:path";
import { areUnchanged, writeAtomically } from "../system/files.ts";
import type { Task, TaskResult } from "./task.ts";

/** A task runner performs tasks, either in this process or through workers. */
export interface TaskRunner {
  /** How many tasks the runner can take at once. */
  slots(): Promise<number>;
  perform(task: Task): Promise<TaskResult>;
  close(): Promise<void>;
}

const RECOUNT_MS = 1000;

/**
 * The dispatcher hands out tasks in order and shares the time among them. It stores finished results, so that a batch
 * can resume after it was killed.
 */
export class Dispatcher {
  calls = 0;
  reductions = 0;

  constructor(private readonly taskRunner: TaskRunner) {}

  /**
   * Runs the tasks. Each gets an even share of the time until `deadline`, so time that quick tasks leave unused goes to
   * later ones.
   */
  async runAll(
    tasks: readonly Task[],
    deadline: number,
    onDone: (task: Task, result: TaskResult) => void,
  ): Promise<TaskResult[]> {
    const results: TaskResult[] = [];
    const running = new Set<Promise<unknown>>();
    try {
      for (const [i, task] of tasks.entries()) {
        let slots: number;
        while (running.size >= (slots = await this.taskRunner.slots())) {
          await Promise.race([...running, new Promise((resolve) => setTimeout(resolve, RECOUNT_MS).unref())]);
        }
        const share = ((deadline - performance.now()) / 1000) * Math.min(1, slots / (tasks.length - i));
        const run: Promise<unknown> = this.runOne(
          task,
          Math.min(share, task.job.budgetSeconds ?? Infinity),
        ).then((result) => {
          running.delete(run);
          onDone(task, (results[i] = result));
        });
        run.catch(() => undefined);
        running.add(run);
      }
      await Promise.all(running);
    } finally {
      await Promise.allSettled(running);
    }
    return results;
  }

  private async runOne(task: Task, seconds: number): Promise<TaskResult> {
    const file = join(task.folder, `${task.id}.json`);
    const stored = existsSync(file) ? (JSON.parse(readFileSync(file, "utf8")) as TaskResult) : undefined;
    if (stored && (task.failures ? stored.reproducers : areUnchanged(stored.stamps ?? {}))) return stored;
    // A file that the tools read has changed since the job was tried, so the job's cached test outcomes and reproducers
    // are stale and are deleted.
    if (stored && !task.failures) await rm(task.folder, { recursive: true });
    if (seconds <= 0) return { calls: 0, error: "the budget ran out" };
    const result = await this.taskRunner.perform({
      ...task,
      budgetSeconds: Number.isFinite(seconds) ? seconds : undefined,
    });
    this.calls += result.calls;
    this.reductions += task.failures?.length ?? 0;
    if (result.error === undefined && result.reproducers?.complete !== false) {
      await mkdir(task.folder, { recursive: true });
      await writeAtomically(file, JSON.stringify(result));
    } else if (task.failures) {
      // The reduction did not finish, and the failure may have been a one-off. The stored record that the job fails is
      // removed, so that the next run tries the job again.
      await rm(join(task.folder, `${basename(task.folder)}.json`), { force: true });
    }
    return result;
  }
}
