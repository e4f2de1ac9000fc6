/** This module is the interface between the search and the oracle. */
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
  /**
   * For a failure at run time, this is the data for each argument. The oracle finds data for arguments that an edit
   * adds.
   */
  readonly inputs?: ReadonlyMap<Id, Tensor>;
}

/** Returns the flags of each stage, indexed by the stage's position in the pipeline. */
export const stageFlagsOf = <P>({ flags, laterFlags = [] }: Case<P>): (readonly Flag[] | undefined)[] => [
  flags,
  ...laterFlags,
];

export const withStageFlags = <P>(testCase: Case<P>, position: number, flags: readonly Flag[]): Case<P> =>
  position === 0
    ? { ...testCase, flags }
    : { ...testCase, laterFlags: testCase.laterFlags?.with(position - 1, flags) };

/**
 * Returns the words of all stages' flags. Each later stage that has not been dropped starts with `|` and its position.
 */
export const commandWordsOf = <P>(testCase: Case<P>): string[] =>
  stageFlagsOf(testCase).flatMap((flags, position) =>
    !flags ? [] : position === 0 ? wordsOf(flags) : [`|${position}`, ...wordsOf(flags)],
  );

export const isGeneric = (testCase: Case<Module>): testCase is Case => !isText(testCase.program);

/** The blame is the ops and names that a failure points at. */
export interface Blame {
  /** The ops that the failure points at, the likeliest first. */
  readonly ops: readonly Id[];
  /** The names of ops, dispatches and missing symbols in the failure's message. */
  readonly words: readonly string[];
}

export const NO_BLAME: Blame = { ops: [], words: [] };

export type Verdict =
  | { readonly kind: "same"; readonly blame: Blame; readonly inputs?: Case["inputs"] }
  /**
   * The candidate fails, but not with the failure being reduced. `record` saves that other failure for the report. The
   * search calls `record` in the order of the candidates, so that the report does not depend on `--jobs`.
   */
  | { readonly kind: "different"; readonly record?: () => Promise<void> }
  | { readonly kind: "passes" | "invalid" | "out-of-time" };

export interface TestRequest<P> {
  /** The case that the candidate was made from. */
  readonly parent: Case<P>;
  /**
   * Whether the edit can make the program invalid in a way that no verifier detects. If so, a second pipeline that
   * passed before the edit, such as a compile for another target, must pass after it too.
   */
  readonly needsControl: boolean;
  /** If true, the test is run ahead of its turn only to cache its outcome, and the search discards the verdict. */
  readonly isSpeculative?: boolean;
  /** This signal aborts once the verdict can make no difference to the search. */
  readonly signal: AbortSignal;
}

export type Oracle<P> = (candidate: Case<P>, request: TestRequest<P>) => Promise<Verdict>;
