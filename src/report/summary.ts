import type { FailureKind } from "../oracle/failure.ts";

export const SUMMARY_FORMAT = 1;

/** `summary.json`. Later releases may add fields. */
export interface Summary {
  readonly format: typeof SUMMARY_FORMAT;
  /** Whether every reduction ran until no pass helped. */
  readonly complete: boolean;
  /** Compiler, runner and test-script processes started. */
  readonly calls: number;
  readonly seconds: number;
  /** How the input fares on each target: the messages of its failures. */
  readonly targets: readonly { readonly name: string; readonly failures: readonly string[] }[];
  readonly failures: readonly FailureSummary[];
  /** Other failures met on the way. `file` is the smallest program that showed one; it has not been reduced. */
  readonly sideFindings: readonly {
    readonly file: string;
    readonly kind: FailureKind;
    readonly message: string;
  }[];
}

export interface FailureSummary {
  /** Its folder, within the result folder. */
  readonly dir: string;
  readonly kind: FailureKind;
  readonly message: string;
  /** Where the input showed it. The reproducer is for the first. */
  readonly targets: readonly string[];
  /** Nested ops count; modules, functions and their returns do not. */
  readonly ops: { readonly before: number; readonly after: number };
  /** The compiler's release. */
  readonly compiler: string;
  /** Its flags, without the input and `-o`. */
  readonly compile: readonly string[];
  /** Those among them that the failure needs, besides the ones that choose the target and the phase. */
  readonly neededFlags?: readonly string[];
  /** The runner's flags, without `--module`. Paths are relative to `dir`. */
  readonly run?: readonly string[];
  /** What gives the right results, from the same inputs. */
  readonly reference?: {
    readonly compiler: string;
    readonly compile: readonly string[];
    readonly run: readonly string[];
  };
  /** How often it fails, if not always. */
  readonly rate?: { readonly failed: number; readonly runs: number };
  /** Whether weights or recorded values of the model are in the reproducer or beside it. */
  readonly keepsData: boolean;
  /** What a reader should know about this result. */
  readonly notes: readonly string[];
  /** Whether `repro.mlir` has been tested exactly as it is written. */
  readonly verified: boolean;
}
