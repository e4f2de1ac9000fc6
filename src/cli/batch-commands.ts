/**
 * The batch modules are imported only when their commands run, so that they do not slow the start of a single
 * reduction.
 */
import { join } from "node:path";
import type { Command } from "commander";
import type { BatchOptions, BatchResult } from "../batch/batch.ts";
import { hasNewBugs, jobCount, type BatchSummary } from "../result/batch-summary.ts";
import { JOB_OPTIONS, RUN_OPTIONS } from "../options.ts";
import { patchVerdict } from "../result/render/patch.ts";
import { titleOf } from "../result/render/issue.ts";
import { siteLines } from "../result/sites.ts";
import { aligned, clip } from "../system/text.ts";
import { EXIT } from "./exit.ts";
import { addOptions, addOutputFlags, type Invocation, type OutputFlags } from "./options.ts";
import { shortPath } from "./outcome.ts";
import { notifier } from "./progress.ts";
import { duration, shard } from "./values.ts";

interface BatchFlags extends OutputFlags, Pick<BatchOptions, "baseline" | "shard" | "queue"> {
  readonly jobBudget?: number;
}

export function addBatchCommands(program: Command, { command, signal, confirm }: Invocation): void {
  const batchCommand = program.command("batch");
  const readBatchOptions = addOptions(batchCommand, { ...JOB_OPTIONS, ...RUN_OPTIONS });
  addOutputFlags(batchCommand)
    .description("try many models, group them by failure, and reduce one of each group")
    .usage("[options] <sources...> [-- iree-compile {} FLAGS...]")
    .argument("<sources...>", "files, folders, globs or manifests")
    .option("--job-budget <duration>", "the most time for one job", duration)
    .option(
      "--baseline <file>",
      "an earlier summary.json: marks bugs as new, known or fixed, and exits 4 on new ones",
    )
    .option("--shard <i/n>", "do the ith of n parts of the jobs", shard)
    .option("--queue <url>", "have workers do the jobs, through this Redis or Valkey server")
    .addHelpText("after", "\nThe result folder is batch.shrink unless -o says otherwise.")
    .action(async (sources: string[], flags: BatchFlags) => {
      const { batch } = await import("../batch/batch.ts");
      const options = {
        ...flags,
        ...readBatchOptions(),
        sources,
        command,
        signal,
        confirm,
        jobBudgetSeconds: flags.jobBudget,
        notify: notifier(flags.quiet),
      };
      await printBatch(await batch(options), flags.json);
    });

  program
    .command("merge")
    .description("join the shards of a batch")
    .argument("<dirs...>", "the shards' result folders")
    .option("-o, --output <dir>", "result folder", "merged.shrink")
    .option("--json", "print summary.json on stdout")
    .action(async (dirs: string[], { output, json }: { output: string; json?: boolean }) => {
      const { merge } = await import("../batch/merge.ts");
      await printBatch(await merge(dirs, output, notifier()), json);
    });

  const workerCommand = program.command("worker");
  const readWorkerOptions = addOptions(workerCommand, { iree: JOB_OPTIONS.iree, jobs: RUN_OPTIONS.jobs });
  workerCommand
    .description("do the jobs of batches that use a queue")
    .requiredOption(
      "--queue <url>",
      "the Redis or Valkey server; whoever can write to it can run commands here",
    )
    .option("--lease <duration>", "how soon after this worker dies its job goes to another", duration, 30)
    .option("--quiet", "print no progress")
    .action(async (flags: { queue: string; lease: number; quiet?: boolean }) => {
      const { work } = await import("../batch/worker.ts");
      await work({
        ...readWorkerOptions(),
        queue: flags.queue,
        leaseSeconds: flags.lease,
        signal,
        notify: notifier(flags.quiet),
      });
    });
}

export async function printBatch({ folder, summary }: BatchResult, json?: boolean): Promise<void> {
  const { headline, unexplainedJobs } = await import("../result/render/batch-reports.ts");
  const rows = [...summary.failures, ...summary.fixed].flatMap((bug) => [
    [jobCount(bug), bug.status, clip(titleOf(bug), 140)],
    // The sites of a bug from the baseline may be in a model that this batch does not have.
    ...(bug.status === "new" ? siteLines(bug).slice(0, 1) : []).map((line) => ["", "", line]),
  ]);
  const unexplained = unexplainedJobs(summary).map(([job, reason]) => `${job}: ${reason}`);
  const lines = [
    ...(rows.length > 0 ? aligned([["Jobs", "Status", "Bug"], ...rows]) : []),
    ...unexplained,
    ...summary.jobs.flatMap(({ name, patch }) =>
      patch
        ? `${name}: ${patch.file ? shortPath(join(folder, patch.file)) : "the model"} ${patchVerdict(patch)}.`
        : [],
    ),
    headline(summary),
    `Report: ${shortPath(join(folder, "report.html"))}`,
  ];
  process.stdout.write(`${json ? JSON.stringify(summary, null, 2) : lines.join("\n")}\n`);
  process.exitCode = statusOf(summary);
}

function statusOf(summary: BatchSummary): number {
  const { jobs, hasBaseline, failures } = summary;
  if (jobs.length > 0 && jobs.every(({ outcome }) => outcome === "error")) return EXIT.couldNotFinish;
  if (hasBaseline) return hasNewBugs(summary) ? EXIT.newBugs : EXIT.done;
  if (failures.length > 0) return EXIT.done;
  return jobs.every(({ outcome }) => outcome === "passes") ? EXIT.nothingFails : EXIT.couldNotFinish;
}
