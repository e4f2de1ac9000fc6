/**
 * Near the end most passes have one or two candidates, which would leave cores idle. So the candidates of the
 * passes to come are tested early. Their verdicts are thrown away: it is enough that the oracle
 * remembers its calls, and so speculation cannot change the result.
 */
import type { Edit, SearchView, TryOptions } from "./pass.ts";
import { isDecided, running, type PendingTest } from "./pending-test.ts";

export interface ProposedEdit<P> {
  readonly edit: Edit<P>;
  readonly options?: TryOptions;
}

/** What would be tried from here on, if all of it were rejected. */
export type Forecast<P> = (from: Pick<SearchView<P>, "best" | "blame">) => AsyncGenerator<ProposedEdit<P>>;

/** One turn of a pass. */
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

/** The further ahead a test is, the likelier that an acceptance comes first. */
const MAX_AHEAD_PER_JOB = 4;

/** The speculative tests made from one best case, by their candidate's key. */
export class Lookahead<P> {
  private readonly tests = new Map<string, PendingTest>();

  constructor(
    private readonly upcoming: AsyncGenerator<ProposedEdit<P>>,
    private readonly width: number,
  ) {}

  get all(): PendingTest[] {
    return [...this.tests.values()];
  }

  /** Starts tests until `slots` are running. `prepare` declines an edit that is known or makes nothing smaller. */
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

  /** Stops the latest tests, until no more than `slots` are running. */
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
