import { countOps, printSubject, type Subject } from "../../mlir-edit/module.ts";
import { wordsOf } from "../../system/flags.ts";
import { hashOf } from "../../system/hash.ts";
import type { Case, Clues, Oracle, Verdict } from "./case.ts";
import { Inquiry, isDecided, running } from "./pending-test.ts";
import { Lookahead, type Try, type Forecast } from "./lookahead.ts";
import type { Edit, Proposals, TryOptions } from "./pass.ts";
import { isSmaller, SMALL_PROGRAM } from "./size.ts";

export interface SearchOptions {
  /** How many candidates may be under test at once, for now. */
  readonly width: () => number;
  readonly signal: AbortSignal;
  /** Called for each verdict, in order; after an acceptance `best` is the candidate. */
  readonly onVerdict?: (verdict: Verdict) => Promise<void> | void;
}

interface Proposal<P> {
  readonly candidate: Case<P>;
  readonly key: string;
  readonly needsControl: boolean;
}

/** An edit that waits for its turn. One with no candidate waits too: it may apply after those ahead of it. */
interface Flight<P> {
  readonly edit: Edit<P>;
  readonly test?: Proposal<P> & { readonly inquiry: Inquiry };
  /** What the edit threw. That too waits for its turn. */
  readonly fault?: { readonly error: unknown };
}

/** How many verdicts may wait behind a slow one, for each job. */
const MAX_WAITING_PER_JOB = 4;

/**
 * The gate: it owns the best case and what has been rejected. Candidates are tested ahead, on the guess that
 * those before them fail, and verdicts are taken in order. So the width changes the time but never the result.
 */
export class Search<P extends Subject> implements Proposals<P> {
  best: Case<P>;
  clues: Clues;
  /** The schedule says here what comes next, so that idle jobs can start on it. */
  forecast?: Forecast<P>;
  private lookahead?: Lookahead<P>;
  private broken = false;
  private readonly rejected = new Set<string>();
  private readonly oracle: Oracle<P>;
  private readonly options: SearchOptions;

  constructor(start: Case<P>, clues: Clues, oracle: Oracle<P>, options: SearchOptions) {
    this.best = start;
    this.clues = clues;
    this.oracle = oracle;
    this.options = options;
  }

  tryFirst(edits: Iterable<Edit<P>>, options: TryOptions = {}): Promise<boolean> {
    return this.run(edits[Symbol.iterator](), true, options);
  }

  tryEach(edits: Iterable<Edit<P>>, options: TryOptions = {}): Promise<boolean> {
    return this.run(edits[Symbol.iterator](), false, options);
  }

  /** Whether an error has come from the oracle or the user, and so is no pass's fault. */
  get isStopped(): boolean {
    return this.broken || this.options.signal.aborted;
  }

  /** Goes on from `start` with a clean slate, for when the oracle has changed its mind. */
  restart(start: Case<P>): void {
    this.best = start;
    this.rejected.clear();
  }

  async dropGuesses(): Promise<void> {
    const { lookahead } = this;
    this.lookahead = undefined;
    await lookahead?.trim(0);
  }

  private async run(edits: Iterator<Edit<P>>, stopAtFirst: boolean, options: TryOptions): Promise<boolean> {
    const flights: Flight<P>[] = [];
    const again: Edit<P>[] = [];
    const nextEdit = (): Edit<P> | undefined => again.shift() ?? (edits.next().value as Edit<P> | undefined);
    let improved = false;
    try {
      for (;;) {
        this.options.signal.throwIfAborted();
        await this.keepBusy(flights, nextEdit, options);
        const flight = flights.shift();
        if (!flight) return improved;
        if (flight.fault) throw flight.fault.error;
        // An earlier flight may have had the same candidate.
        if (!flight.test || this.rejected.has(flight.test.key)) {
          await cancel([flight]);
          continue;
        }
        const verdict = await this.outside(flight.test.inquiry.verdict);
        if (verdict.kind === "same") {
          improved = true;
          this.best = { ...flight.test.candidate, inputs: verdict.inputs };
          this.clues = verdict.clues;
          again.unshift(...flights.map(({ edit }) => edit));
          await Promise.all([cancel(flights.splice(0)), this.dropGuesses()]);
        } else {
          this.rejected.add(flight.test.key);
          if (verdict.kind === "different") await this.outside(verdict.note?.());
        }
        await this.outside(this.options.onVerdict?.(verdict));
        if (improved && stopAtFirst) return true;
      }
    } finally {
      await cancel(flights);
    }
  }

  /** Gives every job a candidate, until the first flight has landed or there is none. */
  private async keepBusy(
    flights: Flight<P>[],
    nextEdit: () => Edit<P> | undefined,
    options: TryOptions,
  ): Promise<void> {
    const isWaiting = (): boolean => flights[0]?.test?.inquiry.state === "running";
    while (flights.length === 0 || isWaiting()) {
      const width = this.options.width();
      const inquiries = inquiriesOf(flights);
      const idle = width - running(inquiries).length;
      const hasRoom = idle > 0 && !isDecided(inquiries) && inquiries.length < MAX_WAITING_PER_JOB * width;
      const edit = hasRoom ? nextEdit() : undefined;
      if (edit) {
        const flight = this.launch({ edit, options });
        if (flight.test || flight.fault || flights.length > 0) flights.push(flight);
        continue;
      }
      if (flights.length === 0) return;
      await this.lookahead?.trim(idle);
      if (hasRoom) await this.guess(flights, idle);
      const awaited = running([...inquiries, ...(this.lookahead?.all ?? [])]);
      if (isWaiting()) await Promise.race(awaited.map(({ ended }) => ended));
    }
  }

  /** A guess on a large program would cost more than it can save. */
  private async guess(flights: readonly Flight<P>[], slots: number): Promise<void> {
    if (!this.forecast || countOps(this.best.program) > SMALL_PROGRAM) return;
    this.lookahead ??= new Lookahead(this.forecast(this), this.options.width());
    await this.lookahead.fill(slots, (next) => {
      const proposal = this.propose(next);
      const isNew = proposal && !flights.some(({ test }) => test?.key === proposal.key);
      return isNew ? [proposal.key, () => this.inquire(proposal, { isGuess: true })] : undefined;
    });
  }

  private launch({ edit, options }: Try<P>): Flight<P> {
    try {
      const proposal = this.propose({ edit, options });
      const guess = proposal && this.lookahead?.take(proposal.key);
      return { edit, test: proposal && { ...proposal, inquiry: this.inquire(proposal, { after: guess }) } };
    } catch (error) {
      return { edit, fault: { error } };
    }
  }

  private propose({ edit, options: { needsControl = false } = {} }: Try<P>): Proposal<P> | undefined {
    const candidate = edit(this.best);
    if (!candidate || !isSmaller(candidate, this.best)) return undefined;
    const key = hashOf(
      printSubject(candidate.program, "plain").text,
      ...wordsOf(candidate.flags),
      ...[...(candidate.inputs?.values() ?? [])].map(({ data }) => data),
      `${needsControl}`,
    );
    return this.rejected.has(key) ? undefined : { candidate, key, needsControl };
  }

  /** It comes `after` a guess at the same candidate, since the oracle then has its calls at hand. */
  private inquire(
    { candidate, needsControl }: Proposal<P>,
    { after, isGuess }: { after?: Inquiry; isGuess?: boolean },
  ): Inquiry {
    const parent = this.best;
    return new Inquiry(async (signal) => {
      if (after) {
        signal.addEventListener("abort", () => void after.cancel());
        await after.ended;
        signal.throwIfAborted();
      }
      return this.oracle(candidate, { parent, needsControl, isGuess, signal });
    }, this.options.signal);
  }

  private async outside<T>(work: Promise<T> | T): Promise<T> {
    try {
      return await work;
    } catch (error) {
      this.broken = true;
      throw error;
    }
  }
}

const inquiriesOf = <P>(flights: readonly Flight<P>[]): Inquiry[] =>
  flights.flatMap(({ test }) => test?.inquiry ?? []);

const cancel = <P>(flights: readonly Flight<P>[]): Promise<unknown> =>
  Promise.all(inquiriesOf(flights).map((inquiry) => inquiry.cancel()));
