import { print } from "../mlir-edit/print.ts";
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

interface Flight {
  readonly edit: Edit;
  readonly test?: { candidate: Case; key: string; verdict: Promise<Verdict>; cancel: AbortController };
}

/**
 * The gate: it owns the best case and what has been rejected. Candidates are tested ahead, on the guess that
 * those before them fail, and verdicts are taken in order. So the width changes the time but never the result.
 */
export class Search implements Proposals {
  best: Case;
  clues: Clues;
  private broken = false;
  private readonly rejected = new Set<string>();
  private readonly oracle: Oracle;
  private readonly options: SearchOptions;

  constructor(start: Case, clues: Clues, oracle: Oracle, options: SearchOptions) {
    this.best = start;
    this.clues = clues;
    this.oracle = oracle;
    this.options = options;
  }

  tryFirst(edits: Iterable<Edit>, options: TryOptions = {}): Promise<boolean> {
    return this.run(edits[Symbol.iterator](), true, options);
  }

  tryEach(edits: Iterable<Edit>, options: TryOptions = {}): Promise<boolean> {
    return this.run(edits[Symbol.iterator](), false, options);
  }

  /** Whether an error has come from the oracle or the user, and so is no pass's fault. */
  get isStopped(): boolean {
    return this.broken || this.options.signal.aborted;
  }

  /** Goes on from `start` with a clean slate, for when the oracle has changed its mind. */
  restart(start: Case): void {
    this.best = start;
    this.rejected.clear();
  }

  private async run(edits: Iterator<Edit>, stopAtFirst: boolean, options: TryOptions): Promise<boolean> {
    const flights: Flight[] = [];
    const again: Edit[] = [];
    let improved = false;
    try {
      for (;;) {
        this.options.signal.throwIfAborted();
        while (flights.filter(({ test }) => test).length < this.options.width()) {
          const edit = again.shift() ?? (edits.next().value as Edit | undefined);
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
          this.best = flight.test.candidate;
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

  private launch(edit: Edit, { needsControl = false }: TryOptions): Flight {
    const proposal = this.propose(edit, needsControl);
    if (!proposal || this.rejected.has(proposal.key)) return { edit };
    const cancel = new AbortController();
    const signal = AbortSignal.any([cancel.signal, this.options.signal]);
    const verdict = this.oracle(proposal.candidate, { parent: this.best, needsControl, signal });
    // An error is thrown when its turn comes, if it does.
    verdict.catch(() => undefined);
    return { edit, test: { ...proposal, verdict, cancel } };
  }

  private propose(edit: Edit, needsControl: boolean): { candidate: Case; key: string } | undefined {
    const candidate = edit(this.best);
    if (!candidate || !isSmaller(candidate, this.best)) return undefined;
    return {
      candidate,
      key: hashOf(print(candidate.program, "plain").text, ...wordsOf(candidate.flags), `${needsControl}`),
    };
  }
}

async function cancel(flights: readonly Flight[]): Promise<void> {
  for (const { test } of flights) test?.cancel.abort();
  await Promise.allSettled(flights.flatMap(({ test }) => (test ? [test.verdict] : [])));
}
