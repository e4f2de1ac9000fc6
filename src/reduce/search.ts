import { printSubject, type Subject } from "../mlir-edit/subject.ts";
import { hashOf } from "../system/hash.ts";
import { wordsOf } from "../system/flags.ts";
import type { Case, Clues, Oracle, Verdict } from "./case.ts";
import type { Edit, Proposals, TryOptions } from "./pass.ts";
import { isSmaller } from "./size.ts";

export interface SearchOptions {
  /** How many candidates may be under test at once, for now. */
  readonly width: () => number;
  readonly signal: AbortSignal;
  /** Called for each verdict, in order; after an acceptance `best` is the candidate. */
  readonly onVerdict?: (verdict: Verdict) => Promise<void> | void;
}

interface Flight<P> {
  readonly edit: Edit<P>;
  readonly test?: { candidate: Case<P>; key: string; verdict: Promise<Verdict>; cancel: AbortController };
}

/**
 * The gate: it owns the best case and what has been rejected. Candidates are tested ahead, on the guess that
 * those before them fail, and verdicts are taken in order. So the width changes the time but never the result.
 */
export class Search<P extends Subject> implements Proposals<P> {
  best: Case<P>;
  clues: Clues;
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

  private async run(edits: Iterator<Edit<P>>, stopAtFirst: boolean, options: TryOptions): Promise<boolean> {
    const flights: Flight<P>[] = [];
    const again: Edit<P>[] = [];
    let improved = false;
    try {
      for (;;) {
        this.options.signal.throwIfAborted();
        while (flights.filter(({ test }) => test).length < this.options.width()) {
          const edit = again.shift() ?? (edits.next().value as Edit<P> | undefined);
          if (!edit) break;
          // An edit with no candidate stays in line while others are ahead of it: it may apply after them.
          const flight = this.launch(edit, options);
          if (flight.test || flights.length > 0) flights.push(flight);
        }
        const flight = flights.shift();
        if (!flight) return improved;
        if (!flight.test) continue;
        const verdict = await this.outside(flight.test.verdict);
        if (verdict.kind === "same") {
          improved = true;
          this.best = { ...flight.test.candidate, inputs: verdict.inputs };
          this.clues = verdict.clues;
          again.unshift(...flights.map(({ edit }) => edit));
          await cancel(flights.splice(0));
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

  private async outside<T>(work: Promise<T> | T): Promise<T> {
    try {
      return await work;
    } catch (error) {
      this.broken = true;
      throw error;
    }
  }

  private launch(edit: Edit<P>, { needsControl = false }: TryOptions): Flight<P> {
    const proposal = this.propose(edit, needsControl);
    if (!proposal || this.rejected.has(proposal.key)) return { edit };
    const cancel = new AbortController();
    const signal = AbortSignal.any([cancel.signal, this.options.signal]);
    const verdict = this.oracle(proposal.candidate, { parent: this.best, needsControl, signal });
    // An error is thrown when its turn comes, if it does.
    verdict.catch(() => undefined);
    return { edit, test: { ...proposal, verdict, cancel } };
  }

  private propose(edit: Edit<P>, needsControl: boolean): { candidate: Case<P>; key: string } | undefined {
    const candidate = edit(this.best);
    if (!candidate || !isSmaller(candidate, this.best)) return undefined;
    const data = [...(candidate.inputs?.values() ?? [])].map(({ data }) => data);
    return {
      candidate,
      key: hashOf(
        printSubject(candidate.program, "plain").text,
        ...wordsOf(candidate.flags),
        ...data,
        `${needsControl}`,
      ),
    };
  }
}

async function cancel<P>(flights: readonly Flight<P>[]): Promise<void> {
  for (const { test } of flights) test?.cancel.abort();
  await Promise.allSettled(flights.flatMap(({ test }) => (test ? [test.verdict] : [])));
}
