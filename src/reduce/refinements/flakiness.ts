import { countOps, type Module } from "../../mlir-edit/module.ts";
import { History } from "../history.ts";
import type { Case } from "../search/case.ts";
import { isHang } from "../../oracle/failure.ts";
import { rulesOf } from "../../oracle/kinds/index.ts";
import { HANG_MARGIN, type FailureOracle } from "../../oracle/oracle.ts";
import type { Rate, Refinement, Restart, ResultFacts } from "./refinement.ts";

/**
 * What the flakiness check found out about a reduced case, and how the search should restart because of it. If `from`,
 * the case to restart from, is absent, no further search is needed.
 */
interface Correction<P extends Module> extends Restart<P>, Pick<ResultFacts, "rate"> {
  readonly note?: string;
}

/** This many runs measure how often a case fails. A case that fails in all of them is called steady. */
const RUNS = 10;
/**
 * Runs that measure flakiness are numbered from here. Test outcomes are cached by run number, so a low number would
 * return the outcome of an earlier run instead of running the test again.
 */
const FIRST_REPEAT = 1000;
/**
 * With a flaky failure, each candidate is run several times. The number of runs is chosen so that a candidate which
 * does have the failure is wrongly rejected with about this probability.
 */
const MISS_CHANCE = 0.01;
const MAX_TRIES = 30;
/** If there is no reason to suspect that a result is flaky, it is run again only for about this long. */
const SPARE_SECONDS = 0.4;
/** A flaky failure makes a search stall, so a result with more ops than this is suspected of being flaky. */
const LARGE_RESULT = 12;
const SLOW_SECONDS = 60;

const ONLY_SLOW =
  "Even the input finishes within twice the timeout, so this is slow rather than stuck, and a faster machine may not show it.";

/** This refinement checks that the result of a search fails every time, and says how to go on if it does not. */
export class FlakinessCheck<P extends Module> implements Refinement<P> {
  private readonly made: Correction<P>[] = [];
  private isKnownFlaky = false;

  constructor(
    private readonly oracle: FailureOracle,
    private readonly history: History<P>,
  ) {}

  async *review(): AsyncIterable<Restart<P>> {
    for await (const correction of this.corrections()) {
      this.made.push(correction);
      if (correction.from) yield { from: correction.from, policy: { tries: 1, ...correction.policy } };
    }
  }

  factsAbout(): Partial<ResultFacts> {
    return { notes: this.made.flatMap(({ note }) => note ?? []), rate: this.made.at(-1)?.rate };
  }

  /**
   * Records that the reduced case has once run without failing, and so is flaky. Returns true if the search has not yet
   * been adjusted for flakiness, in which case another review can still help.
   */
  noteMiss(): boolean {
    this.isKnownFlaky = true;
    return this.made.length === 0;
  }

  private async *corrections(): AsyncGenerator<Correction<P>, void, void> {
    const { wanted, start } = this.oracle.config;
    if (isHang(wanted)) return yield await this.ensureHangMargin();
    if (!this.isKnownFlaky && (await this.failsAgain(this.history.last))) return;
    // If the input always fails at run time and the result does not, then an edit introduced a race, which is another
    // bug.
    if (wanted.stage === "run" && (await this.isSteady(start))) {
      const from = (await this.firstSteady(this.history.newestFirst)) ?? this.history.first;
      return yield { from, policy: { streak: RUNS } };
    }
    const correction = await this.adaptToRate();
    yield correction;
    if (correction.from) yield await this.preferSteady();
  }

  async runAhead(): Promise<void> {
    if (!isHang(this.oracle.config.wanted)) await this.failsAgain(this.history.last);
  }

  async measure(testCase: Case<Module>, runs = RUNS): Promise<Rate> {
    const results = await Promise.all(
      Array.from({ length: runs }, (_, i) => this.oracle.check(testCase, { repeat: FIRST_REPEAT + i })),
    );
    return { failed: results.filter(({ seen }) => seen).length, runs };
  }

  private async failsAgain(best: Case<P>): Promise<boolean> {
    const { wanted } = this.oracle.config;
    const { seconds } = (await this.oracle.check(best)).outcome;
    const isLarge = countOps(best.program) > LARGE_RESULT;
    const isDoubtful = seconds <= SLOW_SECONDS && (isLarge || rulesOf(wanted).isMemoryFault?.(wanted));
    const fewest = !isDoubtful ? 0 : isLarge && wanted.stage === "run" ? RUNS : 4;
    const runs = Math.min(RUNS, Math.max(fewest, Math.floor(SPARE_SECONDS / seconds)));
    return (await this.measure(best, runs)).failed === runs;
  }

  /**
   * Restarts the search for a flaky failure from the most recently accepted case that still fails at least sometimes.
   * Threads are turned off if that makes the failure reliable. Otherwise each candidate is run several times.
   */
  private async adaptToRate(): Promise<Correction<P>> {
    const { singleThreaded } = this.oracle.config.pipeline[0].toolchain;
    for (const from of this.history.newestFirst) {
      const { failed } = await this.measure(from);
      if (failed === 0) continue;
      if (singleThreaded && failed < RUNS && !from.flags.some(({ name }) => name === singleThreaded.name)) {
        const unthreaded = { ...from, flags: [...from.flags, singleThreaded] };
        const note = `It fails in ${failed} of ${RUNS} runs with threads, and every time with ${singleThreaded.words.join()}.`;
        if (await this.isSteady(unthreaded)) return { from: unthreaded, note };
      }
      // Estimate the chance of failing per run from one failure fewer than were seen. A rate measured in ten runs is
      // rough, and a low estimate errs towards running each candidate more often.
      const chance = Math.max(0.5, failed - 1) / RUNS;
      const tries = Math.ceil(Math.log(MISS_CHANCE) / Math.log(1 - chance));
      return { from, policy: { tries: Math.min(MAX_TRIES, tries) } };
    }
    return {};
  }

  /** Prefers a case that always fails to a simpler one that is flaky, as long as both have the same number of ops. */
  private async preferSteady(): Promise<Correction<P>> {
    const { last, newestFirst } = this.history;
    const steady = await this.firstSteady(
      newestFirst.filter(({ program }) => countOps(program) === countOps(last.program)),
    );
    if (!steady) return { rate: await this.measure(last) };
    return steady === last ? {} : { from: steady, policy: { tries: 1, streak: RUNS } };
  }

  /**
   * Checks that a reduced hang is not merely a little slower than the timeout. The search goes back to the latest
   * accepted case that runs for `HANG_MARGIN` times the timeout or, if there is none, that exceeds the timeout at all.
   */
  private async ensureHangMargin(): Promise<Correction<P>> {
    const { seconds: timeout = Infinity } = this.oracle.config.options;
    for (const hangMargin of [HANG_MARGIN, 1]) {
      for (const from of this.history.newestFirst) {
        if (!(await this.oracle.check(from, { seconds: hangMargin * timeout })).seen) continue;
        const note = hangMargin < HANG_MARGIN ? ONLY_SLOW : undefined;
        return from === this.history.last ? { note } : { from, policy: { hangMargin }, note };
      }
    }
    return {};
  }

  private async firstSteady(cases: readonly Case<P>[]): Promise<Case<P> | undefined> {
    for (const testCase of cases) if (await this.isSteady(testCase)) return testCase;
    return undefined;
  }

  /**
   * Returns whether a case fails in every run. The runs are made in growing batches, so that a flaky case costs only a
   * few of them.
   */
  private async isSteady(testCase: Case<Module>): Promise<boolean> {
    for (const runs of [2, 4, RUNS]) if ((await this.measure(testCase, runs)).failed < runs) return false;
    return true;
  }
}
