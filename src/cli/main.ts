#!/usr/bin/env node
import { createRequire } from "node:module";
import { Command } from "commander";
import { addBatchCommands } from "./batch-commands.ts";
import { confirmAtTerminal } from "./confirm.ts";
import { interruptSignal, reportError } from "./exit.ts";
import { addExplainCommand } from "./explain-command.ts";
import { addPassesCommand } from "./passes-command.ts";
import { addReleasesCommand } from "./releases-command.ts";
import { addShrinkCommand } from "./shrink-command.ts";

const { version, description } = createRequire(import.meta.url)("../../package.json") as {
  version: string;
  description: string;
};

// Split the arguments at `--` here, because Commander would treat the words after it as more positional arguments.
const args = process.argv.slice(2);
const separator = args.includes("--") ? args.indexOf("--") : args.length;
const signal = interruptSignal();
const invocation = {
  command: separator < args.length ? args.slice(separator + 1) : undefined,
  signal,
  confirm: confirmAtTerminal(signal),
};

const program = new Command("mlir-shrink")
  .description(description)
  .version(version)
  .exitOverride()
  .enablePositionalOptions();
program.showHelpAfterError("The failing command goes after '--'. See mlir-shrink --help.");
addShrinkCommand(program, invocation);
addBatchCommands(program, invocation);
addExplainCommand(program, invocation);
addReleasesCommand(program, invocation);
addPassesCommand(program);

// Ignore write errors, because a reader such as `head` may close the pipe early. The result is on disk either way.
for (const stream of [process.stdout, process.stderr]) stream.on("error", () => undefined);

try {
  await program.parseAsync(args.length === 0 ? program.help({ error: true }) : args.slice(0, separator), {
    from: "user",
  });
} catch (error) {
  process.exitCode = reportError(error);
}
