import { execFileSync } from "node:child_process";
import { existsSync, readdirSync, readFileSync } from "node:fs";
import { exhaustsMemory, isMemoryScarce } from "./pool.ts";

export interface ProcessLimits {
  /**
   * The time limit. Time spent waiting for a core does not count, so that a busy machine does not make a process look
   * hung.
   */
  readonly seconds?: number;
  /** How long the process may go without using a core. This is measured only on Linux. */
  readonly idleSeconds?: number;
  /**
   * The memory limit in bytes. If none is given, a process is still stopped just before it uses up the machine's
   * memory.
   */
  readonly maxBytes?: number;
}

export interface Measurement {
  /** The limit that the process exceeded, if it was stopped for exceeding one. */
  readonly exceeded?: "time" | "memory";
  /** The elapsed time. For a process that was stopped at a limit, time spent waiting for a core is left out. */
  readonly seconds: number;
  readonly peakBytes: number;
}

const TICK_MS = 100;
/** Sampling a process tree takes a millisecond, so most ticks are skipped while the process is far from its limits. */
const TICKS_PER_SAMPLE = 5;
/**
 * A process within this many bytes of its memory limit has its memory use read on every timer tick. A process that is
 * further away is read less often, since it can hardly grow by this much between two readings.
 */
const NEAR_BYTES = 2 ** 31;

/**
 * A process that uses less CPU time than this between two samples counts as idle, since even a sleeping thread wakes up
 * occasionally.
 */
const ACTIVE_CPU_SECONDS = 0.001;

/** Calls `onExcess` when a running process tree exceeds a limit. */
export class LimitMonitor {
  private readonly started = performance.now();
  private readonly timer: NodeJS.Timeout;
  private excess?: Pick<Measurement, "exceeded" | "seconds">;
  private peakBytes = 0;
  private waited = 0;
  private lastActive = { at: 0, cpuSeconds: 0 };

  constructor(pid: number, limits: ProcessLimits, onExcess: () => void) {
    const { seconds = Infinity, idleSeconds = Infinity, maxBytes = Infinity } = limits;
    let ticks = 0;
    this.timer = setInterval(() => {
      const isNearLimit =
        this.elapsed > seconds || this.peakBytes + NEAR_BYTES > maxBytes || isMemoryScarce(this.peakBytes);
      if (ticks++ % TICKS_PER_SAMPLE !== 0 && !isNearLimit) return;
      const { residentBytes, waitedSeconds, cpuSeconds } = usageOf(pid);
      this.peakBytes = Math.max(this.peakBytes, residentBytes);
      this.waited = Math.max(this.waited, waitedSeconds);
      const counted = this.elapsed - this.waited;
      if (this.peakBytes > maxBytes || exhaustsMemory(residentBytes))
        this.excess ??= { exceeded: "memory", seconds: counted };
      if (counted > seconds || this.secondsIdle(cpuSeconds) > idleSeconds)
        this.excess ??= { exceeded: "time", seconds: counted };
      if (this.excess) onExcess();
    }, TICK_MS);
  }

  get measurement(): Measurement {
    return { seconds: this.elapsed, peakBytes: this.peakBytes, ...this.excess };
  }

  stop(): void {
    clearInterval(this.timer);
  }

  private secondsIdle(cpuSeconds: number): number {
    const isActive = Math.abs(cpuSeconds - this.lastActive.cpuSeconds) > ACTIVE_CPU_SECONDS;
    // The CPU time is zero on systems that do not report it, and there the process always counts as active.
    this.lastActive = { at: isActive || cpuSeconds === 0 ? this.elapsed : this.lastActive.at, cpuSeconds };
    return this.elapsed - this.lastActive.at;
  }

  private get elapsed(): number {
    return (performance.now() - this.started) / 1000;
  }
}

interface Usage {
  readonly residentBytes: number;
  /** The longest time that any one thread of the process tree has waited for a core. */
  readonly waitedSeconds: number;
  /** The total CPU time of all threads of the process tree. */
  readonly cpuSeconds: number;
}

const HAS_PROC = existsSync("/proc/self/status");

/**
 * Reads the resource usage of a running process tree from Linux's /proc. On other systems, memory use comes from `ps`,
 * and the CPU and waiting times are reported as zero.
 */
function usageOf(pid: number): Usage {
  if (!HAS_PROC) return { residentBytes: residentBytesOfGroup(pid), waitedSeconds: 0, cpuSeconds: 0 };
  const usage = { residentBytes: 0, waitedSeconds: 0, cpuSeconds: 0 };
  for (const member of processTree(pid)) {
    usage.residentBytes += 1024 * Number(/VmRSS:\s*(\d+)/.exec(read(`/proc/${member}/status`))?.[1] ?? 0);
    for (const thread of threadsOf(member)) {
      const [running = 0, waiting = 0] = read(`${thread}/schedstat`).split(" ").map(Number);
      usage.cpuSeconds += running / 1e9;
      usage.waitedSeconds = Math.max(usage.waitedSeconds, waiting / 1e9);
    }
  }
  return usage;
}

/** The ids of a process and, on Linux, of all its descendants. */
export function processTree(pid: number): number[] {
  const tree = new Set([pid]);
  for (const member of tree)
    for (const thread of threadsOf(member))
      for (const child of read(`${thread}/children`).match(/\d+/g) ?? []) tree.add(Number(child));
  return [...tree];
}

function residentBytesOfGroup(group: number): number {
  const rows = execFileSync("ps", ["-A", "-o", "pgid=,rss="], { encoding: "utf8" }).trim().split("\n");
  const sizes = rows.map((row) => row.trim().split(/\s+/).map(Number));
  return sizes.reduce((total, [pgid, kibibytes = 0]) => total + (pgid === group ? 1024 * kibibytes : 0), 0);
}

// Read errors are ignored here and in `read`, because a process may exit at any moment between two reads.
function threadsOf(pid: number): string[] {
  try {
    return readdirSync(`/proc/${pid}/task`).map((thread) => `/proc/${pid}/task/${thread}`);
  } catch {
    return [];
  }
}

function read(path: string): string {
  try {
    return readFileSync(path, "latin1");
  } catch {
    return "";
  }
}
