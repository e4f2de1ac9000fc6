import type { Verdict } from "./case.ts";

/** One test of a candidate, running or finished. */
export class PendingTest {
  readonly verdict: Promise<Verdict>;
  /**
   * Resolves when the test ends, and never rejects. An error is thrown only if and when the search awaits `verdict`.
   */
  readonly ended: Promise<unknown>;
  /**
   * The state is `decisive` if the candidate showed the failure or the test threw an error. The tests queued behind
   * this one are then irrelevant, because they assumed that this candidate would be rejected.
   */
  state: "running" | "rejected" | "decisive" = "running";
  private readonly controller = new AbortController();

  constructor(ask: (signal: AbortSignal) => Promise<Verdict>, outer: AbortSignal) {
    this.verdict = ask(AbortSignal.any([this.controller.signal, outer]));
    this.ended = this.verdict.then(
      ({ kind }) => (this.state = kind === "same" ? "decisive" : "rejected"),
      () => (this.state = "decisive"),
    );
  }

  cancel(): Promise<unknown> {
    this.controller.abort();
    return this.ended;
  }
}

export const running = (tests: readonly PendingTest[]): PendingTest[] =>
  tests.filter(({ state }) => state === "running");

export const isDecided = (tests: readonly PendingTest[]): boolean =>
  tests.some(({ state }) => state === "decisive");
