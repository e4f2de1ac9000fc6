import type { Op, Value } from "../ir/ir.ts";

/**
 * Describes what the generic form does not say about the ops of a dialect, or of a family of dialects. Every field is
 * optional. A missing or wrong entry only causes a rejected candidate, not a wrong result, unless the entry's comment
 * says otherwise.
 */
export interface Dialect {
  /**
   * Matches the names of all ops of the dialect. An op that no dialect matches is assumed to have the traits
   * `hoistable` and `seesOuterValues`, unless it is `functionLike`, a `container` or has a `fixedName`.
   */
  readonly ops?: RegExp;
  /** The ops that have each trait, by full name or by pattern. */
  readonly traits?: { readonly [T in Trait]?: readonly (string | RegExp)[] };
  /** Patterns that match types as the generic form prints them. The patterns must not have regex flags. */
  readonly types?: {
    /**
     * Matches tensor types. When the op that produces a tensor is removed, the tensor can become a function argument.
     */
    readonly tensor?: RegExp;
    /**
     * Matches a whole tensor type of known rank. Group 1 captures the sizes, separated by `x` or `,`, and group 2
     * captures the element type.
     */
    readonly rankedTensor?: RegExp;
    /** Matches only the sizes of a shaped type, anywhere in a text. Shapes are not reduced without this pattern. */
    readonly dimensions?: RegExp;
    /** Matches the types of values that configure an op rather than carry data. A reduction leaves them unchanged. */
    readonly setting?: RegExp;
    /** Matches the types of values that an op waits on. Reducing a run-time failure keeps those waits. */
    readonly fence?: RegExp;
  };
  /** Patterns that match the names of attributes. The patterns must not have regex flags. */
  readonly attributes?: {
    /** Matches attributes that are never dropped, because they select the kind of input or the device. */
    readonly essential?: RegExp;
    /**
     * Matches attributes that may be dropped although their name has no dialect prefix. An attribute with a prefix may
     * be dropped unless it is `essential`.
     */
    readonly optional?: RegExp;
    /** Matches attributes whose numbers are dimensions. Resizing leaves the numbers in all other attributes alone. */
    readonly sizes?: RegExp;
  };
  /**
   * Describes the ops that pass values through their regions, such as loops with loop-carried values, keyed by op name.
   * Each function lists the op's carried values, with the positions to delete in order to drop each one.
   */
  readonly carriedValues?: Readonly<Record<string, (op: Op) => CarriedValue[]>>;
  /**
   * Returns the name of the op to use for a new constant of this tensor type, which will be inserted next to the op
   * `neighbour`. Returns undefined if the dialect has no alternative to `arith.constant`.
   */
  tensorConstant?(type: string, neighbour: Op): string | undefined;
  /** Returns the name of the op that creates a scalar or vector constant next to a `lowLevel` op. */
  scalarConstant?(neighbour: Op): string | undefined;
  /**
   * Returns the ops that define `target` as `source` in another element type, if `neighbour` is of this dialect.
   * `elements` has the element types of the two.
   */
  conversion?(
    source: Value,
    target: Value,
    elements: readonly [string, string],
    neighbour: Op,
  ): Op[] | undefined;
  /**
   * Returns true if a number is the code of an element type. `attribute` holds the number, either in `user` itself or
   * in a constant that `user` takes. `element` is that of the user's first result.
   */
  isTypeCode?(attribute: string, code: number, element: string | undefined, user: Op): boolean;
  /** Returns true if `op` never reads the contents of `operand`. `isUsed` says whether a value has any user. */
  ignoresContents?(op: Op, operand: Value, isUsed: (value: Value) => boolean): boolean;
}

export type Trait =
  | "module"
  /**
   * The op is a function whose signature may be edited. It has a `function_type`, and ends in ops with the `return`
   * trait.
   */
  | "function"
  | "return"
  /** The op calls the function that its `callee` attribute names. */
  | "call"
  /**
   * The op is any other kind of function. Its `function_type` may be edited, and it is given a neutral name unless it
   * has no body.
   */
  | "functionLike"
  /**
   * The op holds functions as `builtin.module` does. Unlike a module, the op is included in the op count that measures
   * the size of a program.
   */
  | "container"
  /** The op ends a block. In an unknown dialect, only ops with this trait or with successors count as terminators. */
  | "terminator"
  /** The op's body runs when the module is loaded. */
  | "initializer"
  /** The op holds the code of a dispatch. */
  | "executable"
  /** The op defines a symbol that the `symbols` pass must not remove. */
  | "requiredSymbol"
  /** The op defines a symbol that tools look up by name, so the symbol is never renamed. */
  | "fixedName"
  | "constant"
  /** The op can be removed once its results are unused. */
  | "pure"
  /**
   * The op's result is an uninitialized tensor. When wrong values are being reduced, an edit must not introduce a read
   * of such a tensor.
   */
  | "uninitialized"
  /**
   * The op only creates an empty tensor or a list, so it is left out when the kinds of op in a reproducer are listed.
   */
  | "trivial"
  /**
   * The op wraps an op of another framework, which its `name` or `call_target_name` attribute names. The wrapper also
   * has the traits of the wrapped op.
   */
  | "opaque"
  /** The op's region is implied by its name, so the user has not written the ops in it. */
  | "hasImplicitBody"
  /**
   * The op applies its region to elements in an order that is left open, starting from its operands of rank 0. With
   * another region or another start, the results of two compilers could differ without a bug.
   */
  | "combines"
  /** The op is so basic that, in the body of a reduction or a loop nest, a failure is blamed on the op around it. */
  | "plainArithmetic"
  /** No verifier checks the op's shapes. If this trait is missing, a reduction may end with inconsistent shapes. */
  | "unverified"
  /** The op's first result has the same elements as its first operand. */
  | "reshape"
  /** The op's constant operands after the first are axes, modes or strides, so a reduction leaves them unchanged. */
  | "takesSettings"
  /** The op's constant operands may be dimensions, so resizing changes them. */
  | "takesSizes"
  /** The op uses integer data as indices or sizes, so integer inputs are never generated for a program that has it. */
  | "indexing"
  /**
   * The op is a division or a remainder, and its second operand is the divisor. If this trait is missing, made-up
   * integers may divide by zero.
   */
  | "divides"
  /** The op's result has the values of its first operand, in another element type or repeated to a larger shape. */
  | "converts"
  /** The op is in low-level code, where `arith.constant` cannot be used. */
  | "lowLevel"
  /** The op defines, loads or stores a global. */
  | "global"
  | "globalStore"
  /** The op stores its first operand in a global, or in the mutable tensor that is its second operand. */
  | "storesState"
  /** The op's results can depend on the side effects of earlier ops that have no result. */
  | "readsState"
  /** Removing the op can change which memory is accessed. */
  | "accessesMemory"
  /** The op allocates an uninitialized buffer. */
  | "allocates"
  /** The op reads from its buffer and does not write to any buffer. */
  | "onlyLoads"
  /** The op reads or writes at an index that `-generate-runtime-verification` does not check. */
  | "uncheckedAccess"
  /** The op waits on a fence. */
  | "await"
  /** The op is a terminator with one successor. */
  | "jump"
  /** The op is a terminator with two successors. */
  | "conditionalJump"
  | "switch"
  /** The op's blocks end without a terminator. */
  | "noTerminator"
  /** The op's regions may use the values of the enclosing function. */
  | "seesOuterValues"
  /** The op's body keeps its meaning when it is moved out of the op. */
  | "hoistable"
  /** The op is valid only inside its parent op. */
  | "needsParent"
  /** The op is still valid if all of its results are dropped. */
  | "resultsOptional"
  /** The op is a loop that can use outer values, so a loop-carried value can be replaced by its initial value. */
  | "loop"
  /**
   * The op is a loop whose first three operands are its start, end and step, and whose first block argument is its
   * counter.
   */
  | "countedLoop"
  /** The op is a loop whose exit condition is computed in its own regions. */
  | "conditionalLoop";

/**
 * The positions at which one value appears as it passes through an op with regions. `args` and `yields` have an entry
 * for each region.
 */
export interface CarriedValue {
  readonly operands?: readonly number[];
  readonly args?: readonly (readonly number[])[];
  readonly yields?: readonly (readonly number[])[];
  readonly result?: number;
}

export const perResult = (op: Op, positions: (i: number, count: number) => CarriedValue): CarriedValue[] =>
  op.results.map((_, i) => ({ ...positions(i, op.results.length), result: i }));

/** Lists the carried values of an `if` or a `switch`, in which every region yields all the results. */
export const branchResults = (op: Op): CarriedValue[] =>
  perResult(op, (i) => ({ yields: op.regions.map(() => [i]) }));
