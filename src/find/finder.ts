/**
 * This module defines the types that describe the input's failures, and the interface through which the code that finds
 * those failures hands them over to be reduced.
 */

import type { LoadedInput } from "../input/load.ts";
import type { Id } from "../mlir-edit/ir/ir.ts";
import type { Finding } from "../oracle/config.ts";
import type { StartingPoint } from "../reduce/reduce.ts";
import type { Session } from "../session/session.ts";
import type { Pattern } from "./blockers/pattern.ts";

/** How the whole input fails. */
export interface InputFailures {
  /** The distinct failures to reduce. */
  readonly failures: readonly Finding[];
  /**
   * The messages of all failures on each target, including those that `--match` leaves out. The list is empty if the
   * test of the whole input was stopped before it finished.
   */
  readonly targets: readonly { readonly name: string; readonly failures: readonly string[] }[];
  /** The targets on which the input was seen to pass every step that the job asks for. */
  readonly passing: readonly string[];
}

export interface Observation extends InputFailures {
  readonly input: LoadedInput;
}

/** A distinct failure of the model, with every place at which `--all` has found it. */
export interface Blocker {
  readonly finding: Finding;
  /** The pattern by which other places with this failure are found. It is absent until the failure has been reduced. */
  pattern?: Pattern;
  /** The ops of the input at which the failure occurs. */
  readonly sites: Set<Id>;
  readonly targets: Set<string>;
}

/** Whether the model passes once the ops of all its known failures are removed. */
export type RemainderVerdict = "passes" | "fails" | "untried";

/** A sink receives findings as soon as the finders make them. Each promise settles once the findings are handled. */
export interface FindingSink {
  /**
   * Whether to look for failures in small excerpts of the model while the whole model compiles. Doing so gains nothing
   * if an earlier run has already seen the whole model fail.
   */
  readonly wantsPieces: boolean;
  /** Receives a failure found in a small excerpt of the model, while the whole model is still being compiled. */
  addPiece(start: StartingPoint, session: Session, jobs: () => number): Promise<void>;
  /** Receives the failures of the whole input, or those that were read from a log of its compile. */
  addInput(observation: Observation): Promise<void>;
  /**
   * Receives a failure of the model when it is found, and again whenever it is seen at more ops or on more targets. The
   * caller need not wait for one call before it makes the next.
   */
  addBlocker(blocker: Blocker, input: LoadedInput): Promise<void>;
}
