/** A result folder remembers the job that it was made from, so that `explain` can go back to the whole input. */
import { readFile } from "node:fs/promises";
import { dirname, join, resolve } from "node:path";
import { prepare, type Job, type JobOptions } from "../input/job.ts";
import { UsageError } from "../system/errors.ts";
import { isDirectory, isFile, writeAtomically } from "../system/files.ts";
import type { Scope } from "../system/scope.ts";
import { withoutLeadingWords } from "../system/shell-line.ts";
import { quoteWords, splitWords } from "../system/shell.ts";
import { parseCommandLine, shellTextOf } from "../toolchains/command-line.ts";
import { takeVariables } from "../toolchains/command.ts";
import { findPipeline } from "../toolchains/index.ts";
import { isIreeTool, type Tool, type ToolLookup } from "../toolchains/tools.ts";
import { STATE_FOLDER } from "./folder.ts";
import { isOwn, markAsOwn } from "./ownership.ts";

const ORIGIN_FORMAT = 1;

type Origin = Omit<JobOptions, "match" | "signal" | "onEvent" | "confirm">;

const originIn = (folder: string): string => join(folder, STATE_FOLDER, "job.json");

/** Stores the job in the result folder. Commands are stored without their `NAME=value` words, which may be secrets. */
export async function saveOrigin(
  folder: string,
  { lookup, input, inputKey, compiler }: Job,
  options: JobOptions,
): Promise<void> {
  const { targets, iree, slower, rtol, atol, timeoutSeconds, maxMemoryBytes, opset, python, command } =
    options;
  const [run, against, againstRun] = [options.run, options.against, options.againstRun].map(
    (line) => line && withoutVariables(line),
  );
  const origin: Origin = {
    ...{
      cwd: lookup.cwd,
      input: input.name,
      targets,
      iree: iree ?? (isIreeTool(compiler.tool.name) ? dirname(compiler.tool.path) : undefined),
      run,
      against,
      againstRun,
      slower,
    },
    ...{ rtol, atol, timeoutSeconds, maxMemoryBytes, opset, python, provenance: options.provenance },
    command: command && [withoutVariables(shellTextOf(command, lookup.cwd) ?? quoteWords(command))],
  };
  const text = JSON.stringify({ format: ORIGIN_FORMAT, inputKey, origin });
  await markAsOwn(folder, text);
  await writeAtomically(originIn(folder), text);
}

async function readOrigin(
  folder: string,
): Promise<{ text: string; inputKey: string; origin: Origin } | undefined> {
  try {
    const text = await readFile(originIn(folder), "utf8");
    const stored = JSON.parse(text) as { format: number; inputKey: string; origin: Origin };
    return stored.format === ORIGIN_FORMAT ? { ...stored, text } : undefined;
  } catch {
    return undefined;
  }
}

/**
 * Rebuilds the job that a result folder was made from. Returns undefined if the folder is from a release that stored no
 * job, or if the input or the working folder has moved or changed. Preparing a job starts the programs that it names,
 * so a job that is not marked as the user's own is opened only if `isTrusted`.
 */
export async function reopenOrigin(
  folder: string,
  scope: Scope,
  isTrusted: boolean,
): Promise<Job | undefined> {
  const stored = await readOrigin(folder);
  if (!stored || !(isTrusted || isOwn(folder, stored.text))) return undefined;
  const { origin, inputKey } = stored;
  const { cwd = ".", input = "" } = origin;
  if (!isDirectory(cwd) || !isFile(resolve(cwd, input))) return undefined;
  try {
    const job = await prepare(origin, scope);
    return job.inputKey === inputKey ? job : undefined;
  } catch (error) {
    if (error instanceof UsageError) return undefined;
    throw error;
  }
}

/** Finds the tools that the stored job compiles with, and starts none of them. */
export async function toolsOfOrigin(folder: string, lookup: ToolLookup): Promise<Tool[] | undefined> {
  const stored = await readOrigin(folder);
  if (!stored) return undefined;
  try {
    const { command = ["iree-compile"], cwd = folder, iree } = stored.origin;
    const [{ commands }] = parseCommandLine(command, cwd);
    return (await findPipeline(commands, { ...lookup, cwd, iree })).map(({ tool }) => tool);
  } catch {
    return undefined;
  }
}

/**
 * Removes the `NAME=value` words from a command. A line that the shell parser rejects, such as flags with brackets in
 * them, is treated as a plain list of words.
 */
function withoutVariables(line: string): string {
  const countOfPrefix = (words: readonly string[]): number => {
    const rest = [...words];
    takeVariables(rest);
    return words.length - rest.length;
  };
  try {
    return withoutLeadingWords(line, countOfPrefix);
  } catch (error) {
    if (!(error instanceof UsageError)) throw error;
    const words = splitWords(line, "the command");
    return quoteWords(words.slice(countOfPrefix(words)));
  }
}
