import { dirname, join, resolve } from "node:path";
import { REPRO_FILE } from "../verify/recipe.ts";
import { readSummary } from "../report/stored.ts";
import type { Replay } from "../explain/replay.ts";
import { UsageError } from "../system/errors.ts";
import { isDirectory, isFile } from "../system/files.ts";
import { isKnownAs, type Member } from "./grouping.ts";
import type { BatchSummary, Bug } from "./summary.ts";

/** A bug, and the folder that has its files, if any has. */
export interface Filed {
  readonly bug: Bug;
  readonly folder?: string;
}

export async function readBatch(path: string): Promise<{ summary: BatchSummary; bugs: Filed[] }> {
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

export interface Reckoning {
  readonly known: (Filed & { readonly members: readonly Member[] })[];
  readonly fixed: Bug[];
  readonly unknown: readonly Member[];
}

/** Sorts tonight's failures by the baseline's bugs. A bug is there for as long as its stored reproducer fails. */
export async function reckon(
  baseline: readonly Filed[],
  members: readonly Member[],
  tried: ReadonlySet<string>,
  replay: (filed: Filed) => Promise<Replay["fares"]>,
): Promise<Reckoning> {
  const verdicts = await Promise.all(baseline.map(replay));
  const live = baseline.filter((_, i) => verdicts[i] !== "passes");
  const bugOf = (member: Member): Filed | undefined => {
    const fitting = live.filter(({ bug }) => isKnownAs(bug, member));
    return fitting.find(({ bug }) => bug.jobs.includes(member.job.name)) ?? fitting[0];
  };
  const owners = members.map(bugOf);
  const reckoning: Reckoning = { known: [], fixed: [], unknown: members.filter((_, m) => !owners[m]) };
  for (const [i, filed] of baseline.entries()) {
    const own = members.filter((_, m) => owners[m] === filed);
    // With no reproducer to go by, it is gone once the jobs that it blocked no longer show it.
    const isGone =
      verdicts[i] === "passes" ||
      (verdicts[i] !== "fails" && own.length === 0 && filed.bug.jobs.some((name) => tried.has(name)));
    if (isGone) reckoning.fixed.push({ ...filed.bug, status: "fixed" });
    else reckoning.known.push({ ...filed, members: own });
  }
  return reckoning;
}
