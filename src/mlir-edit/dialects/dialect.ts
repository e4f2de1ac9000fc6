import type { Op, Value } from "../ir/ir.ts";

/**
 * What the generic form does not say about the ops of a dialect, or of a family of dialects. Every part is optional.
 * A missing or wrong entry costs a rejected candidate, not a wrong result, unless its comment says otherwise.
 */
export interface Dialect {
  /** The names of all its ops. For an op that no dialect claims, `hoistable` and `seesOuterValues` are assumed. */
  readonly ops?: RegExp;
  /** The ops that have each trait, by full name or by pattern. */
  readonly traits?: { readonly [T in Trait]?: readonly (string | RegExp)[] };
  /** Patterns for types as the generic form prints them, without flags. */
  readonly types?: {
    /** Tensors: the data at which a program is cut. */
    readonly tensor?: RegExp;
    /** A whole tensor type with a known rank. Group 1 is its sizes, separated by `x` or `,`, and group 2 its element type. */
    readonly rankedTensor?: RegExp;
    /** Only the sizes of a shaped type, anywhere in a text. Without it, shapes are not reduced. */
    readonly dimensions?: RegExp;
    /** Values that configure an op rather than carry data. They keep the model's values. */
    readonly setting?: RegExp;
    /** Values that an op waits on. A reduction at run time keeps those waits. */
    readonly fence?: RegExp;
  };
  /** Patterns for the names of attributes, without flags. */
  readonly attributes?: {
    /** Never dropped, because they choose the kind of input or the device. */
    readonly essential?: RegExp;
    /** May be dropped, although the name has no dialect prefix. Those with a prefix always may. */
    readonly optional?: RegExp;
    /** Their numbers are dimensions. Resizing leaves the numbers of all other attributes alone. */
    readonly sizes?: RegExp;
  };
  /** For ops that pass values through their regions, by op name: one entry for each value that can be dropped. */
  readonly carriedValues?: Readonly<Record<string, (op: Op) => CarriedValue[]>>;
  /** The name of the op that makes a constant of this tensor type beside `neighbour`, if not `arith.constant`. */
  tensorConstant?(type: string, neighbour: Op): string | undefined;
  /** The same for a scalar or a vector, beside an op that is `lowLevel`. */
  scalarConstant?(neighbour: Op): string | undefined;
  /** Whether `op` leaves the contents of its operand unread. `isUsed` says whether a value has any user. */
  ignoresContents?(op: Op, operand: Value, isUsed: (value: Value) => boolean): boolean;
}

export type Trait =
  | "module"
  /** A function whose signature may be edited. It has a `function_type`, and ends in ops with the `return` trait. */
  | "function"
  | "return"
  /** It names its function in `callee`. */
  | "call"
  /** Any other function. It gets a neutral name unless it has no body, and its `function_type` may be edited. */
  | "functionLike"
  /** It holds functions as a module does, but counts as an op. */
  | "container"
  /** Where a dialect is not known, only these count as terminators. */
  | "terminator"
  /** A body that runs when the module is loaded. */
  | "initializer"
  /** Holds the code of a dispatch. */
  | "executable"
  /** A symbol that the `symbols` pass must not remove. */
  | "requiredSymbol"
  /** A symbol that tools look for by name, so it is not renamed. */
  | "fixedName"
  | "constant"
  /** It can be removed once its results are unused. */
  | "pure"
  /** Its result is a tensor that holds no values yet. A wrong-values reproducer may not start to read one. */
  | "uninitialized"
  /** It only makes an empty tensor or a list, so it is not listed among a reproducer's kinds of op. */
  | "trivial"
  /** It wraps an op of another framework, named in its `name` or `call_target_name`. Its traits include that op's. */
  | "opaque"
  /** No verifier checks its shapes. Without this trait, a reduction may end at shapes that make no sense. */
  | "unverified"
  /** Its first result has the elements of its first operand. */
  | "reshape"
  /** Its constant operands after the first are axes, modes or strides, so they keep the model's values. */
  | "takesSettings"
  /** Its constant operands may be dimensions, so resizing changes them. */
  | "takesSizes"
  /** It uses integer data as indices or sizes, so such data is never made up for it. */
  | "indexing"
  /** Ops beside it cannot be `arith` constants. */
  | "lowLevel"
  /** It defines, loads or stores a global. */
  | "global"
  | "globalStore"
  /** What it gives can depend on earlier ops that have no result. */
  | "readsState"
  /** Removing it can change which memory is accessed. */
  | "accessesMemory"
  /** It makes a buffer that holds no values yet. */
  | "allocates"
  /** It reads its buffer, and writes to none. */
  | "onlyLoads"
  /** It reads or writes at an index that `-generate-runtime-verification` does not check. */
  | "uncheckedAccess"
  /** It waits on a fence. */
  | "await"
  /** A terminator with one successor. */
  | "jump"
  /** A terminator with two successors. */
  | "conditionalJump"
  | "switch"
  /** Its blocks end without a terminator. */
  | "noTerminator"
  /** Its regions may use the values of the enclosing function. */
  | "seesOuterValues"
  /** Its body means the same outside it. */
  | "hoistable"
  /** It is valid only inside its parent op. */
  | "needsParent"
  /** It is still valid with no results. */
  | "resultsOptional"
  /** A loop that captures outer values, so a carried value can be replaced by its initial one. */
  | "loop"
  /** A loop whose first three operands are its start, end and step, and whose first block argument is its counter. */
  | "countedLoop"
  /** A loop whose own regions decide when it ends. */
  | "conditionalLoop";

/** The positions that one value takes in an op with regions. `args` and `yields` have an entry for each region. */
export interface CarriedValue {
  readonly operands?: readonly number[];
  readonly args?: readonly (readonly number[])[];
  readonly yields?: readonly (readonly number[])[];
  readonly result?: number;
}

export const perResult = (op: Op, positions: (i: number, count: number) => CarriedValue): CarriedValue[] =>
  op.results.map((_, i) => ({ ...positions(i, op.results.length), result: i }));

/** For an `if` or a `switch`, where every region yields all the results. */
export const branchResults = (op: Op): CarriedValue[] =>
  perResult(op, (i) => ({ yields: op.regions.map(() => [i]) }));
