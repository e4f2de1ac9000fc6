import type { Command } from "commander";
import { ALL_PASSES } from "../reduce/passes/index.ts";

export function addPassesCommand(program: Command): void {
  program
    .command("passes")
    .description("list the passes in running order, for --only and --skip")
    .action(() => {
      const width = Math.max(...ALL_PASSES.map(({ name }) => name.length));
      process.stdout.write(
        ALL_PASSES.map(({ name, description }) => `${name.padEnd(width)}  ${description}\n`).join(""),
      );
    });
}
