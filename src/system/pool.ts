import { readFileSync } from "node:fs";
import { availableParallelism, freemem, totalmem } from "node:os";
import { join } from "node:path";
import pLimit, { type LimitFunction } from "p-limit";
import { isFile } from "./files.ts";

/** Version 2 of cgroups keeps the CPU quota and its period in one file, and version 1 keeps them in two files. */
const CPU_QUOTA_FILES = ["cpu.max", "cpu/cpu.cfs_quota_us", "cpu/cpu.cfs_period_us"];

/** Limits how much work runs at once, by cores and by memory. Work that is too large for the machine runs alone. */
export class Pool {
  private readonly limit: LimitFunction;
  private reserved = 0;
  private waiting: (() => void)[] = [];

  constructor(
    readonly jobs: number,
    private readonly capacity = availableMemory(),
  ) {
    this.limit = pLimit(jobs);
  }

  run<T>(bytes: number, work: () => Promise<T>): Promise<T> {
    return this.limit(async () => {
      while (this.reserved > 0 && this.reserved + bytes > this.capacity) {
        await new Promise<void>((wake) => this.waiting.push(wake));
      }
      this.reserved += bytes;
      try {
        return await work();
      } finally {
        this.reserved -= bytes;
        for (const wake of this.waiting.splice(0)) wake();
      }
    });
  }

  /** Runs `work` while nothing else runs in the pool, by holding every job. The work must not use the pool itself. */
  async alone<T>(work: () => Promise<T>): Promise<T> {
    const releases = await Promise.all(
      Array.from(
        { length: this.jobs },
        () => new Promise<() => void>((onHeld) => void this.limit(() => new Promise<void>(onHeld))),
      ),
    );
    return work().finally(() => releases.forEach((release) => release()));
  }
}

/** In a container, the limit of its control group may be lower than what the host has. */
const withinContainer = (bytes: number): number => Math.min(bytes, process.constrainedMemory() || Infinity);

export const availableMemory = (): number => withinContainer(freemem());

/**
 * A memory limit low enough for several tools to reach it at once. The limit is a share of total memory rather than of
 * free memory, so that it is the same in every run.
 */
export const memoryForOneTool = (): number => Math.floor(withinContainer(totalmem()) / 4);

/** When less than this share of total memory is free, the kernel is about to kill a process of its own choosing. */
const RESERVE = 0.06;

/** Returns true if a process that uses `bytes` is large, and leaves less than `share` of total memory free. */
function leavesLessThan(share: number, bytes: number): boolean {
  if (bytes < memoryForOneTool()) return false;
  const total = withinContainer(totalmem());
  return Math.min(freemem(), total - bytes) < share * total;
}

/** Returns true if a process that uses this much memory must be stopped before the kernel kills other programs. */
export const exhaustsMemory = (bytes: number): boolean => leavesLessThan(RESERVE, bytes);

export const isMemoryScarce = (bytes: number): boolean => leavesLessThan(4 * RESERVE, bytes);

/**
 * Returns the number of usable cores. Node 20 reports all of the host's cores, even in a container whose cgroup allows
 * only a share of their time, so the quota is read here.
 */
export function availableCores(cgroup = "/sys/fs/cgroup"): number {
  const [quota = NaN, period = NaN] = CPU_QUOTA_FILES.map((name) => join(cgroup, name))
    .filter(isFile)
    .flatMap((path) => readFileSync(path, "utf8").split(" ").map(Number));
  return Math.min(availableParallelism(), quota > 0 ? Math.ceil(quota / period) : Infinity);
}

/** Estimates the memory that a compile needs. A compiler keeps two or three copies of its input in memory. */
export const memoryToCompile = (inputBytes: number): number => (200 << 20) + 3 * inputBytes;
