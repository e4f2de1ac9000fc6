/** A rewrite is a way to compute an op by other ops. It only proposes: the search decides what works and is right. */
import type { Op, Program } from "../mlir-edit/ir/ir.ts";
import type { Decomposition, FrameworkProcess } from "../toolchains/frameworks/framework-process.ts";

export interface Replacement {
  /** The words that follow the op's name in a description. They are the same at every op that gets this change. */
  readonly how: string;
  /**
   * The ops that take the op's place. They define the op's own result values, so that its users need no change. They
   * may use any value that the op or its support ops use.
   */
  readonly ops: readonly Op[];
  /** What the model would no longer accept or give. Such a replacement is offered, and never applied. */
  readonly narrows?: string;
  /** How to make the same change while a PyTorch model is exported. */
  readonly decomposition?: Decomposition;
}

export interface RewriteContext {
  /** The small program that holds the op. */
  readonly program: Program;
  /** The framework that the program came from, if it is at hand. */
  readonly framework?: FrameworkProcess;
  readonly signal: AbortSignal;
}

export interface Rewrite {
  /** Whether the rewrite cannot change any value, so that it counts even where nothing can check the values. */
  readonly isExact?: boolean;
  /** Whether the rewrite has to see the constants that an op takes, however large they are. */
  readonly needsWeights?: boolean;
  /** Returns the replacements to try for an op, the least invasive first. */
  propose(op: Op, context: RewriteContext): Replacement[] | Promise<Replacement[]>;
}
