import type { Command } from "commander";
import { OPTIONS } from "../options.ts";
import { comparisonLines } from "../result/render/releases.ts";
import { addOptions, type Invocation } from "./options.ts";
import { notifier } from "./progress.ts";
import { list } from "./values.ts";

export function addReleasesCommand(program: Command, { signal, confirm }: Invocation): void {
  const command = program.command("releases");
  const readOptions = addOptions(command, { trust: OPTIONS.trust });
  command
    .description("find which IREE releases show a reproducer's failure, and add that to its issue.md")
    .argument("<dir>", "a result folder, or one failure's folder in it")
    .option("--among <releases>", "try only these releases or folders of builds (default: all on PyPI)", list)
    .option("--json", "print the findings as JSON")
    .option("--quiet", "print no progress")
    .action(
      async (dir: string, { among, json, quiet }: { among?: string[]; json?: boolean; quiet?: boolean }) => {
        const { traceReleases } = await import("../explain/releases.ts");
        const histories = await traceReleases(dir, {
          ...readOptions(),
          among,
          confirm,
          signal,
          notify: notifier(quiet),
        });
        process.stdout.write(
          json
            ? `${JSON.stringify(histories, null, 2)}\n`
            : histories
                .flatMap((each) => [`${each.dir}: ${each.conclusion}`, ...comparisonLines(each), ""])
                .join("\n"),
        );
      },
    );
}
