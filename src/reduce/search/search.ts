import { countOps, printModule, type Module } from "../../mlir-edit/module.ts";
import { hashOf } from "../../system/hash.ts";
import { commandWordsOf, type Blame, type Case, type Oracle, type Verdict } from "./case.ts";
import { Lookahead, type Forecast, type ProposedEdit, type ReadyTest } from "./lookahead.ts";
import type { Edit, SearchView, TryOptions } from "./pass.ts";
import { isDecided, PendingTest, running } from "./pending-test.ts";
import { isSmaller, SMALL_PROGRAM } from "./size.ts";
import { RejectedSupersets } from "./subsets.ts";

export interface SearchOptions {
  /** Returns how many candidates may be tested at once. The number can change during the search. */
  readonly width: () => number;
  readonly signal: AbortSignal;
  /** Returns true if the search may continue after a pass has thrown this error. By default no error is tolerated. */
  readonly tolerates?: (error: unknown) => boolean;
  /** Called for each verdict, in order. If the candidate was accepted, `best` is already that candidate. */
  readonly onVerdict?: (verdict: Verdict) => Promise<void> | void;
}

interface Proposal<P> {
  readonly candidate: Case<P>;
  readonly key: string;
  readonly needsControl: boolean;
  readonly isExhaustive: boolean;
}

/**
 * An edit that is waiting for its turn. An edit that produced no candidate is queued too, because it may apply once an
 * earlier edit has been accepted.
 */
interface QueuedEdit<P> {
  readonly edit: Edit<P>;
  readonly test?: Proposal<P> & { readonly pending: PendingTest };
  /**
   * The error that the edit threw. The error is rethrown only when the edit's turn comes, so that the number of
   * parallel tests does not affect whether it is thrown.
   */
  readonly fault?: { readonly error: unknown };
}

/** The limit, per job, on how many tests may queue up behind a slow test. */
const MAX_WAITING_PER_JOB = 4;

/**
 * Owns the best case and the set of rejected candidates. Several candidates are tested at once, each on the assumption
 * that the earlier ones will be rejected. Verdicts are processed in order, so the number of parallel tests never
 * changes the result.
 */
export class Search<P extends Module> implements SearchView<P> {
  best: Case<P>;
  /** The schedule sets this field to the upcoming edits, so that idle jobs can start testing them. */
  forecast?: Forecast<P>;
  private lookahead?: Lookahead<P>;
  private hasOracleFailed = false;
  private readonly rejected = new Set<string>();
  private supersets = new RejectedSupersets();

  constructor(
    start: Case<P>,
    public blame: Blame,
    private readonly oracle: Oracle<P>,
    private readonly options: SearchOptions,
  ) {
    this.best = start;
  }

  tryFirst(edits: Iterable<Edit<P>>, options: TryOptions = {}): Promise<boolean> {
    return this.run(edits[Symbol.iterator](), true, options);
  }

  tryEach(edits: Iterable<Edit<P>>, options: TryOptions = {}): Promise<boolean> {
    return this.run(edits[Symbol.iterator](), false, options);
  }

  /**
   * Rethrows an error from a pass unless `tolerates` accepts it. Errors from the oracle or an abort are always
   * rethrown.
   */
  rethrowUnlessTolerated(error: unknown): void {
    if (this.hasOracleFailed || this.options.signal.aborted || !this.options.tolerates?.(error)) throw error;
  }

  /** Continues from `start` and forgets the rejected candidates. Call this when the oracle's verdicts have changed. */
  restart(start: Case<P>): void {
    this.best = start;
    this.rejected.clear();
    this.supersets = new RejectedSupersets();
  }

  async stopLookahead(): Promise<void> {
    const { lookahead } = this;
    this.lookahead = undefined;
    await lookahead?.trim(0);
  }

  private async run(edits: Iterator<Edit<P>>, stopAtFirst: boolean, options: TryOptions): Promise<boolean> {
    const queue: QueuedEdit<P>[] = [];
    const toRetry: Edit<P>[] = [];
    const nextEdit = (): Edit<P> | undefined =>
      toRetry.shift() ?? (edits.next().value as Edit<P> | undefined);
    let improved = false;
    try {
      for (;;) {
        this.options.signal.throwIfAborted();
        await this.keepBusy(queue, nextEdit, options);
        const queued = queue.shift();
        if (!queued) return improved;
        if (queued.fault) throw queued.fault.error;
        // Skip a queued edit that produced no candidate, or whose candidate has since become pointless to test because
        // the same program, or one that contains it, did not show the failure.
        if (!queued.test || this.isRuledOut(queued.test)) {
          await cancel([queued]);
          continue;
        }
        const verdict = await this.markingErrorsFatal(queued.test.pending.verdict);
        if (verdict.kind === "same") {
          improved = true;
          this.best = { ...queued.test.candidate, inputs: verdict.inputs };
          this.blame = verdict.blame;
          toRetry.unshift(...queue.map(({ edit }) => edit));
          await Promise.all([cancel(queue.splice(0)), this.stopLookahead()]);
        } else {
          this.rejected.add(queued.test.key);
          if (verdict.kind !== "invalid")
            this.supersets.add(queued.test.candidate.program, this.best.program);
          if (verdict.kind === "different") await this.markingErrorsFatal(verdict.record?.());
        }
        await this.markingErrorsFatal(this.options.onVerdict?.(verdict));
        if (improved && stopAtFirst) return true;
      }
    } finally {
      await cancel(queue);
    }
  }

  /** Keeps every job busy with a candidate, until the first test in the queue has its verdict or no edits are left. */
  private async keepBusy(
    queue: QueuedEdit<P>[],
    nextEdit: () => Edit<P> | undefined,
    options: TryOptions,
  ): Promise<void> {
    const isWaiting = (): boolean => queue[0]?.test?.pending.state === "running";
    while (queue.length === 0 || isWaiting()) {
      const width = this.options.width();
      const tests = testsOf(queue);
      const idle = width - running(tests).length;
      const hasRoom = idle > 0 && !isDecided(tests) && tests.length < MAX_WAITING_PER_JOB * width;
      const edit = hasRoom ? nextEdit() : undefined;
      if (edit) {
        const queued = this.enqueue({ edit, options });
        if (queued.test || queued.fault || queue.length > 0) queue.push(queued);
        continue;
      }
      if (queue.length === 0) return;
      await this.lookahead?.trim(idle);
      if (hasRoom) await this.speculate(queue, idle);
      const awaited = running([...tests, ...(this.lookahead?.all ?? [])]);
      if (isWaiting()) await Promise.race(awaited.map(({ ended }) => ended));
    }
  }

  /**
   * Starts testing the candidates of later passes. Large programs are skipped, because speculating on them would cost
   * more than it can save.
   */
  private async speculate(queue: readonly QueuedEdit<P>[], slots: number): Promise<void> {
    if (!this.forecast || countOps(this.best.program) > SMALL_PROGRAM) return;
    this.lookahead ??= new Lookahead(this.forecast(this), this.options.width());
    const prepare = (next: ProposedEdit<P>): ReadyTest | undefined => {
      const proposal = this.propose(next);
      const isNew = proposal && !queue.some(({ test }) => test?.key === proposal.key);
      return isNew
        ? { key: proposal.key, start: () => this.startTest(proposal, { isSpeculative: true }) }
        : undefined;
    };
    // While testing ahead, ignore a non-fatal error from a reduction pass. The error is reported later, when the pass
    // throws it again on its regular turn.
    await this.lookahead.fill(slots, prepare).catch((error: unknown) => this.rethrowUnlessTolerated(error));
  }

  private enqueue({ edit, options }: ProposedEdit<P>): QueuedEdit<P> {
    try {
      const proposal = this.propose({ edit, options });
      const ahead = proposal && this.lookahead?.take(proposal.key);
      return { edit, test: proposal && { ...proposal, pending: this.startTest(proposal, { after: ahead }) } };
    } catch (error) {
      return { edit, fault: { error } };
    }
  }

  private propose({
    edit,
    options: { needsControl = false, isExhaustive = false } = {},
  }: ProposedEdit<P>): Proposal<P> | undefined {
    const candidate = edit(this.best);
    if (!candidate || !isSmaller(candidate, this.best)) return undefined;
    const key = hashOf(
      printModule(candidate.program, "plain").text,
      ...commandWordsOf(candidate),
      ...[...(candidate.inputs?.values() ?? [])].map(({ data }) => data),
      `${needsControl}`,
    );
    const proposal = { candidate, key, needsControl, isExhaustive };
    return this.isRuledOut(proposal) ? undefined : proposal;
  }

  private isRuledOut({ candidate, key, isExhaustive }: Proposal<P>): boolean {
    return (
      this.rejected.has(key) || (!isExhaustive && this.supersets.covers(candidate.program, this.best.program))
    );
  }

  /**
   * Starts the test of a candidate. `after` is a test of the same candidate that was started ahead of its turn. The
   * new test waits for that one, and then reuses its recorded compiler runs.
   */
  private startTest(
    { candidate, needsControl }: Proposal<P>,
    { after, isSpeculative }: { after?: PendingTest; isSpeculative?: boolean },
  ): PendingTest {
    const parent = this.best;
    return new PendingTest(async (signal) => {
      if (after) {
        signal.addEventListener("abort", () => void after.cancel());
        await after.ended;
        signal.throwIfAborted();
      }
      return this.oracle(candidate, { parent, needsControl, isSpeculative, signal });
    }, this.options.signal);
  }

  private async markingErrorsFatal<T>(work: Promise<T> | T): Promise<T> {
    try {
      return await work;
    } catch (error) {
      this.hasOracleFailed = true;
      throw error;
    }
  }
}

const testsOf = <P>(queue: readonly QueuedEdit<P>[]): PendingTest[] =>
  queue.flatMap(({ test }) => test?.pending ?? []);

const cancel = <P>(queue: readonly QueuedEdit<P>[]): Promise<unknown> =>
  Promise.all(testsOf(queue).map((pending) => pending.cancel()));
