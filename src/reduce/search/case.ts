/** The interface between the search and the oracle. */
import type { Id, Program } from "../../mlir-edit/ir/ir.ts";
import { isText, type Module } from "../../mlir-edit/module.ts";
import type { Flag } from "../../system/flags.ts";
import type { Tensor } from "../../tensors/tensor.ts";

/** A test case: the parts of a reproducer that can be reduced. */
export interface Case<P = Program> {
  readonly program: P;
  readonly flags: readonly Flag[];
  /** For a failure at run time: the data for each argument. The oracle finds it for those that an edit adds. */
  readonly inputs?: ReadonlyMap<Id, Tensor>;
}

export const isGeneric = (testCase: Case<Module>): testCase is Case => !isText(testCase.program);

/** Where a failure points. */
export interface Blame {
  /** The likeliest first. */
  readonly ops: readonly Id[];
  /** Names from the message: of ops, dispatches and missing symbols. */
  readonly words: readonly string[];
}

export const NO_BLAME: Blame = { ops: [], words: [] };

export type Verdict =
  | { readonly kind: "same"; readonly blame: Blame; readonly inputs?: Case["inputs"] }
  /** `record` keeps it as a side finding. The search calls it in order, so findings do not depend on `--jobs`. */
  | { readonly kind: "different"; readonly record?: () => Promise<void> }
  | { readonly kind: "passes" | "invalid" | "out-of-time" };

export interface TestRequest<P> {
  /** The case that the candidate was made from. */
  readonly parent: Case<P>;
  /** The edit can break rules that no verifier checks, so a control that passed on the parent must pass on it. */
  readonly needsControl: boolean;
  /** The verdict will be thrown away. The test is run only so that its outcome is in the journal early. */
  readonly isSpeculative?: boolean;
  /** Aborts when the answer can no longer matter. */
  readonly signal: AbortSignal;
}

export type Oracle<P> = (candidate: Case<P>, request: TestRequest<P>) => Promise<Verdict>;
