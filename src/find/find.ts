import type { Job } from "../input/job.ts";
import type { Session } from "../session/session.ts";
import { findBlockers } from "./blockers/blockers.ts";
import { tryWithEarlySearch } from "./early-search.ts";
import type { Blocker, FindingSink, Observation, RemainderVerdict } from "./finder.ts";
import { observe } from "./observe.ts";
import { tryEveryTarget } from "./whole-input.ts";

export interface Found extends Observation {
  /** The input's own failures, and with `--all` those that they hide. */
  readonly blockers: readonly Blocker[];
  /** Absent without `--all`. */
  readonly remainder?: RemainderVerdict;
}

/**
 * Runs the finders in turn: a log or the whole input, with its pieces beside it, and then the remainder. Without a
 * `sink`, as when a batch only tries a job, the input is tried once and no pieces are tried early.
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
