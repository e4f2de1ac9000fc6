import type { Job } from "../input/job.ts";
import type { Session } from "../session/session.ts";
import { findBlockers } from "./blockers/blockers.ts";
import { tryWithEarlySearch } from "./early-search.ts";
import type { Blocker, FindingSink, Observation, RemainderVerdict } from "./finder.ts";
import { observe } from "./observe.ts";
import { tryEveryTarget } from "./whole-input.ts";

export interface Found extends Observation {
  /** The input's own failures and, with `--all`, the further failures that were hidden behind them. */
  readonly blockers: readonly Blocker[];
  /**
   * Whether the model passes once the ops of all its known failures are removed. The field is set only with `--all`.
   */
  readonly remainder?: RemainderVerdict;
}

/**
 * Finds the failures of the input, from a log or by compiling it. Small excerpts of the model are compiled at the same
 * time, because they fail sooner. With `--all`, the failing ops are then removed to uncover further failures. Without a
 * `sink` to receive the failures, as when a batch only checks whether a model fails, the input is tried once and no
 * excerpts are compiled beside it.
 */
export async function findFailures(job: Job, session: Session, sink?: FindingSink): Promise<Found> {
  const observation = await observe(job, session, (own, _, loading) =>
    sink
      ? tryWithEarlySearch(own, session, loading, sink)
      : tryEveryTarget(own, session, loading, { triesOnce: true }),
  );
  await sink?.addInput(observation);
  return { ...observation, ...(await findBlockers(job, session, observation, sink)) };
}
