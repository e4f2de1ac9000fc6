/** What is checked when a search has settled: does its result hold, and could other rules take it further? */
import { countOps, type Module } from "../mlir-edit/module.ts";
import type { Case } from "../reduce/search/case.ts";
import { flag } from "../system/flags.ts";
import { isHang } from "./failure.ts";
import { HANG_MARGIN, type FailureOracle } from "./oracle.ts";
import type { Probe } from "./probe.ts";

export interface Rate {
  readonly failed: number;
  readonly runs: number;
}

export const NO_THREADS = flag("mlir-disable-threading");

/** Runs that it takes to measure a rate, or to call a case steady. */
const RUNS = 10;
/** Repeats are numbered from here, so that none is the recalled outcome that got the case accepted. */
const FRESH = 1000;
/** The chance, at the measured rate, of rejecting a candidate that does have the failure. */
const MISS = 0.01;
const MAX_TRIES = 30;
/** A repeatable failure is checked again only for about this long, unless there is reason to suspect it. */
const SPARE_SECONDS = 0.4;

const ONLY_SLOW =
  "Even the input finishes within twice the timeout, so this is slow rather than stuck, and a faster machine may not show it.";

export class FlakinessCheck<P extends Module> {
  /** Of the best case, when it does not always fail. */
  rate?: Rate;
  readonly notes: string[] = [];
  private stage: "trusting" | "repeating" | "done" = "trusting";
  private readonly probe: Probe<P>;
  private readonly judge: FailureOracle<P>;

  constructor(probe: Probe<P>, judge: FailureOracle<P>) {
    this.probe = probe;
    this.judge = judge;
  }

  /** Reading freed or unset memory crashes a small program only now and then, and in other places. */
  get isMemoryFault(): boolean {
    return /^SIG(SEGV|BUS)/.test(this.probe.brief.wanted.key);
  }

  /** The case to search on from, under the judge's new rules. `history` is every accepted case, the best last. */
  async resumeFrom(history: readonly Case<P>[], isSuspect: boolean): Promise<Case<P> | undefined> {
    const best = history.at(-1);
    if (!best || this.stage === "done") return undefined;
    if (isHang(this.probe.brief.wanted)) return this.clearOfTimeout(history);
    if (this.stage === "repeating") return this.steadiest(history, best);
    if (!isSuspect && (await this.holdsUp(best))) return undefined;
    return (await this.beforeRace(history)) ?? this.adaptToFlakiness(history);
  }

  async measure(subject: Case<P>, runs = RUNS): Promise<Rate> {
    const outcomes = await Promise.all(
      Array.from({ length: runs }, (_, i) => this.probe.run(subject, { repeat: FRESH + i })),
    );
    return { failed: outcomes.filter((outcome) => this.probe.suspectIn(outcome)).length, runs };
  }

  /** A flaky failure leaves a search stuck at a large case, so that is a reason for suspicion too. */
  private async holdsUp(best: Case<P>): Promise<boolean> {
    const { seconds } = await this.probe.run(best, {});
    const isLarge = countOps(best.program) > 12;
    const least =
      isLarge && this.probe.brief.wanted.stage === "run" ? RUNS : this.isMemoryFault || isLarge ? 4 : 0;
    const { failed, runs } = await this.measure(
      best,
      Math.min(RUNS, Math.max(seconds > 60 ? 0 : least, Math.floor(SPARE_SECONDS / seconds))),
    );
    return failed === runs;
  }

  /** If the input always fails at run time, then flakiness is a race that an edit has made, and a bug of its own. */
  private async beforeRace(history: readonly Case<P>[]): Promise<Case<P> | undefined> {
    const { wanted, start } = this.probe.brief;
    if (wanted.stage !== "run" || !(await this.isSteady(start))) return undefined;
    this.stage = "done";
    this.judge.rules = { ...this.judge.rules, streak: RUNS };
    for (const subject of history.toReversed()) if (await this.isSteady(subject)) return subject;
    return start;
  }

  private async adaptToFlakiness(history: readonly Case<P>[]): Promise<Case<P> | undefined> {
    this.stage = "repeating";
    for (const subject of history.toReversed()) {
      const rate = await this.measure(subject);
      if (rate.failed === 0) continue;
      const unthreaded = { ...subject, flags: [...subject.flags, NO_THREADS] };
      const mayBeRace =
        rate.failed < RUNS &&
        !this.probe.brief.setup.isScript &&
        !subject.flags.some(({ name }) => name === NO_THREADS.name);
      if (mayBeRace && (await this.isSteady(unthreaded))) {
        this.notes.push(
          `It fails in ${rate.failed} of ${RUNS} runs with threads, and every time with ${NO_THREADS.words.join()}.`,
        );
        return unthreaded;
      }
      // One success fewer than seen, because a rate from ten runs is rough.
      const chance = Math.max(0.5, rate.failed - 1) / RUNS;
      this.judge.rules = {
        ...this.judge.rules,
        tries: Math.min(MAX_TRIES, Math.ceil(Math.log(MISS) / Math.log(1 - chance))),
      };
      return subject;
    }
    this.stage = "done";
    return undefined;
  }

  /** Of the cases with as few ops as the best, one that always fails is worth more than a prettier one. */
  private async steadiest(history: readonly Case<P>[], best: Case<P>): Promise<Case<P> | undefined> {
    this.stage = "done";
    for (const subject of history
      .toReversed()
      .filter(({ program }) => countOps(program) === countOps(best.program))) {
      if (!(await this.isSteady(subject))) continue;
      this.judge.rules = { ...this.judge.rules, tries: 1, streak: RUNS };
      return subject === best ? undefined : subject;
    }
    this.rate = await this.measure(best);
    return undefined;
  }

  private async isSteady(subject: Case<P>): Promise<boolean> {
    for (const runs of [2, 4, RUNS]) if ((await this.measure(subject, runs)).failed < runs) return false;
    return true;
  }

  private async clearOfTimeout(history: readonly Case<P>[]): Promise<Case<P> | undefined> {
    this.stage = "done";
    for (const margin of [HANG_MARGIN, 1]) {
      const seconds = this.judge.secondsWith(margin);
      for (const subject of history.toReversed()) {
        if (!this.probe.suspectIn(await this.probe.run(subject, { seconds }))) continue;
        this.judge.rules = { ...this.judge.rules, margin };
        if (margin < HANG_MARGIN) this.notes.push(ONLY_SLOW);
        return subject === history.at(-1) ? undefined : subject;
      }
    }
    return undefined;
  }
}
