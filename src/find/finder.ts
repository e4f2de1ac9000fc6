/** What the finders learn about the input, and how they hand it to the driver that reduces it. */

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
  /** The messages of all failures on each target, also those that `--match` leaves out. Empty without a verdict. */
  readonly targets: readonly { readonly name: string; readonly failures: readonly string[] }[];
  /** The targets on which the input was seen to pass all that the job asks for. */
  readonly passing: readonly string[];
}

export interface Observation extends InputFailures {
  readonly input: LoadedInput;
}

/** A distinct failure of the model, with every place at which `--all` has found it. */
export interface Blocker {
  readonly finding: Finding;
  /** What the failure's reproducer says about such places. It is absent until the failure has been reduced. */
  pattern?: Pattern;
  /** The ops of the input at which the failure occurs. */
  readonly sites: Set<Id>;
  readonly targets: Set<string>;
}

/** What the model does without the ops of its blockers. */
export type RemainderVerdict = "passes" | "fails" | "untried";

/** Takes findings as the finders make them. Each promise settles once the findings have been dealt with. */
export interface FindingSink {
  /** False if an earlier run has seen the whole input fail, so that trying pieces first has nothing to gain. */
  readonly wantsPieces: boolean;
  /** Takes the failure of a piece, while the whole input is still being compiled. */
  addPiece(start: StartingPoint, session: Session, jobs: () => number): Promise<void>;
  /** Takes the failures of the whole input, or of a log of it. */
  addInput(observation: Observation): Promise<void>;
  /** Takes a blocker when it is found, and again whenever it gains sites or targets. */
  addBlocker(blocker: Blocker, input: LoadedInput): Promise<void>;
}
