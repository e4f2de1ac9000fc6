import { once, setMaxListeners } from "node:events";

/** The concurrent work of one run. When one part fails, `end` stops the rest and waits for it, so that none outlives the run. */
export class Tasks {
  readonly signal: AbortSignal;
  private readonly controller = new AbortController();
  private readonly tracked: Promise<unknown>[] = [];
  private readonly timers: NodeJS.Timeout[] = [];
  private readonly started = performance.now();

  constructor(outer?: AbortSignal) {
    this.signal = outer ? AbortSignal.any([outer, this.controller.signal]) : this.controller.signal;
    setMaxListeners(0, this.signal);
  }

  get seconds(): number {
    return (performance.now() - this.started) / 1000;
  }

  /** A signal that also aborts so many seconds after the start. */
  deadline(seconds: number | undefined): AbortSignal {
    if (seconds === undefined) return this.signal;
    const timeout = new AbortController();
    const left = Math.min((seconds - this.seconds) * 1000, 2 ** 31 - 1);
    this.timers.push(
      setTimeout(() => timeout.abort(new DOMException("out of time", "TimeoutError")), Math.max(0, left)),
    );
    const signal = AbortSignal.any([this.signal, timeout.signal]);
    setMaxListeners(0, signal);
    return signal;
  }

  track<T>(work: Promise<T>): Promise<T> {
    this.tracked.push(work.catch(() => undefined));
    return work;
  }

  async end(): Promise<void> {
    this.timers.forEach(clearTimeout);
    this.controller.abort();
    await Promise.all(this.tracked);
  }
}

/** Waits for `work`, but rejects as soon as `signal` aborts. The work goes on. */
export async function unlessAborted(work: Promise<unknown>, signal?: AbortSignal): Promise<void> {
  signal?.throwIfAborted();
  const done = new AbortController();
  const aborted = signal && once(signal, "abort", { signal: done.signal }).catch(() => undefined);
  await Promise.race([work, aborted ?? work]).finally(() => done.abort());
  signal?.throwIfAborted();
}
