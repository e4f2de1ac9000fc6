import { dirname, join, resolve } from "node:path";
import type { Replay } from "../explain/replay.ts";
import { readSummary } from "../report/stored.ts";
import { UsageError } from "../system/errors.ts";
import { isDirectory, isFile } from "../system/files.ts";
import { REPRO_FILE } from "../verify/recipe.ts";
import { isKnownAs, type JobFailure } from "./grouping.ts";
import type { BatchSummary, Bug } from "./summary.ts";

/** A bug, and the folder that has its files, if any has. */
export interface StoredBug {
  readonly bug: Bug;
  readonly folder?: string;
}

export async function readBatch(path: string): Promise<{ summary: BatchSummary; bugs: StoredBug[] }> {
  const file = isDirectory(path) ? join(path, "summary.json") : path;
  const summary = await readSummary<BatchSummary>(file);
  if (!Array.isArray(summary.jobs))
    throw new UsageError(`${file} is the summary of one reduction, not of a batch.`);
  const bugs = summary.failures.map((bug) => {
    const folder = resolve(dirname(file), bug.dir);
    return { bug, folder: isFile(join(folder, REPRO_FILE)) ? folder : undefined };
  });
  return { summary, bugs };
}

export interface BaselineComparison {
  readonly known: (StoredBug & { readonly members: readonly JobFailure[] })[];
  readonly fixed: Bug[];
  readonly unknown: readonly JobFailure[];
}

/** Assigns this batch's failures to the baseline's bugs. A bug counts as fixed once its stored reproducer passes. */
export async function compareWithBaseline(
  baseline: readonly StoredBug[],
  members: readonly JobFailure[],
  tried: ReadonlySet<string>,
  replay: (stored: StoredBug) => Promise<Replay["fares"]>,
): Promise<BaselineComparison> {
  const verdicts = await Promise.all(baseline.map(replay));
  const live = baseline.filter((_, i) => verdicts[i] !== "passes");
  const bugOf = (member: JobFailure): StoredBug | undefined => {
    const fitting = live.filter(({ bug }) => isKnownAs(bug, member));
    return fitting.find(({ bug }) => bug.jobs.includes(member.job.name)) ?? fitting[0];
  };
  const owners = members.map(bugOf);
  const comparison: BaselineComparison = {
    known: [],
    fixed: [],
    unknown: members.filter((_, m) => !owners[m]),
  };
  for (const [i, stored] of baseline.entries()) {
    const covered = members.filter((_, m) => owners[m] === stored);
    // With no reproducer to go by, it is gone once the jobs that it blocked no longer show it.
    const isGone =
      verdicts[i] === "passes" ||
      (verdicts[i] !== "fails" && covered.length === 0 && stored.bug.jobs.some((name) => tried.has(name)));
    if (isGone) comparison.fixed.push({ ...stored.bug, status: "fixed" });
    else comparison.known.push({ ...stored, members: covered });
  }
  return comparison;
}
