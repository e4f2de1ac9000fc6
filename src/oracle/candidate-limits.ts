import { countOps, printModule, type Module } from "../mlir-edit/module.ts";
import { byteLength } from "../mlir-edit/syntax/blobs.ts";
import type { Case } from "../reduce/search/case.ts";
import { SMALL_PROGRAM } from "../reduce/search/size.ts";
import { memoryForOneTool, memoryToCompile } from "../system/pool.ts";
import type { OracleConfig } from "./config.ts";
import { isHang, type Failure } from "./failure.ts";
import { rulesOf } from "./kinds/index.ts";
import type { Limits, Outcome } from "./outcome.ts";

/**
 * An edit can make the compiler hang, so an edited program gets only this multiple of the time that the program took to
 * fail before the edit.
 */
const TIMES_PARENT = 8;
const MIN_SECONDS = 5;

/**
 * A candidate that outlasts a fifth of the timeout usually outlasts all of it. Candidates for a hang therefore get this
 * shorter timeout, and the final result is checked with the full time.
 */
const shortTimeout = (timeout: number): number => Math.min(timeout, Math.max(2, timeout / 5));

/**
 * Returns the limits to use when looking for a failure. An out-of-memory failure always gets a memory limit, because
 * each test would otherwise have to fill the machine's memory.
 */
export const limitsToShow = (failure: Failure, { seconds, maxBytes }: Limits): Limits => ({
  seconds,
  maxBytes: maxBytes ?? (rulesOf(failure).limit === "memory" ? memoryForOneTool() : undefined),
});

/**
 * A small candidate gets a memory limit, because an edit can make the compiler fill the machine's memory. A large
 * candidate gets none, because it may need as much as the input did.
 */
const memoryFor = (program: Module): number | undefined =>
  countOps(program) > SMALL_PROGRAM
    ? undefined
    : memoryForOneTool() + memoryToCompile(byteLength(printModule(program, "plain").text));

/** The time and memory that each candidate may take. */
export class CandidateLimits {
  /**
   * Whether any candidate has passed well within the short timeout. Until one has, the short timeout is not used,
   * because a compile that does not hang might outlast it too.
   */
  private hasPassedQuickly = false;
  private readonly timeout: number;

  constructor(private readonly config: OracleConfig) {
    this.timeout = config.options.seconds ?? Infinity;
  }

  /** Returns the limits for a candidate. With a `hangMargin`, a hang must last that many times the timeout. */
  of(candidate: Case<Module>, parentSeconds = Infinity, hangMargin?: number): Limits {
    return {
      ...this.timeFor(candidate, parentSeconds, hangMargin),
      maxBytes: this.config.options.maxBytes ?? memoryFor(candidate.program),
    };
  }

  notePassed({ seconds }: Outcome): void {
    this.hasPassedQuickly ||= seconds < shortTimeout(this.timeout) / 2;
  }

  private timeFor(candidate: Case<Module>, parentSeconds: number, hangMargin?: number): Limits {
    const { timeout } = this;
    const { wanted, start, candidateRunSeconds: runSeconds } = this.config;
    if (!isHang(wanted))
      return { seconds: Math.min(timeout, Math.max(MIN_SECONDS, TIMES_PARENT * parentSeconds)), runSeconds };
    if (hangMargin !== undefined) return { seconds: hangMargin * timeout, runSeconds: hangMargin * timeout };
    if (wanted.stage === "run") return { seconds: timeout, runSeconds: shortTimeout(timeout) };
    if (!this.hasPassedQuickly) return { seconds: timeout };
    const share = Math.min(1, countOps(candidate.program) / countOps(start.program));
    return { seconds: Math.max(shortTimeout(timeout), share * timeout) };
  }
}
