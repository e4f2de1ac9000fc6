import type { Command } from "commander";
import type { ShrinkEvent } from "../events.ts";
import { explainFolder } from "../explain/explain.ts";
import { OPTIONS } from "../options.ts";
import { explanationText } from "../result/render/explanation.ts";
import { clip } from "../system/text.ts";
import { EXIT } from "./exit.ts";
import { addOptions, addOutputFlags, type Invocation, type OutputFlags } from "./options.ts";
import { openDisplay } from "./progress.ts";

export function addExplainCommand(program: Command, { signal, confirm }: Invocation): void {
  const command = program.command("explain");
  const { iree, python, jobs, budgetSeconds, trust } = OPTIONS;
  const readOptions = addOptions(command, { iree, python, jobs, budgetSeconds, trust });
  addOutputFlags(command)
    .description("find what sets each failure of a result off, the pass that fails, and workarounds")
    .argument("<dir>", "a result folder, or one failure's folder in it")
    .action(async (dir: string, flags: OutputFlags) => {
      const display = await openDisplay(flags.quiet ? "quiet" : "normal");
      const options = {
        ...readOptions(),
        signal,
        confirm,
        onEvent: (event: ShrinkEvent) => display.show(event),
      };
      const { summary } = await explainFolder(dir, options).finally(() => display.close());
      const explained = summary.failures.filter(({ explanation }) => explanation);
      const texts = explained.map(
        (failure) =>
          `\n${[`${failure.dir}: ${clip(failure.message, 200)}`, ...explanationText(failure)].join("\n")}\n`,
      );
      process.stdout.write(flags.json ? `${JSON.stringify(summary, null, 2)}\n` : texts.join(""));
      if (explained.length === 0) process.exitCode = EXIT.couldNotFinish;
    });
}
