import { countOps, printModule, type Module } from "../mlir-edit/module.ts";
import { byteLength } from "../mlir-edit/syntax/blobs.ts";
import type { Case } from "../reduce/search/case.ts";
import { SMALL_PROGRAM } from "../reduce/search/size.ts";
import { memoryForOneTool, memoryToCompile } from "../system/pool.ts";
import type { OracleConfig } from "./config.ts";
import { isHang, type Failure } from "./failure.ts";
import { rulesOf } from "./kinds/index.ts";
import type { Limits, Outcome } from "./outcome.ts";

/** An edit can make the compiler hang. So a candidate gets only this many times what its parent took to fail. */
const TIMES_PARENT = 8;
const MIN_SECONDS = 5;

/** A candidate that outlasts a fifth of the timeout mostly outlasts all of it, so only the final result gets the full time. */
const shortTimeout = (timeout: number): number => Math.min(timeout, Math.max(2, timeout / 5));

/** The limits under which a failure is looked for. Without a memory limit, each test would have to fill the machine. */
export const limitsToShow = (failure: Failure, { seconds, maxBytes }: Limits): Limits => ({
  seconds,
  maxBytes: maxBytes ?? (rulesOf(failure).limit === "memory" ? memoryForOneTool() : undefined),
});

/** An edit can make the compiler fill the machine's memory. But a large candidate may need all that the input did. */
const memoryFor = (program: Module): number | undefined =>
  countOps(program) > SMALL_PROGRAM
    ? undefined
    : memoryForOneTool() + memoryToCompile(byteLength(printModule(program, "plain").text));

/** The time and memory that each candidate may take. */
export class CandidateLimits {
  /** Until a candidate has compiled well within the short timeout, a healthy one may outlast it too. */
  private hasPassedQuickly = false;
  private readonly timeout: number;

  constructor(private readonly config: OracleConfig) {
    this.timeout = config.options.seconds ?? Infinity;
  }

  /** With a `hangMargin`, a hang must last that many times the timeout. */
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
