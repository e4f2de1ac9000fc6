import type { Module } from "../../mlir-edit/module.ts";
import type { RetryPolicy } from "../../oracle/oracle.ts";
import type { FrameworkVersion } from "../../oracle/references/values.ts";
import type { History } from "../history.ts";
import type { Case, TestRequest } from "../search/case.ts";
import type { Schedule } from "../search/schedule.ts";

/**
 * A search can end at a result that fails but is still not a good reproducer: it may be flaky, illegal, or another bug.
 * Each refinement looks for one of those faults once the search has ended, and can restart the search from an earlier
 * case.
 */
export interface Refinement<P extends Module> {
  /** Decides whether a candidate that shows the failure may be accepted. A refused candidate counts as invalid. */
  allows?(candidate: Case<P>, request: TestRequest<P>): Promise<boolean>;
  /**
   * Reviews the result, and yields any restarts. The search runs each restart to its end before it asks for the next,
   * so `history` has the new result by then.
   */
  review(history: History<P>): AsyncIterable<Restart<P>> | Iterable<Restart<P>>;
  /**
   * Starts the first tests that `review` will need, while an earlier check of the reduced case is still running. The
   * outcomes are cached, so `review` later finishes sooner.
   */
  runAhead?(history: History<P>): Promise<void>;
  /** Returns what this review has learnt about the reduced case `best` for the report, such as how often it fails. */
  factsAbout?(best: Case<P>): Partial<ResultFacts>;
}

export interface Restart<P extends Module> {
  /**
   * The test case to restart the search from. If the field is absent, the search continues from its smallest failing
   * case so far, and remembers which candidates it has rejected.
   */
  readonly from?: Case<P>;
  /** Changes to the retry policy hold for all later searches. */
  readonly policy?: Partial<RetryPolicy>;
  /** The passes to run. The default is all of the reduction's passes. */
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
