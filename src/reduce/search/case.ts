/** What the search and the oracle say to each other. */
import type { Id, Program } from "../../mlir-edit/ir/ir.ts";
import type { Flag } from "../../system/flags.ts";
import type { Tensor } from "../../tensors/tensor.ts";

/** All of a reproducer that can shrink. */
export interface Case<P = Program> {
  readonly program: P;
  readonly flags: readonly Flag[];
  /** For a failure at run time: the data for each argument. The oracle finds it for those that an edit adds. */
  readonly inputs?: ReadonlyMap<Id, Tensor>;
}

/** Where a failure points. */
export interface Blame {
  /** The likeliest first. */
  readonly ops: readonly Id[];
  /** Names from the message: of ops, dispatches and missing symbols. */
  readonly words: readonly string[];
}

export type Verdict =
  | { readonly kind: "same"; readonly blame: Blame; readonly inputs?: Case["inputs"] }
  /** `note` records it as a side finding. The search calls it in order, so findings do not depend on `--jobs`. */
  | { readonly kind: "different"; readonly note?: () => Promise<void> }
  | { readonly kind: "passes" | "invalid" | "out-of-time" };

export interface TestRequest<P> {
  /** The case that the candidate was made from. */
  readonly parent: Case<P>;
  /** The edit can break rules that no verifier checks, so whatever handled the parent must handle the candidate. */
  readonly needsControl: boolean;
  /** The verdict will be thrown away. All that counts is that its calls are remembered. */
  readonly isSpeculative?: boolean;
  /** Aborts when the answer can no longer matter. */
  readonly signal: AbortSignal;
}

export type Oracle<P> = (candidate: Case<P>, request: TestRequest<P>) => Promise<Verdict>;
