import { findBlockers } from "./find/blockers/blockers.ts";
import { tryWithEarlySearch } from "./find/early-search.ts";
import { explainFailures } from "./explain/explain.ts";
import { prepare, type Job } from "./input/job.ts";
import { LimitError } from "./mlir-edit/syntax/limits.ts";
import { observe, type Observation } from "./find/observe.ts";
import { nothingMatches } from "./find/whole-input.ts";
import { validateOptions, type ShrinkOptions } from "./options.ts";
import { summaryIn, type Summary } from "./result/summary.ts";
import { Reproducers } from "./driver.ts";
import { saveOrigin } from "./session/origin.ts";
import { openSession, type Session } from "./session/session.ts";
import { UsageError } from "./system/errors.ts";
import { withScope, type Scope } from "./system/scope.ts";

export interface ShrinkResult {
  /** The result folder's absolute path. */
  readonly folder: string;
  readonly summary: Summary;
}

/**
 * Reduces a failing program to one reproducer for each of its distinct failures.
 * Rejects with a `UsageError` for bad input, and with a `NothingFailsError` if there is no failure.
 */
export async function shrink(given: ShrinkOptions): Promise<ShrinkResult> {
  const options = validateOptions(given);
  return withScope(options, (scope) => shrinkWithin(options, scope));
}

/** The options must be valid. */
export async function shrinkWithin(options: ShrinkOptions, scope: Scope): Promise<ShrinkResult> {
  try {
    const job = await prepare(options, scope);
    const session = await openSession(job, scope, options);
    const observation = await observe(job, session, tryWithEarlySearch);
    await saveOrigin(session.folder, job, options);
    // A reproducer that is written again would otherwise lose its explanation.
    const explains = options.explain ?? (await isExplained(session.folder));
    const reduced = await reduceAll(job, session, observation);
    const summary = explains
      ? await explainFailures(reduced.failures, session, { python: options.python }, job)
      : reduced;
    return { folder: session.folder, summary };
  } catch (error) {
    throw error instanceof LimitError ? new UsageError(`Cannot reduce this: ${error.message}.`) : error;
  }
}

async function reduceAll(job: Job, session: Session, observation: Observation): Promise<Summary> {
  const reproducers = await Reproducers.open(job, session, observation);
  await reproducers.add(observation.failures);

  const { blockers, remainder } = await findBlockers(job, session, observation, (each) =>
    reproducers.addBlocker(each),
  );
  if (reproducers.isEmpty && !session.scope.deadline.aborted)
    throw nothingMatches(
      job,
      blockers.map(({ finding }) => finding.failure.message),
    );
  return reproducers.finish(remainder);
}

async function isExplained(folder: string): Promise<boolean> {
  return (await summaryIn(folder))?.failures.some(({ explanation }) => explanation) ?? false;
}
