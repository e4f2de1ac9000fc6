import { resolve } from "node:path";
import { SUMMARY_FORMAT } from "../result/summary.ts";
import { UsageError, type Notify } from "../system/errors.ts";
import { withScope } from "../system/scope.ts";
import { readBatch } from "./baseline.ts";
import { openBatchFolder, type BatchResult } from "./batch.ts";
import { patchFolderOf, publish } from "./publish.ts";
import { ranked, type BatchSummary } from "../result/batch-summary.ts";

/** Joins the results of a batch's shards into one. */
export async function merge(
  folders: readonly string[],
  output: string,
  notify: Notify,
): Promise<BatchResult> {
  const shards = await Promise.all(folders.map(readBatch));
  const summaries = shards.map(({ summary }) => summary);
  const jobs = summaries.flatMap((summary) => summary.jobs).sort((a, b) => (a.name < b.name ? -1 : 1));
  const twice = jobs.find(({ name }, i) => name === jobs[i - 1]?.name);
  if (twice)
    throw new UsageError(
      `The job ${twice.name} is in two of these folders. Give each shard of one batch once.`,
    );

  const fixed = ranked(summaries.flatMap((summary) => summary.fixed));
  const blocking = new Set(
    summaries
      .flatMap(({ failures }) => failures)
      .filter((bug) => bug.jobs.length > 0)
      .map(({ id }) => id),
  );
  // Each shard runs only some of the jobs, and keeps listing a known bug if it ran none of the jobs that had the bug. A
  // bug that another shard reports as fixed is therefore dropped, unless some job still fails with it.
  const stored = shards
    .flatMap(({ bugs }) => bugs)
    .filter(({ bug }) => blocking.has(bug.id) || !fixed.some(({ id }) => id === bug.id));
  const total = (pick: (summary: BatchSummary) => number): number =>
    summaries.reduce((sum, summary) => sum + pick(summary), 0);
  const joined = {
    format: SUMMARY_FORMAT,
    complete: summaries.every(({ complete }) => complete),
    calls: total(({ calls }) => calls),
    seconds: Math.max(...summaries.map(({ seconds }) => seconds)),
    reductions: total(({ reductions }) => reductions),
    hasBaseline: summaries.some(({ hasBaseline }) => hasBaseline),
    fixed: fixed.filter(({ id }) => !blocking.has(id)),
    jobs,
  } as const;
  const patchFolders = new Map(
    shards.flatMap(({ root, summary }) =>
      summary.jobs.map(({ name }) => [name, resolve(root, patchFolderOf(name))]),
    ),
  );
  return withScope({}, async (scope) => {
    const folder = await openBatchFolder(output, scope, notify);
    return { folder, summary: await publish(folder, joined, stored, patchFolders) };
  });
}
