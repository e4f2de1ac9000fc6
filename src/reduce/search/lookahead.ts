/**
 * Near the end of a reduction, most passes have only one or two candidates, which would leave cores idle. The lookahead
 * therefore tests the candidates of upcoming passes early. Their verdicts are discarded, so speculation cannot change
 * the result. The time is saved because the oracle caches its calls.
 */
import type { Edit, SearchView, TryOptions } from "./pass.ts";
import { isDecided, running, type PendingTest } from "./pending-test.ts";

export interface ProposedEdit<P> {
  readonly edit: Edit<P>;
  readonly options?: TryOptions;
}

/** Yields the edits that the search would try next, assuming that all of them are rejected. */
export type Forecast<P> = (from: Pick<SearchView<P>, "best" | "blame">) => AsyncGenerator<ProposedEdit<P>>;

/** Runs a pass once. */
export type PassTurn<P> = (search: SearchView<P>) => Promise<unknown>;

export function forecastOf<P>(turns: readonly PassTurn<P>[]): Forecast<P> {
  return async function* ({ best, blame }) {
    for (const turn of turns) {
      const batches: [Iterable<Edit<P>>, TryOptions | undefined][] = [];
      const reject: SearchView<P>["tryEach"] = (edits, options) => {
        batches.push([edits, options]);
        return Promise.resolve(false);
      };
      await turn({ best, blame, tryFirst: reject, tryEach: reject });
      for (const [edits, options] of batches) for (const edit of edits) yield { edit, options };
    }
  };
}

export interface ReadyTest {
  readonly key: string;
  start(): PendingTest;
}

/**
 * Limits the number of speculative tests per job. The further ahead a test is, the more likely it is that an earlier
 * candidate is accepted and the test is wasted.
 */
const MAX_AHEAD_PER_JOB = 4;

/**
 * Holds the tests that were started ahead of their turn to use idle cores. All of them test edits of the same smallest
 * failing case so far, and each is stored under the key that identifies its candidate.
 */
export class Lookahead<P> {
  private readonly tests = new Map<string, PendingTest>();

  constructor(
    private readonly upcoming: AsyncGenerator<ProposedEdit<P>>,
    private readonly width: number,
  ) {}

  get all(): PendingTest[] {
    return [...this.tests.values()];
  }

  /**
   * Starts tests until `slots` of them are running. `prepare` returns undefined for an edit whose candidate is already
   * known or is not smaller.
   */
  async fill(slots: number, prepare: (next: ProposedEdit<P>) => ReadyTest | undefined): Promise<void> {
    while (
      running(this.all).length < slots &&
      this.tests.size < MAX_AHEAD_PER_JOB * this.width &&
      !isDecided(this.all)
    ) {
      const next = await this.upcoming.next();
      if (next.done) return;
      const test = prepare(next.value);
      if (test && !this.tests.has(test.key)) this.tests.set(test.key, test.start());
    }
  }

  /** Cancels the most recently started tests, until no more than `slots` are running. */
  async trim(slots: number): Promise<void> {
    const excess = running(this.all).slice(Math.max(0, slots));
    for (const [key, test] of this.tests) if (excess.includes(test)) this.tests.delete(key);
    await Promise.all(excess.map((test) => test.cancel()));
  }

  take(key: string): PendingTest | undefined {
    const test = this.tests.get(key);
    this.tests.delete(key);
    return test;
  }
}
