/** A result folder remembers the job that it was made from, so that `explain` can go back to the whole input. */
import { readFile } from "node:fs/promises";
import { dirname, join, resolve } from "node:path";
import { prepare, type Job } from "../input/job.ts";
import type { ShrinkOptions } from "../options.ts";
import { UsageError } from "../system/errors.ts";
import { isFile, writeAtomically } from "../system/files.ts";
import type { Scope } from "../system/scope.ts";
import { quoteWords } from "../system/shell.ts";
import { shellTextOf } from "../toolchains/command-line.ts";
import { isIreeTool } from "../toolchains/tools.ts";
import { STATE_FOLDER } from "./folder.ts";

const ORIGIN_FORMAT = 1;

type Origin = Omit<ShrinkOptions, "match" | "signal" | "onEvent">;

/** The `NAME=value` words at the start of any command of a line. */
const ASSIGNMENTS =
  /(?<=(?:^|[|&;])\s*(?:env\s+)?)(?:(?=['"]?[A-Za-z_]\w*=)(?:'[^']*'|"[^"]*"|[^\s'"])+\s+)+/g;

const originIn = (folder: string): string => join(folder, STATE_FOLDER, "job.json");

/** Commands are stored without their `NAME=value` words, which may be secrets. */
export async function saveOrigin(
  folder: string,
  { lookup, input, inputKey, compiler }: Job,
  options: ShrinkOptions,
): Promise<void> {
  const { targets, iree, rtol, atol, timeoutSeconds, maxMemoryBytes, opset, python, command } = options;
  const bare = (line: string): string => line.replace(ASSIGNMENTS, "");
  const [run, against, againstRun] = [options.run, options.against, options.againstRun].map(
    (line) => line && bare(line),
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
    },
    ...{ rtol, atol, timeoutSeconds, maxMemoryBytes, opset, python },
    command: command && [bare(shellTextOf(command, lookup.cwd) ?? quoteWords(command))],
  };
  await writeAtomically(originIn(folder), JSON.stringify({ format: ORIGIN_FORMAT, inputKey, origin }));
}

/** Undefined if the folder is from a release that stored none, or if the input has moved or changed. */
export async function reopenOrigin(folder: string, scope: Scope): Promise<Job | undefined> {
  const stored = await readFile(originIn(folder), "utf8")
    .then((text) => JSON.parse(text) as { format: number; inputKey: string; origin: Origin })
    .catch(() => undefined);
  if (
    stored?.format !== ORIGIN_FORMAT ||
    !isFile(resolve(stored.origin.cwd ?? "", stored.origin.input ?? ""))
  )
    return undefined;
  try {
    const job = await prepare(stored.origin, scope);
    return job.inputKey === stored.inputKey ? job : undefined;
  } catch (error) {
    if (error instanceof UsageError) return undefined;
    throw error;
  }
}
