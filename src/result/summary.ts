import { readFile } from "node:fs/promises";
import { basename, dirname, join, resolve } from "node:path";
import type { FailureKind } from "../oracle/kinds/index.ts";
import type { FrameworkVersion } from "../oracle/references/values.ts";
import { messageOf, UsageError } from "../system/errors.ts";
import { isFile, writeAtomically } from "../system/files.ts";
import { decodeText } from "../system/text.ts";
import type { Tolerance } from "../tensors/compare.ts";
import { REPRO_FILE } from "../verify/recipe.ts";

export const SUMMARY_FORMAT = 1;

/** `summary.json`. Later releases may add fields. */
export interface Summary {
  readonly format: typeof SUMMARY_FORMAT;
  /** Whether every reduction ran until no pass helped. */
  readonly complete: boolean;
  /** Compiler, runner and test-script processes started. */
  readonly calls: number;
  readonly seconds: number;
  /** The messages of the input's failures on each target. Empty if the whole input was not seen to fail. */
  readonly targets: readonly { readonly name: string; readonly failures: readonly string[] }[];
  readonly failures: readonly FailureSummary[];
  /** With `--all`: what the model does without the ops of those failures. */
  readonly remainder?: "passes" | "fails" | "untried";
  /** Other failures met on the way. `file` is the smallest program that showed one. */
  readonly sideFindings: readonly {
    readonly file: string;
    readonly kind: FailureKind;
    readonly message: string;
    /** False for one that was found in a piece during the first compile. Only those have been reduced. */
    readonly seenInInput?: boolean;
  }[];
}

export interface FailureSummary {
  /** Its folder, within the result folder. */
  readonly dir: string;
  readonly kind: FailureKind;
  readonly message: string;
  /** The message without what varies. With `kind`, it tells whether a later build fails the same way. */
  readonly key: string;
  /** The op of the reproducer that the failure is blamed on. */
  readonly op?: string;
  /** The distinct kinds of op in the reproducer, without constants and the like. */
  readonly opKinds: readonly string[];
  /** Where the input showed it. The reproducer is for the first. */
  readonly targets: readonly string[];
  /** Nested ops count; modules, functions and their returns do not. */
  readonly ops: { readonly before: number; readonly after: number };
  /** The program that fails, such as `iree-compile`, and its release. */
  readonly tool: string;
  readonly compiler: string;
  /** For IREE's wheels: the version with its date, such as `3.14.0rc20261115`. */
  readonly build?: string;
  /** Its flags, without the input and `-o`. */
  readonly compile: readonly string[];
  /** For a pipeline: the commands after that one, each with its program first. The last is the one that fails. */
  readonly laterStages?: readonly (readonly string[])[];
  /** For a miscompile: the commands whose output is right. */
  readonly comparedWith?: readonly (readonly string[])[];
  /** Those in `compile` that the failure needs, besides the ones that choose the target and the phase. */
  readonly neededFlags?: readonly string[];
  /** The runner's flags, without `--module`. Paths are relative to `dir`. */
  readonly run?: readonly string[];
  /** What gives the right results, from the same inputs: other commands, or a framework. */
  readonly reference?: ReferenceSummary;
  /** The framework that accepts the reproducer as a legal program. */
  readonly acceptedBy?: FrameworkVersion;
  /** Where its ops stand in the user's model. They are never put into what is filed. */
  readonly sites?: readonly Site[];
  /** False if a part of the model shows it, and the whole was not seen to. */
  readonly seenInInput?: boolean;
  readonly explanation?: Explanation;
  /** Files that show it in the framework's terms, such as `repro.py`. */
  readonly frameworkFiles?: readonly string[];
  /** For wrong values: the right results, as values of `--expected_output`. */
  readonly expected?: readonly string[];
  /** The options that define the failure. */
  readonly limits?: {
    readonly timeoutSeconds?: number;
    readonly maxMemoryBytes?: number;
    readonly tolerance?: Tolerance;
  };
  /** The first phase of the compiler that does not complete. */
  readonly phase?: string;
  /** Whether there is a `dispatch.mlir`. */
  readonly dispatch?: boolean;
  /** What to use on another machine for a flag that says `host`. */
  readonly hostWarning?: string;
  /** How often it fails, if not always. */
  readonly rate?: { readonly failed: number; readonly runs: number };
  /** For a crash: the top of its stack, as offsets that hold only for this build of the tool. */
  readonly frames?: readonly string[];
  /** Whether weights or recorded values of the model are in the reproducer or beside it. */
  readonly keepsData: boolean;
  /** What a reader should know about this result. */
  readonly notes: readonly string[];
  /** Whether `repro.mlir` has been tested exactly as it is written. */
  readonly verified: boolean;
}

/** For a framework, `compiler` is its name and version, and there are no flags. */
interface ReferenceSummary extends Partial<FrameworkVersion> {
  readonly compiler: string;
  readonly compile: readonly string[];
  readonly run: readonly string[];
}

export interface Site {
  /** A file's base name and a line, or the name of an ONNX node. */
  readonly at: string;
  readonly op: string;
}

/** What `explain` has found. Each finding rests on a run. */
export interface Explanation {
  /** The compiler's pass that fails. */
  readonly pass?: string;
  /** Those that it fails in less often, in other runs of the same command. */
  readonly otherPasses?: readonly string[];
  /** The passes that `pass.mlir` runs. Absent if no short run of passes shows the failure, and there is no such file. */
  readonly testedPasses?: readonly string[];
  /** Where the pass only checks the program: the op that it rejects, and the pass that made that op. */
  readonly origin?: { readonly op: string; readonly pass: string };
  /** What the failure needs, and what it does not, in plain words. */
  readonly conditions: readonly string[];
  /** How `twin.mlir` differs from the reproducer. */
  readonly twin?: { readonly change: string; readonly diff: string };
  readonly workarounds: readonly Workaround[];
  /** These get the reproducer to pass, but the input then fails in another way. */
  readonly partialWorkarounds?: readonly Workaround[];
  readonly seconds: number;
}

export interface Workaround {
  /** To add to the command. */
  readonly flags: readonly string[];
  /** To use in place of the one that fails. */
  readonly release?: string;
  readonly checkedOn: "reproducer" | "input";
  /** Whether the reproducer was also run with it, and gave the right values. */
  readonly valuesChecked: boolean;
  /** The flag turns a check off or raises its limit, so what the check found is still there. */
  readonly silencesCheck?: boolean;
}

/** Reads back what an earlier run wrote. */
export async function readSummary<T extends Pick<Summary, "format" | "failures"> = Summary>(
  path: string,
): Promise<T> {
  let summary: Partial<T> | null;
  try {
    summary = JSON.parse(decodeText(await readFile(path))) as Partial<T> | null;
  } catch (error) {
    throw new UsageError(`Cannot read the summary ${path}: ${messageOf(error)}`);
  }
  if (Number(summary?.format) > SUMMARY_FORMAT)
    throw new UsageError(`${path} was written by a newer mlir-shrink. Upgrade to read it.`);
  const isWhole =
    Array.isArray(summary?.failures) &&
    summary.failures.every(
      (failure: Partial<T["failures"][number]> | null) =>
        typeof failure?.key === "string" &&
        /^(?!\.)[\w./-]+$/.test(failure.dir ?? "") &&
        !failure.dir?.includes(".."),
    );
  if (summary?.format !== SUMMARY_FORMAT || !isWhole)
    throw new UsageError(`${path} is not a summary.json of mlir-shrink.`);
  return summary as T;
}

/** The summary in a result folder, if there is one that can be read. */
export const summaryIn = (folder: string): Promise<Summary | undefined> =>
  readSummary(join(folder, "summary.json")).catch(() => undefined);

/** The failures with a reproducer in a result folder, or the one whose own folder `dir` is. */
export async function storedFailuresAt(dir: string): Promise<{ root: string; failures: FailureSummary[] }> {
  const path = resolve(dir);
  const root = [path, dirname(path), dirname(dirname(path))].find((folder) =>
    isFile(join(folder, "summary.json")),
  );
  const stored = root === undefined ? [] : (await readSummary(join(root, "summary.json"))).failures;
  const failures = stored.filter(
    (failure) =>
      (root === path || basename(failure.dir) === basename(path)) &&
      isFile(join(root ?? "", failure.dir, REPRO_FILE)),
  );
  if (root === undefined || failures.length === 0)
    throw new UsageError(
      `${dir} is not a result of mlir-shrink. Give the result folder, or one failure's folder in it.`,
    );
  return { root, failures };
}

/** Write it after the folder's other files, because any that is newer counts as edited by the user. */
export const writeSummary = (folder: string, summary: object): Promise<void> =>
  writeAtomically(join(folder, "summary.json"), `${JSON.stringify(summary, null, 2)}\n`);
