/**
 * This module is the entry point of the library and of the main command. A script with one failing compile gives a
 * single reduction, and a script with several gives a batch.
 */
import { basename, resolve } from "node:path";
import { LimitError } from "./mlir-edit/syntax/limits.ts";
import { isBatchSummary, type BatchSummary } from "./result/batch-summary.ts";
import { captureCompiles } from "./input/script/capture.ts";
import { passesWhenRepeated, type Compile } from "./input/script/compile.ts";
import { savedCompiles } from "./input/script/saved-temps.ts";
import { isScriptCommand } from "./input/script/script-command.ts";
import { validateOptions, type ShrinkOptions } from "./options.ts";
import { summaryIn, type Summary } from "./result/summary.ts";
import { forgetCommand, lockResultFolder } from "./session/folder.ts";
import { hasMarks } from "./session/ownership.ts";
import { noticesOf } from "./session/session.ts";
import { compileStoreIn, storeCapture, storedCompiles } from "./session/stored-capture.ts";
import { shrinkProgram } from "./shrink.ts";
import { EnvironmentError, NoMatchError, NothingFailsError, UsageError } from "./system/errors.ts";
import { withScope, type Scope } from "./system/scope.ts";

export interface ShrinkResult {
  /** The result folder's absolute path. */
  readonly folder: string;
  readonly summary: Summary;
  /**
   * This is set if a script had several failing compiles, which were run as a batch. `summary.failures` then holds the
   * batch's bugs.
   */
  readonly batch?: BatchSummary;
}

/**
 * Reduces a failing program, or the failing compiles of a script, to one reproducer for each distinct failure.
 * Rejects with a `UsageError` for bad input, and with a `NothingFailsError` if there is no failure.
 */
export async function shrink(given: ShrinkOptions): Promise<ShrinkResult> {
  const options = validateOptions(given);
  const { input, command, iree } = options;
  const { notify } = noticesOf(options.onEvent);
  const cwd = resolve(options.cwd ?? ".");
  let compiles: readonly Compile[] = [];
  return withScope(options, async (scope) => {
    const mayBeSaved = input !== undefined && !command;
    if (mayBeSaved)
      compiles = await savedCompiles(resolve(cwd, input), options, { scope, notify, cwd, iree });
    if (compiles.length === 0 && !(await isScriptCommand(options))) return shrinkProgram(options, scope);

    const output = resolve(cwd, options.output ?? defaultFolder(options));
    if (compiles.length === 0) compiles = await compilesOfScript(options, output, scope);
    const [only, ...others] = compiles;
    if (only && others.length === 0) return shrinkProgram({ ...options, ...only, output }, scope);
    const { batchOfCompiles } = await import("./batch/batch.ts");
    const { folder, summary } = await batchOfCompiles(
      compiles,
      { ...options, output, notify, signal: scope.signal },
      scope,
    );
    return { folder, summary: { ...summary, targets: [], sideFindings: [] }, batch: summary };
  }).catch((error: unknown) => {
    if (error instanceof LimitError) throw new UsageError(`Cannot reduce this: ${error.message}.`);
    const failed = compiles.find(({ hasFailed }) => hasFailed);
    const hasPassed = error instanceof NothingFailsError && !(error instanceof NoMatchError);
    throw failed && hasPassed ? new EnvironmentError(passesWhenRepeated(failed.name)) : error;
  });
}

function defaultFolder({ input, command = [] }: ShrinkOptions): string {
  const stem =
    input ?? command.find((word) => /\.(py|sh)$/.test(word)) ?? command.find((word) => !word.includes("="));
  return `${basename(resolve(stem ?? "")).replace(/\.\w+$/, "")}.shrink`;
}

async function compilesOfScript(
  options: ShrinkOptions,
  folder: string,
  scope: Scope,
): Promise<readonly Compile[]> {
  await lockResultFolder(folder, {}, scope);
  const stored = (await goesOnWithRun(options, folder)) ? await storedCompiles(folder, options) : undefined;
  if (stored) {
    noticesOf(options.onEvent).notify(
      "The script and the files that it read are unchanged, so it is not run again.",
    );
    return stored;
  }
  const capture = await captureCompiles(options, compileStoreIn(folder), scope);
  await storeCapture(folder, options, capture);
  // A result folder refuses to resume with a different compile command. Earlier releases recorded fewer of a script's
  // compile flags and no environment variables, so their record is dropped to let their runs resume.
  if (!hasMarks(folder)) await forgetCommand(folder);
  return capture.compiles;
}

/**
 * Returns whether the run in the folder has more to do, in which case the script need not be run again. A user who
 * repeats a finished run wants to know whether the script still fails.
 */
async function goesOnWithRun({ all, explain, patch }: ShrinkOptions, folder: string): Promise<boolean> {
  const summary = await summaryIn(folder);
  if (!summary?.complete) return true;
  const jobs = jobsIn(summary);
  const hasAll = jobs.some(({ remainder }) => remainder);
  const isExplained = summary.failures.some(({ explanation }) => explanation);
  return (!!all && !hasAll) || (!!explain && !isExplained) || (!!patch && !jobs.some((job) => job.patch));
}

const jobsIn = (summary: Summary | BatchSummary): readonly Pick<Summary, "remainder" | "patch">[] =>
  isBatchSummary(summary) ? summary.jobs : [summary];
