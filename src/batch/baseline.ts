import { dirname, join, resolve } from "node:path";
import pLimit from "p-limit";
import type { Replay } from "../explain/replay.ts";
import { indexBy } from "../mlir-edit/ir/graph.ts";
import { areOwnCommands, loadReproducer, type StoredCommands } from "../result/load.ts";
import { readSummary } from "../result/summary.ts";
import { UsageError } from "../system/errors.ts";
import { isDirectory, isFile } from "../system/files.ts";
import { REPRO_FILE } from "../verify/recipe.ts";
import { isKnownAs, type JobFailure } from "./grouping.ts";
import type { BatchSummary, Bug } from "../result/batch-summary.ts";

/** A stored bug is a bug together with the folder that has its files, if there is such a folder. */
export interface StoredBug {
  readonly bug: Bug;
  readonly folder?: string;
  /** The reproducer's commands. They are absent if the bug's folder is missing or damaged. */
  readonly commands?: StoredCommands;
  /** Whether the bug's commands are known to be the user's own. */
  readonly isTrusted?: boolean;
}

/** Reads a batch's result from its folder or its `summary.json`. `root` is that folder. */
export async function readBatch(
  path: string,
): Promise<{ root: string; summary: BatchSummary; bugs: StoredBug[] }> {
  const file = isDirectory(path) ? join(path, "summary.json") : path;
  const [root, summary] = [dirname(file), await readSummary<BatchSummary>(file)];
  if (!Array.isArray(summary.jobs))
    throw new UsageError(`${file} is the summary of one reduction, not of a batch.`);
  const bugs = await pLimit(1).map(summary.failures, async (bug) => {
    const folder = resolve(root, bug.dir);
    const commands = (await loadReproducer(root, bug).catch(() => undefined))?.commands;
    const isTrusted = commands && areOwnCommands(root, commands);
    return { bug, folder: isFile(join(folder, REPRO_FILE)) ? folder : undefined, commands, isTrusted };
  });
  return { root, summary, bugs };
}

/** A bug with the failures of this batch that it accounts for. */
export interface MatchedBug extends StoredBug {
  readonly failures: readonly JobFailure[];
}

/**
 * Assigns this batch's failures to the baseline's bugs. `replays` says what each bug's reproducer does with the current
 * compiler.
 */
export function compareWithBaseline(
  stored: readonly StoredBug[],
  replays: readonly Replay[],
  failures: readonly JobFailure[],
  triedJobs: ReadonlySet<string>,
): { known: MatchedBug[]; fixed: Bug[]; unknown: JobFailure[] } {
  // Stack addresses differ between builds of the compiler. Each known bug's stored stack is therefore replaced by the
  // stack from rerunning its reproducer with the current build, which can be compared with new crashes.
  const baseline = stored.map((each, i) => ({ ...each, bug: { ...each.bug, frames: replays[i]?.frames } }));
  const live = baseline.filter((_, i) => replays[i]?.fares !== "passes");
  const byBug = indexBy(failures, (failure) => {
    const fitting = live.filter(({ bug }) => isKnownAs(bug, failure));
    return [fitting.find(({ bug }) => bug.jobs.includes(failure.job.name)) ?? fitting[0]];
  });
  // Rerunning a known bug's reproducer may give neither a pass nor the stored failure. The bug then counts as fixed if
  // one of the models that used to show it was tried, and no model shows it now.
  const fixed = baseline.filter((each, i) =>
    replays[i]?.fares === "not comparable"
      ? !byBug.has(each) && each.bug.jobs.some((name) => triedJobs.has(name))
      : replays[i]?.fares === "passes",
  );
  const known = baseline.filter((each) => !fixed.includes(each));
  return {
    known: known.map((each) => ({
      ...each,
      bug: { ...each.bug, status: "known" },
      failures: byBug.get(each) ?? [],
    })),
    fixed: fixed.map(({ bug }) => ({ ...bug, status: "fixed" })),
    unknown: byBug.get(undefined) ?? [],
  };
}
