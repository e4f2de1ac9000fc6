import { countOps, type Module } from "../mlir-edit/module.ts";
import type { Case } from "../reduce/search/case.ts";
import type { OracleConfig } from "./config.ts";
import { isHang } from "./failure.ts";
import type { Limits, Outcome } from "./outcome.ts";

/** An edit can make the compiler hang. So a candidate gets only this many times what its parent took to fail. */
const TIMES_PARENT = 8;
const MIN_SECONDS = 5;

/** What outlasts a part of the timeout mostly outlasts all of it, and only the result is given that long. */
export const shortTimeout = (timeout: number): number => Math.min(timeout, Math.max(2, timeout / 5));

/** How long each candidate may take. */
export class TimeLimits {
  /** Until a candidate has compiled well within the short timeout, a healthy one may outlast it too. */
  private hasPassedQuickly = false;
  private readonly timeout: number;

  constructor(private readonly config: OracleConfig) {
    this.timeout = config.options.seconds ?? Infinity;
  }

  /** With a `hangMargin`, a hang must last that many times the timeout. */
  of(candidate: Case<Module>, parentSeconds = Infinity, hangMargin?: number): Limits {
    const { timeout } = this;
    const { wanted, start, candidateRunSeconds: runSeconds } = this.config;
    if (!isHang(wanted))
      return { seconds: Math.min(timeout, Math.max(MIN_SECONDS, TIMES_PARENT * parentSeconds)), runSeconds };
    if (hangMargin !== undefined) return { seconds: hangMargin * timeout, runSeconds: hangMargin * timeout };
    if (wanted.stage === "run" || !this.hasPassedQuickly) return { seconds: timeout, runSeconds };
    const share = Math.min(1, countOps(candidate.program) / countOps(start.program));
    return { seconds: Math.max(shortTimeout(timeout), share * timeout) };
  }

  note({ failures, seconds }: Outcome): void {
    this.hasPassedQuickly ||= failures.length === 0 && seconds < shortTimeout(this.timeout) / 2;
  }
}
