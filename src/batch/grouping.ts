/**
 * This module decides which failures of different jobs are the same bug. Where that is in doubt, the failures are
 * reduced separately, and merged if their reproducers agree.
 */
import { indexBy } from "../mlir-edit/ir/graph.ts";
import { isSameFailure } from "../oracle/failure.ts";
import { compareStacks } from "../oracle/kinds/crash.ts";
import { rulesOf } from "../oracle/kinds/index.ts";
import { topicOf } from "../result/names.ts";
import type { FailureSummary } from "../result/summary.ts";
import { hashOf } from "../system/hash.ts";
import type { BatchJob } from "./job.ts";
import type { Bug } from "../result/batch-summary.ts";
import type { Symptom, Task } from "./task.ts";

/** A job failure is one failure of one job, with the kinds of op in that job. */
export interface JobFailure {
  readonly job: BatchJob;
  /** The task that tried the job. */
  readonly task: Task;
  readonly symptom: Symptom;
  readonly opKinds: readonly string[];
}

/**
 * Returns whether a symptom could come from any bug, however alike the messages are. That is true of wrong values, a
 * hang, and an error with no location.
 */
function isVague(symptom: Symptom): boolean {
  const { grouping } = rulesOf(symptom);
  if (grouping === "op") return symptom.blamed === undefined;
  return grouping === "stack" ? !symptom.hasStack : grouping !== "key";
}

/**
 * Groups the failures that seem to be one bug. Within each group, and among the groups, the job that fails soonest
 * comes first.
 */
export function groupsOf(failures: readonly JobFailure[]): JobFailure[][] {
  const cheapestFirst = failures.toSorted((a, b) => a.symptom.seconds - b.symptom.seconds);
  const keyOf = ({ symptom, job }: JobFailure): string =>
    JSON.stringify([symptom.identity, symptom.blamed, isVague(symptom) && job.name]);
  return [...indexBy(cheapestFirst, (failure) => [keyOf(failure)]).values()];
}

/**
 * Whether a reproducer made from one model can also account for a similar failure of another model. The other model
 * must contain every kind of op that the reproducer has.
 */
export const covers = ({ opKinds }: FailureSummary, failure: JobFailure): boolean =>
  opKinds.every((kind) => failure.opKinds.includes(kind));

/** Whether a failure of this batch is a bug of the baseline. */
export function isKnownAs(bug: Bug, failure: JobFailure): boolean {
  const { symptom, job } = failure;
  if (!isSameFailure(bug, symptom, "same-key")) return false;
  // A crash whose stack differs at all from the known bug's is treated as new, and is reduced. If its reproducer turns
  // out to show the known bug, the crash gets that bug's id afterwards.
  if (symptom.hasStack && bug.frames?.length && compareStacks(bug.frames, symptom.frames) !== "same")
    return false;
  const pointsAtIt = symptom.blamed === undefined || bug.opKinds.includes(symptom.blamed);
  return bug.jobs.includes(job.name) || (!isVague(symptom) && pointsAtIt && covers(bug, failure));
}

/**
 * Chooses the id of a new reproducer. Crashes on the same ops get different ids if their stacks have nothing in common.
 */
export function idAmong(others: readonly Bug[], failure: FailureSummary): string {
  const id = bugId(failure);
  if (!rulesOf(failure).hasStack) return id;
  const alike = others.filter(
    (bug) => bug.id.startsWith(id) || (isSameFailure(bug, failure, "same-key") && hasSameOps(bug, failure)),
  );
  if (alike.length === 0) return id;
  const same = alike.find(({ frames }) => compareStacks(frames, failure.frames) !== "unlike");
  return same?.id ?? `${id}-${hashOf(...(failure.frames ?? [])).slice(0, 4)}`;
}

const hasSameOps = (a: FailureSummary, b: FailureSummary): boolean =>
  a.opKinds.toSorted().join() === b.opKinds.toSorted().join();

/** The id is equal for reproducers with the same failure and the same ops, whichever job or shard they came from. */
export function bugId(failure: FailureSummary): string {
  const { kind, key, opKinds, targets } = failure;
  const target = rulesOf(failure).grouping === "reproducer-and-target" ? (targets[0] ?? "") : "";
  return `${topicOf(failure) || kind}-${hashOf(kind, key, target, ...opKinds.toSorted()).slice(0, 8)}`;
}
