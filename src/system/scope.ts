import { once, setMaxListeners } from "node:events";
import { EnvironmentError, explainFileFault } from "./errors.ts";
import { Mirror } from "./mirror.ts";
import { Scratch } from "./scratch.ts";

export interface ScopeOptions {
  readonly signal?: AbortSignal;
  readonly budgetSeconds?: number;
  readonly timeoutSeconds?: number;
  readonly maxMemoryBytes?: number;
  readonly batch?: Scope;
}

/** Owns the concurrent work and the temporary files of one run, so that none of them outlives it. */
export interface Scope {
  /** This signal aborts when the user interrupts the run, and when the scope ends. */
  readonly signal: AbortSignal;
  /**
   * This signal aborts when the run is interrupted or ends, and also when the time budget runs out. The final check of
   * the reproducer uses `signal` instead, so that it still runs after the budget is spent.
   */
  readonly deadline: AbortSignal;
  /** The values of `--timeout` and `--max-memory`, which apply to every process that the run starts. */
  readonly limits: { readonly seconds?: number; readonly maxBytes?: number };
  readonly scratch: Scratch;
  /** The copy of the user's files in which their tools run. */
  readonly mirror: Mirror;
  /** The scope of the batch that this run is a job of, which can keep resources from one job to the next. */
  readonly batch?: Scope;
  /** Returns the time since the scope began. */
  seconds(): number;
  /** Makes the scope wait for `work` before it ends. Returns `work`. */
  track<T>(work: Promise<T>): Promise<T>;
  /**
   * Registers a function to run when the scope ends, after all tracked work has settled. The function receives the
   * error that ended the scope, if any.
   */
  defer(cleanUp: (error: unknown) => Promise<void> | void): void;
}

const OUT_OF_BUDGET =
  "The budget ran out before the input had failed once. Raise --budget, or give --timeout if it hangs.";
const LONGEST_TIMER_MS = 2 ** 31 - 1;

export async function withScope<T>(
  { signal: interrupt, budgetSeconds = Infinity, timeoutSeconds, maxMemoryBytes, batch }: ScopeOptions,
  work: (scope: Scope) => Promise<T>,
): Promise<T> {
  const started = performance.now();
  const [end, budget] = [new AbortController(), new AbortController()];
  const signal = AbortSignal.any([end.signal, ...(interrupt ? [interrupt] : [])]);
  const deadline = AbortSignal.any([signal, budget.signal]);
  setMaxListeners(0, signal, deadline);
  // Running out of time aborts the current work with this error. A reduction catches the error and reports its smallest
  // failing case so far, so the user sees the error only if time runs out before the reduction starts.
  const outOfBudget = (): void => budget.abort(new EnvironmentError(OUT_OF_BUDGET));
  const timer = setTimeout(outOfBudget, Math.min(1000 * budgetSeconds, LONGEST_TIMER_MS));

  const tasks = new Tasks();
  const cleanUps: Parameters<Scope["defer"]>[0][] = [];
  let failure: unknown;
  try {
    const scratch = await Scratch.create();
    cleanUps.push(() => scratch.dispose());
    return await work({
      signal,
      deadline,
      limits: { seconds: timeoutSeconds, maxBytes: maxMemoryBytes },
      scratch,
      batch,
      mirror: new Mirror(scratch.root),
      seconds: () => (performance.now() - started) / 1000,
      defer: (cleanUp) => void cleanUps.unshift(cleanUp),
      track: (task) => tasks.track(task),
    });
  } catch (error) {
    failure = error;
    interrupt?.throwIfAborted();
    throw explainFileFault(error);
  } finally {
    clearTimeout(timer);
    end.abort();
    await tasks.settle();
    for (const cleanUp of cleanUps) await cleanUp(failure);
  }
}

/**
 * Runs `work` in a child scope of `outer`, which `stop` can abort early. The returned promise settles only after all
 * work tracked in the child scope has settled.
 */
export async function withInnerScope<T>(
  outer: Scope,
  stop: AbortSignal,
  work: (scope: Scope) => Promise<T>,
): Promise<T> {
  const end = new AbortController();
  const signal = AbortSignal.any([outer.signal, stop, end.signal]);
  const deadline = AbortSignal.any([outer.deadline, signal]);
  setMaxListeners(0, signal, deadline);
  const tasks = new Tasks();
  try {
    return await work({ ...outer, signal, deadline, track: (task) => tasks.track(task) });
  } finally {
    end.abort();
    await tasks.settle();
  }
}

class Tasks {
  private readonly running = new Set<Promise<unknown>>();

  track<T>(task: Promise<T>): Promise<T> {
    const settled: Promise<unknown> = Promise.allSettled([task]).then(() => this.running.delete(settled));
    this.running.add(settled);
    return task;
  }

  async settle(): Promise<void> {
    while (this.running.size > 0) await Promise.all(this.running);
  }
}

/** Waits for `work`, but rejects as soon as `signal` aborts. The work itself is not cancelled. */
export async function unlessAborted(work: Promise<unknown>, signal?: AbortSignal): Promise<void> {
  signal?.throwIfAborted();
  const done = new AbortController();
  const aborted = signal && once(signal, "abort", { signal: done.signal }).catch(() => undefined);
  await Promise.race([work, aborted ?? work]).finally(() => done.abort());
  signal?.throwIfAborted();
}

/** The result of `work`, or undefined if the deadline comes first. */
export async function beforeDeadline<T>(scope: Scope, work: () => Promise<T>): Promise<T | undefined> {
  try {
    return scope.deadline.aborted ? undefined : await scope.track(work());
  } catch (error) {
    if (scope.deadline.aborted) return undefined;
    throw error;
  }
}
