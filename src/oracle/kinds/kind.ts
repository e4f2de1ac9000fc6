import type { Program } from "../../mlir-edit/ir/ir.ts";
import type { Location } from "../../mlir-edit/ir/locations.ts";
import type { Flag } from "../../system/flags.ts";
import type { ProcessResult } from "../../system/process.ts";
import type { StageKind } from "../../toolchains/toolchain.ts";
import { countsIn } from "../parse/normalize.ts";

/** A failure without its kind. It is plain data, because the journal stores it. */
export interface FailureData {
  readonly stage: StageKind;
  /** The message without what varies between programs that have the same bug. Baselines store it. */
  readonly key: string;
  /** One line for people. */
  readonly message: string;
  /** The message with its notes, trimmed. */
  readonly details: string;
  /** The op that the tool names. */
  readonly op?: string;
  readonly locations: readonly Location[];
  /** The names of the dispatches that it mentions. */
  readonly dispatches?: readonly string[];
  readonly inCodegen?: boolean;
  /** It comes from the part of codegen before an executable is serialized. */
  readonly inTranslation?: boolean;
  /** The pass that was running, if the tool was asked to print its passes. */
  readonly pass?: string;
  /** For a link error: every symbol that is missing. The key names the first. */
  readonly symbols?: readonly string[];
  /** Where in the tool it happened, innermost first. Frames are comparable only within one build. */
  readonly frames?: readonly string[];
  /** For wrong values. `severity` is the largest error as a multiple of the tolerance. */
  readonly mismatch?: {
    readonly severity: number;
    readonly largestError: number;
    /** The positions of the results that are wrong. */
    readonly results?: readonly number[];
    /** Whether a second run gave the same values. Absent if there was none. */
    readonly isRepeatable?: boolean;
  };
}

/** A failure whose message is also its key, so the message must be the same for every program with the bug. */
export function plainFailure(stage: StageKind, message: string): FailureData {
  return { stage, key: message, message, details: message, locations: [] };
}

/** The `doubt` of a kind whose key leaves out the numbers of its message. */
export function changedCounts(wanted: FailureData, seen: FailureData): string | undefined {
  const [before, after] = [wanted, seen].map(({ message }) => countsIn(message).join(", "));
  return before === after
    ? undefined
    : `The numbers in the message have changed: the input's were ${before}, and these are ${after}.`;
}

/** How a tool ended. `output` is only the first 48 KB and last 16 KB that it printed; the rest is parsed from all. */
export interface ToolOutput extends Pick<ProcessResult, "exitCode" | "signal" | "exceeded" | "output"> {
  readonly stage: StageKind;
  /** The tool is the user's test script, which exits 0 when the program fails. */
  readonly isTestScript?: boolean;
  readonly diagnostics: readonly FailureData[];
  readonly linkErrors: readonly FailureData[];
  /** Present if it died of a signal, or printed a crash's banner or fatal message. */
  readonly crash?: FailureData;
}

/** How closely two failures match, the closest first. */
export const MATCHES = [
  "same",
  // Two crashes have the same message, and share most of their top frames.
  "similar-stack",
  // Two crashes have the same message, and share some frame. They are one bug if they happen in the same pass.
  "other-stack",
  // The evidence differs, but a flaky bug can do that. They are one bug only if the input shows both in some runs.
  "unlike",
  // Only the message is the same. Nothing more can be compared between two builds of a compiler.
  "same-key",
  "different",
] as const;

export type Match = (typeof MATCHES)[number];

type Evidence = Pick<FailureData, "frames" | "mismatch">;

/** What the lines of `repro.sh` may need to know. */
export interface CheckFacts {
  readonly timeoutSeconds?: number;
  readonly maxBytes?: number;
  /** For wrong values: the values of `--expected_output`, and the largest error that is still rounding. */
  readonly expected?: { readonly values: readonly string[]; readonly threshold: number };
}

/** All that depends on the kind of a failure. Most kinds need only `detect` and `grouping`. */
export interface KindRules {
  /** The failures of this kind in the output of a tool that has failed or exceeded a limit. */
  detect?(output: ToolOutput): readonly FailureData[];
  /** One run can show it beside other kinds, so those later in the table are asked too. */
  readonly occursWithOthers?: boolean;

  /** Every key that a failure counts as having. Default: its own. */
  keysOf?(failure: Pick<FailureData, "key" | "symbols">): readonly string[];
  /** Compares two failures whose keys match. Default: they are the same. */
  compare?(wanted: Evidence, seen: Evidence): Match;
  /** Whether the details of a candidate's failure leave open that it has the input's cause. Default: they do. */
  canShareCause?(wanted: FailureData, seen: FailureData): boolean;
  /** What a reader should know where the reproducer's failure is not just like the input's. */
  doubt?(wanted: FailureData, seen: FailureData): string | undefined;

  /** The limit that the tool exceeded. For "time", the result must also outlast the timeout by a margin. */
  readonly limit?: "time" | "memory";
  /** It comes with a stack, which can be lost, or can change as the program shrinks. */
  readonly hasStack?: boolean;
  /** It is found by comparing results with a reference's, so it needs the generic form, and is one bug per target. */
  readonly comparesResults?: boolean;
  /** Any edit can hide it by changing the values, so a cure says nothing about its cause. */
  readonly isHiddenByChance?: boolean;
  /** A compile that stops after an earlier phase can still show it. */
  readonly canStopEarly?: boolean;
  /** A parser or verifier reports invalid input with this kind, and that is no bug. */
  readonly canMeanInvalidInput?: boolean;
  /** Whether it probably comes from corrupt memory, and so shows in only some runs of a small program. */
  isMemoryFault?(failure: FailureData): boolean;

  /** Whether a candidate may be tested at all. `hasControl`: a control or a reference will check it too. */
  allows?(input: Program, candidate: Program, hasControl: boolean): boolean;
  /** Any edit can cause it, so a control must pass on every candidate, not only after a risky edit. */
  readonly controlsEveryEdit?: boolean;
  /** Whether this edit could itself cause such a failure. The whole message, numbers too, must then be unchanged. */
  needsExactMessage?(parent: Program, candidate: Program): boolean;

  /**
   * When a batch takes failures with one key for one bug, and reduces only one of them:
   * - `key`: always.
   * - `op`: when they point at the same kind of op.
   * - `stack`: when they have the same stack.
   * - `reproducer`: never. Each is reduced, and they are merged if the reproducers have the same kinds of op.
   * - `reproducer-and-target`: the same, but only on one target, since the key does not show whose fault it is.
   */
  readonly grouping: "key" | "op" | "stack" | "reproducer" | "reproducer-and-target";
  /** A few words for the names of folders and bug ids. Default: the kind's name. */
  topic?(failure: Pick<FailureData, "message" | "op">): string;
  /** Stands in place of the message in an issue's title. */
  readonly title?: string;
  /**
   * The lines of `repro.sh` that exit non-zero while the bug is there. `command` gives the command that fails, with
   * any further flags. Default: that command alone.
   */
  check?(command: (flags?: readonly Flag[]) => string, facts: CheckFacts, failure: FailureData): string[];
  /** The shell functions that those lines call. */
  shellFunctions?(facts: CheckFacts): string[];
}
