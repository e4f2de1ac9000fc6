import type { Command } from "commander";
import { DEFAULT_RELEASE } from "../iree/install.ts";
import type { ShrinkOptions } from "../options.ts";
import { shrink } from "../shrink.ts";
import { describeResult } from "./outcome.ts";
import { openDisplay } from "./progress.ts";
import { count, duration, list, regex, size, tolerance } from "./values.ts";

export interface Invocation {
  /** The words after `--`. */
  readonly command?: readonly string[];
  readonly signal: AbortSignal;
}

interface Flags {
  readonly output?: string;
  readonly target?: string[];
  readonly iree?: string;
  readonly test?: string;
  readonly match?: RegExp;
  readonly run?: string;
  readonly against?: string;
  readonly againstRun?: string;
  readonly rtol?: number;
  readonly atol?: number;
  readonly timeout?: number;
  readonly maxMemory?: number;
  readonly keep?: ShrinkOptions["keep"];
  readonly only?: string[];
  readonly skip?: string[];
  readonly jobs?: number;
  readonly budget?: number;
  readonly json?: boolean;
  readonly quiet?: boolean;
  readonly verbose?: boolean;
}

const EXAMPLES = `
Examples:
  mlir-shrink -- iree-compile model.mlir --iree-hal-target-backends=llvm-cpu -o model.vmfb
  mlir-shrink model.mlir                     try llvm-cpu, vmvx and vulkan-spirv
  mlir-shrink model.onnx --iree ${DEFAULT_RELEASE}       install that release and import the model

Exit status: 0 there is a reproducer, 1 could not finish, 2 bad usage or input,
3 nothing fails, 130 interrupted.`;

export function addShrinkCommand(program: Command, { command, signal }: Invocation): void {
  program
    .usage("[options] [input] [-- COMMAND...]")
    .argument("[input]", "a .mlir, .mlirbc or .onnx file, or - for standard input")
    .option("-o, --output <dir>", "result folder; the same folder resumes (default: NAME.shrink)")
    .option("--target <name>", "compile for this backend in place of the command's; may repeat", list)
    .option("--iree <release|dir>", `toolchain to use (default: the one on PATH, else ${DEFAULT_RELEASE})`)
    .option("--test <script>", "gets a candidate's path, and exits 0 if it still fails")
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
    .option("--verbose", "print every verdict")
    .addHelpText("after", EXAMPLES)
    .action(
      async (
        input: string | undefined,
        { target, budget, timeout, maxMemory, json, quiet, verbose, ...flags }: Flags,
      ) => {
        const display = await openDisplay(quiet ? "quiet" : verbose ? "verbose" : "normal");
        const options = {
          ...flags,
          input,
          command,
          targets: target,
          budgetSeconds: budget,
          timeoutSeconds: timeout,
          maxMemoryBytes: maxMemory,
          signal,
        };
        const result = await shrink({ ...options, onEvent: (event) => display.show(event) }).finally(() =>
          display.close(),
        );
        process.stdout.write(
          json ? `${JSON.stringify(result.summary, null, 2)}\n` : await describeResult(result),
        );
      },
    );
}
