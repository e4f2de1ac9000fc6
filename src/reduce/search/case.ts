/** The interface between the search and the oracle. */
import type { Id, Program } from "../../mlir-edit/ir/ir.ts";
import { isText, type Module } from "../../mlir-edit/module.ts";
import { wordsOf, type Flag } from "../../system/flags.ts";
import type { Tensor } from "../../tensors/tensor.ts";

/** A test case: the parts of a reproducer that can be reduced. */
export interface Case<P = Program> {
  readonly program: P;
  /** The flags of the pipeline's first stage. */
  readonly flags: readonly Flag[];
  /** The flags of each later stage that compiles, or undefined in the place of a stage that has been dropped. */
  readonly laterFlags?: readonly (readonly Flag[] | undefined)[];
  /** For a failure at run time, the data for each argument. The oracle finds data for the arguments that an edit adds. */
  readonly inputs?: ReadonlyMap<Id, Tensor>;
}

/** The flags of each stage, by the stage's position in the pipeline. */
export const stageFlagsOf = <P>({ flags, laterFlags = [] }: Case<P>): (readonly Flag[] | undefined)[] => [
  flags,
  ...laterFlags,
];

export const withStageFlags = <P>(testCase: Case<P>, position: number, flags: readonly Flag[]): Case<P> =>
  position === 0
    ? { ...testCase, flags }
    : { ...testCase, laterFlags: testCase.laterFlags?.with(position - 1, flags) };

/** The words of all stages, with a pipe before those of each later stage that is left. */
export const commandWordsOf = <P>(testCase: Case<P>): string[] =>
  stageFlagsOf(testCase).flatMap((flags, position) =>
    !flags ? [] : position === 0 ? wordsOf(flags) : [`|${position}`, ...wordsOf(flags)],
  );

export const isGeneric = (testCase: Case<Module>): testCase is Case => !isText(testCase.program);

/** Where a failure points. */
export interface Blame {
  /** The ops that the failure points at, the likeliest first. */
  readonly ops: readonly Id[];
  /** Names from the message: of ops, dispatches and missing symbols. */
  readonly words: readonly string[];
}

export const NO_BLAME: Blame = { ops: [], words: [] };

export type Verdict =
  | { readonly kind: "same"; readonly blame: Blame; readonly inputs?: Case["inputs"] }
  /** `record` keeps the failure as a side finding. The search calls it in order, so findings do not depend on `--jobs`. */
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
