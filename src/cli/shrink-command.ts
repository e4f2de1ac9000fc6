import type { Command } from "commander";
import { shrink } from "../library.ts";
import { OPTIONS } from "../options.ts";
import { DEFAULT_RELEASE } from "../toolchains/releases.ts";
import { printBatch } from "./batch-commands.ts";
import { addOptions, addOutputFlags, type Invocation, type OutputFlags } from "./options.ts";
import { describeResult } from "./outcome.ts";
import { openDisplay } from "./progress.ts";

const EXAMPLES = `
Examples:
  mlir-shrink -- iree-compile model.mlir --iree-hal-target-backends=llvm-cpu -o model.vmfb
  mlir-shrink -- python export.py            catch the compiles of a script, or of pytest
  mlir-shrink model.mlir                     try llvm-cpu, vmvx and vulkan-spirv
  mlir-shrink model.onnx --iree ${DEFAULT_RELEASE}       install that release and import the model
  mlir-shrink -- 'mlir-opt m.mlir -cse | mlir-translate --mlir-to-llvmir'
  mlir-shrink model.mlir --test ./fails.sh   any tool

The result folder is NAME.shrink unless -o says otherwise.

Exit status: 0 there is a reproducer, 1 could not finish, 2 bad usage or input,
3 nothing fails, 4 a batch has a bug that its baseline lacks, 130 interrupted.`;

export function addShrinkCommand(program: Command, { command, signal, confirm }: Invocation): void {
  const readOptions = addOptions(program, OPTIONS);
  addOutputFlags(program)
    .usage("[options] [input] [-- COMMAND...]")
    .argument(
      "[input]",
      "a .mlir, .mlirbc or .onnx file, a folder of IREE_SAVE_TEMPS, or - for standard input",
    )
    .addHelpText("after", EXAMPLES)
    .action(async (input: string | undefined, flags: OutputFlags) => {
      const given = { ...readOptions(), input, command, signal, confirm };
      const display = await openDisplay(flags.quiet ? "quiet" : flags.verbose ? "verbose" : "normal");
      const result = await shrink({ ...given, onEvent: (event) => display.show(event) }).finally(() =>
        display.close(),
      );
      if (result.batch) return printBatch({ folder: result.folder, summary: result.batch }, flags.json);
      process.stdout.write(
        flags.json ? `${JSON.stringify(result.summary, null, 2)}\n` : await describeResult(result),
      );
    });
}
