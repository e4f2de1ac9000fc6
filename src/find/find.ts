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
  /** What the model does without the ops of its blockers. This is set only with `--all`. */
  readonly remainder?: RemainderVerdict;
}

/**
 * Finds the failures of the input. They come first from a log, or from compiling the whole input while its pieces are
 * tried, and then from what is left of the model without those failures. Without a `sink`, as when a batch only checks whether a job fails, the input is
 * tried once and no pieces are tried early.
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
