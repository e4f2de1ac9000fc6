import type { Command } from "commander";
import type { ShrinkOptions } from "../options.ts";
import { DEFAULT_RELEASE } from "../toolchains/iree/install.ts";
import type { Verbosity } from "./progress.ts";
import { count, duration, list, regex, size, tolerance } from "./values.ts";

/** The options of one reduction and of a batch alike, as Commander hands them over. */
export interface SharedFlags extends Pick<
  ShrinkOptions,
  | "output"
  | "iree"
  | "match"
  | "run"
  | "against"
  | "againstRun"
  | "rtol"
  | "atol"
  | "keep"
  | "only"
  | "skip"
  | "jobs"
> {
  readonly target?: string[];
  readonly timeout?: number;
  readonly maxMemory?: number;
  readonly budget?: number;
  readonly json?: boolean;
  readonly quiet?: boolean;
  readonly verbose?: boolean;
}

export function withSharedOptions(command: Command, defaultFolder: string): Command {
  return command
    .option("-o, --output <dir>", `result folder; the same folder resumes (default: ${defaultFolder})`)
    .option("--target <name>", "compile for this backend in place of the command's; may repeat", list)
    .option("--iree <release|dir>", `toolchain to use (default: the one on PATH, else ${DEFAULT_RELEASE})`)
    .option("--match <regex>", "pursue only failures whose output matches", regex)
    .option("--run <command>", "an iree-run-module line to run after compiling, or 'auto'")
    .option("--against <reference>", "what gives the right results: a target, a release, flags or a command")
    .option("--against-run <command>", "the reference's iree-run-module line")
    .option("--rtol <number>", "relative tolerance (default: by element type)", tolerance)
    .option("--atol <number>", "absolute tolerance (default: by element type)", tolerance)
    .option("--timeout <seconds>", "a compile or run that takes longer is the failure", duration)
    .option("--max-memory <size>", "a compile or run that takes more is the failure", size)
    .option("--keep <what>", "leave these as they are: shapes, flags, names", list)
    .option("--only <passes>", "run only these passes", list)
    .option("--skip <passes>", "do not run these passes", list)
    .option("-j, --jobs <n>", "parallel calls (default: the number of cores)", count)
    .option("--budget <duration>", "stop after this long and report the best so far", duration)
    .option("--json", "print summary.json on stdout")
    .option("--quiet", "print no progress")
    .option("--verbose", "print every verdict");
}

export function toOptions<F extends SharedFlags>({
  target,
  timeout,
  maxMemory,
  budget,
  ...flags
}: F): ShrinkOptions & Omit<F, "target" | "timeout" | "maxMemory" | "budget"> {
  return {
    ...flags,
    targets: target,
    timeoutSeconds: timeout,
    maxMemoryBytes: maxMemory,
    budgetSeconds: budget,
  };
}

export const verbosityOf = ({ quiet, verbose }: SharedFlags): Verbosity =>
  quiet ? "quiet" : verbose ? "verbose" : "normal";
