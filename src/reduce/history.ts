import { countOps, type Module } from "../mlir-edit/module.ts";
import type { Case } from "./search/case.ts";

/** This many recent cases are all kept, because they are the likeliest to be needed. */
const RECENT = 32;

/**
 * The history holds the cases that a search has accepted, so that it can go back if its result turns out to be flaky.
 */
export class History<P extends Module> {
  readonly first: Case<P>;
  private readonly older: Case<P>[] = [];
  private readonly recent: Case<P>[] = [];

  constructor(start: Case<P>) {
    this.first = start;
  }

  get last(): Case<P> {
    return this.recent.at(-1) ?? this.first;
  }

  get newestFirst(): Case<P>[] {
    return [this.first, ...this.older, ...this.recent].reverse();
  }

  /**
   * Adds an accepted case. Each case holds a whole program, so among the older cases only one is kept for each halving
   * of the number of ops.
   */
  add(accepted: Case<P>): void {
    const oldest = this.recent.push(accepted) > RECENT ? this.recent.shift() : undefined;
    const previous = this.older.at(-1) ?? this.first;
    if (oldest && countOps(oldest.program) < countOps(previous.program) / 2) this.older.push(oldest);
  }
}
