import { countOps, printModule, type Module } from "../../mlir-edit/module.ts";
import { wordsOf } from "../../system/flags.ts";
import { hashOf } from "../../system/hash.ts";
import type { Blame, Case, Oracle, Verdict } from "./case.ts";
import { Lookahead, type Forecast, type ProposedEdit, type ReadyTest } from "./lookahead.ts";
import type { Edit, SearchView, TryOptions } from "./pass.ts";
import { isDecided, PendingTest, running } from "./pending-test.ts";
import { isSmaller, SMALL_PROGRAM } from "./size.ts";
import { RejectedSupersets } from "./subsets.ts";

export interface SearchOptions {
  /** How many candidates may be under test at once, for now. */
  readonly width: () => number;
  readonly signal: AbortSignal;
  /** Whether the search may go on after a pass has thrown this. Default: never. */
  readonly tolerates?: (error: unknown) => boolean;
  /** Called for each verdict, in order; after an acceptance `best` is the candidate. */
  readonly onVerdict?: (verdict: Verdict) => Promise<void> | void;
}

interface Proposal<P> {
  readonly candidate: Case<P>;
  readonly key: string;
  readonly needsControl: boolean;
  readonly isExhaustive: boolean;
}

/** An edit that waits for its turn. One that gave no candidate waits too: it may apply once an earlier one is accepted. */
interface QueuedEdit<P> {
  readonly edit: Edit<P>;
  readonly test?: Proposal<P> & { readonly pending: PendingTest };
  /** What the edit threw. It is rethrown in turn, so that the width does not decide whether it is. */
  readonly fault?: { readonly error: unknown };
}

/** How many verdicts may wait behind a slow one, for each job. */
const MAX_WAITING_PER_JOB = 4;

/**
 * Owns the best case and the set of rejected candidates. Several candidates are tested at once, on the assumption
 * that the earlier ones are rejected, and verdicts are taken in order. So the width never changes the result.
 */
export class Search<P extends Module> implements SearchView<P> {
  best: Case<P>;
  /** The schedule says here what comes next, so that idle jobs can start on it. */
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

  /** For an error that came out of a pass. One that the oracle or an abort caused is never tolerated. */
  rethrowUnlessTolerated(error: unknown): void {
    if (this.hasOracleFailed || this.options.signal.aborted || !this.options.tolerates?.(error)) throw error;
  }

  /** Goes on from `start`, and forgets what was rejected, because the oracle's verdicts have changed. */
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
        // A verdict may have come since it was queued.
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

  /** Gives every job a candidate, until the first in the queue has its verdict or the queue is empty. */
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

  /** Starts on the candidates of later passes. On a large program that would cost more than it can save. */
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
    // An error that is tolerated is reported when the pass that threw it has its own turn.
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
      ...wordsOf(candidate.flags),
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

  /** It waits for `after`, a speculative test of the same candidate, and then finds those calls in the journal. */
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
