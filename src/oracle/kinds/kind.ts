import type { Program } from "../../mlir-edit/ir/ir.ts";
import type { Location } from "../../mlir-edit/ir/locations.ts";
import type { Flag } from "../../system/flags.ts";
import type { ProcessResult } from "../../system/process.ts";
import type { Expectation } from "../../tensors/expectation.ts";
import type { StageKind } from "../../toolchains/toolchain.ts";
import { countsIn } from "../parse/normalize.ts";
import type { Timing } from "../timing/rounds.ts";

/** A failure without its kind. The fields must be plain data, because the journal stores them as JSON. */
export interface FailureData {
  readonly stage: StageKind;
  /** The message without the parts that vary between programs with the same bug. Baselines store this key. */
  readonly key: string;
  /** The key under which a result of an earlier release has stored this failure, if that differs from `key`. */
  readonly storedKey?: string;
  /** A one-line description of the failure, for people to read. */
  readonly message: string;
  /** The message with its notes, trimmed. */
  readonly details: string;
  /** The op that the tool names. */
  readonly op?: string;
  readonly locations: readonly Location[];
  /** The names of the dispatches that the error mentions. */
  readonly dispatches?: readonly string[];
  readonly inCodegen?: boolean;
  /** Whether the failure comes from the part of codegen that runs before an executable is serialized. */
  readonly inTranslation?: boolean;
  /** Whether the failure is known to come from the last phases, which compile the host's code. */
  readonly afterCodegen?: boolean;
  /** The pass that was running, if the tool was asked to print its passes. */
  readonly pass?: string;
  /** For a link error, this lists every missing symbol. The key names only the first. */
  readonly symbols?: readonly string[];
  /** The stack frames of the failure in the tool, innermost first. Frames are comparable only within one build. */
  readonly frames?: readonly string[];
  /** For a slowdown, these are the times of both sides. */
  readonly timing?: Timing;
  /** The cost of a call sways any time of this slowdown that is under this many seconds. */
  readonly blurredSeconds?: number;
  /** If one kind of op explains much of a slowdown, this is that op's ratio. A low one lets a reproducer keep less. */
  readonly opRatio?: number;
  /** How wrong the values are, if any are. `severity` is the largest error as a multiple of the tolerance. */
  readonly mismatch?: {
    readonly severity: number;
    /** The largest error of the worst result, and the error that it may have. NaN counts as the largest number. */
    readonly error: number;
    readonly allowed: number;
    /** The positions of the results that are wrong. */
    readonly results?: readonly number[];
    /** Whether a second run gave the same values. The field is absent if there was no second run. */
    readonly isRepeatable?: boolean;
  };
}

/** A failure whose message is also its key, so the message must be the same for every program with the bug. */
export function plainFailure(stage: StageKind, message: string): FailureData {
  return { stage, key: message, message, details: message, locations: [] };
}

/**
 * Returns a warning if the numbers in the reproducer's error message differ from those in the original message. Kinds
 * of failure that ignore numbers when matching messages use this to tell the reader of the change.
 */
export function changedCounts(wanted: FailureData, seen: FailureData): string | undefined {
  const [before, after] = [wanted, seen].map(({ message }) => countsIn(message).join(", "));
  return before === after
    ? undefined
    : `The numbers in the message have changed: the input's first such error has ${before}, and this one has ${after}.`;
}

/**
 * How a tool ended. `output` holds only the first 48 KB and the last 16 KB that the tool printed, but the other fields
 * are parsed from all of its output.
 */
export interface ToolOutput extends Pick<ProcessResult, "exitCode" | "signal" | "exceeded" | "output"> {
  readonly stage: StageKind;
  /** The tool is the user's test script, which exits 0 when the program fails. */
  readonly isTestScript?: boolean;
  readonly diagnostics: readonly FailureData[];
  readonly linkErrors: readonly FailureData[];
  /** The crash, if the tool died of a signal or printed a crash banner or a fatal error. */
  readonly crash?: FailureData;
}

/** How closely two failures match, the closest first. */
export const MATCHES = [
  "same",
  // Two crashes have the same message, and share most of their top frames.
  "similar-stack",
  // Two crashes have the same message and share some frame. The two count as one bug if they are in the same pass.
  "other-stack",
  // The stacks or the wrong values differ, as they can for a flaky bug. The two count as one bug only if repeated runs
  // of the input show both.
  "unlike",
  // Only the message is the same. Nothing more can be compared between two builds of a compiler.
  "same-key",
  "different",
] as const;

export type Match = (typeof MATCHES)[number];

type Evidence = Pick<FailureData, "frames" | "mismatch" | "timing" | "opRatio">;

/** `value` is the value of `--expected_output`. */
export interface ExpectedResult extends Omit<Expectation, "tensor"> {
  readonly value: string;
}

/** What the lines of `repro.sh` may need to know. */
export interface CheckFacts {
  readonly timeoutSeconds?: number;
  readonly maxBytes?: number;
  /** For wrong values, this says what each result should be. */
  readonly expected?: readonly ExpectedResult[];
}

/** All behaviour that depends on the kind of a failure. Most kinds need only `detect` and `grouping`. */
export interface KindRules {
  /** The failures of this kind in the output of a tool that has failed or exceeded a limit. */
  detect?(output: ToolOutput): readonly FailureData[];
  /** Whether one run can show this kind together with others. If so, the later kinds in the table are asked too. */
  readonly occursWithOthers?: boolean;

  /** Returns every key under which a failure matches. By default that is only the failure's own key. */
  keysOf?(failure: Pick<FailureData, "key" | "symbols">): readonly string[];
  /** Compares two failures whose keys match. By default they are the same. */
  compare?(wanted: Evidence, seen: Evidence): Match;
  /**
   * Whether a candidate's failure could have the same cause as the input's, given their details. The default is yes.
   */
  canShareCause?(wanted: FailureData, seen: FailureData): boolean;
  /**
   * Whether a failure is still the same after an edit that has kept every op, and has changed only shapes or data. The
   * default is yes.
   */
  survivesOtherData?(before: FailureData, after: FailureData): boolean;
  /** Returns a warning for the reader if the reproducer's failure differs from the input's in a way that matters. */
  doubt?(wanted: FailureData, seen: FailureData): string | undefined;

  /** The limit that the tool exceeded. For "time", the result must also outlast the timeout by a margin. */
  readonly limit?: "time" | "memory";
  /** Whether the failure comes with a stack trace, which can be lost or can change as the program shrinks. */
  readonly hasStack?: boolean;
  /**
   * Whether the failure is found by comparing results with a reference's. If so, reducing it needs the generic form,
   * and it counts as one bug per target.
   */
  readonly comparesResults?: boolean;
  /**
   * Whether the failure is found by timing the program against a reference. Such a failure also needs the generic form,
   * and counts as one bug per target. Its flags all stay, because the reference would keep any that are dropped.
   */
  readonly isTimed?: boolean;
  /**
   * Whether any edit can hide the failure just by changing the computed values. If so, an edit that makes the failure
   * disappear says nothing about its cause.
   */
  readonly isHiddenByChance?: boolean;
  /** Whether a compile that stops after an earlier phase can still show the failure. */
  readonly canStopEarly?: boolean;
  /** Whether a parser or verifier also reports invalid input with this kind of failure, in which case it is no bug. */
  readonly canMeanInvalidInput?: boolean;
  /** Whether the failure probably comes from corrupt memory, and so shows in only some runs of a small program. */
  isMemoryFault?(failure: FailureData): boolean;

  /**
   * Whether an edited program may be tested at all. `hasControl` is true if the program will also be checked with
   * commands that are known to work, such as those for another target, which would expose an edit that broke it.
   */
  allows?(input: Program, candidate: Program, hasControl: boolean): boolean;
  /**
   * Whether any edit can itself cause this kind of failure. If so, every edited program, and not only one from a risky
   * edit, must also pass with commands that are known to work, such as those for another target.
   */
  readonly controlsEveryEdit?: boolean;
  /** Whether this edit could itself cause such a failure. The whole message, numbers too, must then be unchanged. */
  needsExactMessage?(parent: Program, candidate: Program): boolean;

  /**
   * Says when a batch treats failures with the same key as one bug, and so reduces only one of them:
   * - `key`: always.
   * - `op`: when they point at the same kind of op.
   * - `stack`: when they have the same stack.
   * - `reproducer`: never. Each is reduced, and they are merged if the reproducers have the same kinds of op.
   * - `reproducer-and-target`: like `reproducer`, but within one target, as the key does not say which is at fault.
   */
  readonly grouping: "key" | "op" | "stack" | "reproducer" | "reproducer-and-target";
  /** A few words for the names of folders and bug ids. Default: the kind's name. */
  topic?(failure: Pick<FailureData, "message" | "op">): string;
  /** The text that replaces the failure's message in an issue's title. */
  readonly title?: string;
  /**
   * Matches what `repro.sh` or `repro.py` prints, followed by a line with its exit status, when it fails for this
   * reason. By default the output must hold the tool's own message.
   */
  readonly scriptShows?: RegExp;
  /**
   * The lines of `repro.sh` that exit non-zero while the bug is there. `command` gives the command that fails, with
   * any further flags. Default: that command alone.
   */
  check?(command: (flags?: readonly Flag[]) => string, facts: CheckFacts, failure: FailureData): string[];
  /** Returns the shell functions that the lines from `check` call. */
  shellFunctions?(facts: CheckFacts): string[];
}
