import { usageOf } from "./usage.ts";

export interface ProcessLimits {
  /** Time that the process spends waiting for a core does not count, so a busy machine does not cause false hangs. */
  readonly seconds?: number;
  readonly maxBytes?: number;
}

export interface Measurement {
  /** The limit for which it was stopped. */
  readonly exceeded?: "time" | "memory";
  /** For a process that was stopped, this leaves out the time that it waited for a core. */
  readonly seconds: number;
  readonly peakBytes: number;
}

const TICK_MS = 100;
/** Reading a process tree takes a millisecond, so while no limit is near, most ticks are skipped. */
const TICKS_PER_SAMPLE = 5;

/** Calls `onExcess` when a running process tree exceeds a limit. */
export class LimitMonitor {
  private readonly started = performance.now();
  private readonly timer: NodeJS.Timeout;
  private excess?: Pick<Measurement, "exceeded" | "seconds">;
  private peakBytes = 0;
  private waited = 0;

  constructor(pid: number, { seconds = Infinity, maxBytes }: ProcessLimits, onExcess: () => void) {
    let ticks = 0;
    this.timer = setInterval(() => {
      if (ticks++ % TICKS_PER_SAMPLE !== 0 && maxBytes === undefined && this.elapsed <= seconds) return;
      const { residentBytes, waitedSeconds } = usageOf(pid);
      this.peakBytes = Math.max(this.peakBytes, residentBytes);
      this.waited = Math.max(this.waited, waitedSeconds);
      const counted = this.elapsed - this.waited;
      if (this.peakBytes > (maxBytes ?? Infinity)) this.excess ??= { exceeded: "memory", seconds: counted };
      if (counted > seconds) this.excess ??= { exceeded: "time", seconds: counted };
      if (this.excess) onExcess();
    }, TICK_MS);
  }

  get measurement(): Measurement {
    return { seconds: this.elapsed, peakBytes: this.peakBytes, ...this.excess };
  }

  stop(): void {
    clearInterval(this.timer);
  }

  private get elapsed(): number {
    return (performance.now() - this.started) / 1000;
  }
}
