import { freemem } from "node:os";
import pLimit, { type LimitFunction } from "p-limit";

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
}

/** In a container, the limit of its control group may be lower than what the host has free. */
export const availableMemory = (): number => Math.min(freemem(), process.constrainedMemory() || Infinity);

/** A compiler holds its input two or three times over. */
export const memoryToCompile = (inputBytes: number): number => (200 << 20) + 3 * inputBytes;
