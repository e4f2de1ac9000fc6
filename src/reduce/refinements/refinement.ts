import type { Module } from "../../mlir-edit/module.ts";
import type { RetryPolicy } from "../../oracle/oracle.ts";
import type { FrameworkVersion } from "../../oracle/references/values.ts";
import type { History } from "../history.ts";
import type { Case, TestRequest } from "../search/case.ts";
import type { Schedule } from "../search/schedule.ts";

/**
 * A search can end at a result that fails and is still not good: it may be flaky, illegal, or another bug. Each
 * refinement looks for one such fault once the search has settled, and has the search go on from an earlier case.
 */
export interface Refinement<P extends Module> {
  /** Is asked about each candidate that shows the failure. A candidate that is not allowed counts as invalid. */
  allows?(candidate: Case<P>, request: TestRequest<P>): Promise<boolean>;
  /** Each restart is searched to its end before the next is taken, so `history` then has the new result. */
  review(history: History<P>): AsyncIterable<Restart<P>> | Iterable<Restart<P>>;
  /** Starts the first tests of `review` while an earlier refinement is at work, so that the journal has them. */
  runAhead?(history: History<P>): Promise<void>;
  /** What the refinement has found out about `best`. */
  factsAbout?(best: Case<P>): Partial<ResultFacts>;
}

export interface Restart<P extends Module> {
  /** The case to search from. Without it, the search goes on where it is, and remembers what it has rejected. */
  readonly from?: Case<P>;
  /** These changes to the retry policy hold for all later searches. */
  readonly policy?: Partial<RetryPolicy>;
  /** Default: all of the reduction's passes. */
  readonly schedule?: Schedule<P>;
}

export interface ResultFacts {
  /** What the user should know about the result. */
  readonly notes: readonly string[];
  /** What the program's framework says of the result. */
  readonly opinion?: FrameworkOpinion;
  /** How often the result fails, if it does not fail every time. */
  readonly rate?: Rate;
}

export interface Rate {
  readonly failed: number;
  readonly runs: number;
}

export interface FrameworkOpinion extends FrameworkVersion {
  /** Why the framework rejects the program, if it does. */
  readonly objection?: string;
}
