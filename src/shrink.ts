/** A run has these steps: prepare the job, find the failures, and then reduce, verify and render each of them. */

import { Driver, type Steps } from "./driver.ts";
import { explainFailures } from "./explain/explain.ts";
import { gatherFacts } from "./explain/facts.ts";
import { findFailures } from "./find/find.ts";
import { nothingMatches } from "./find/nothing-fails.ts";
import { prepare, type JobOptions } from "./input/job.ts";
import { patchModel } from "./patch/patch.ts";
import { reduceFailure } from "./reduce/reduce.ts";
import { factsAfterAudit } from "./result/audit.ts";
import { ResultStore } from "./result/store.ts";
import type { Summary } from "./result/summary.ts";
import { saveOrigin } from "./session/origin.ts";
import { openSession } from "./session/session.ts";
import { NothingFailsError, UsageError } from "./system/errors.ts";
import { beforeDeadline, type Scope } from "./system/scope.ts";
import { verify } from "./verify/verify.ts";

/** Reduces the failures of one program. The options must be valid. */
export async function shrinkProgram(
  options: JobOptions,
  scope: Scope,
): Promise<{ folder: string; summary: Summary }> {
  const job = await prepare(options, scope);
  const session = await openSession(job, scope, options);
  const store = await ResultStore.open(job, session);
  const driver = new Driver(job, session, store, shrinkFinding);
  // If the result folder already has findings from `explain`, they are worked out again by default, because rewriting a
  // reproducer would otherwise lose them.
  const explains = options.explain ?? store.isExplained;
  await saveOrigin(session.folder, job, options);

  const found = await findFailures(job, session, driver).catch(async (error: unknown) => {
    // The whole model passes or is refused as input, so any reproducers that were made from small excerpts of it do not
    // show failures of the model, and are removed.
    if (error instanceof NothingFailsError || error instanceof UsageError) await store.discardPieces();
    throw error;
  });
  const failures = found.blockers.map(({ finding }) => finding.failure);
  if (failures.every(({ isUnmatched }) => isUnmatched) && !scope.deadline.aborted)
    throw nothingMatches(
      job,
      failures.map(({ message }) => message),
    );

  const patch = job.patch ? await patchModel(job, session, found, driver) : undefined;
  const summary = await driver.finish(found, patch);
  return {
    folder: session.folder,
    summary: explains
      ? await explainFailures(summary.failures, session, { python: options.python }, job)
      : summary,
  };
}

export const shrinkFinding: Steps = async (job, session, start, folder, hooks) => {
  const { scope, runner, warn } = session;
  const reduction = await reduceFailure(job, session, start, {
    ...hooks,
    onProgress: folder.onProgress.bind(folder),
  });
  if (scope.deadline.aborted && folder.holdsSmallerThan(reduction.state)) return false;
  if (scope.signal.aborted) return folder.save(reduction.state).then(() => false);

  folder.showProgress("verify", reduction.state);
  // Testing the whole input again would overrun a budget that has run out already.
  const shouldVerify = !scope.deadline.aborted || reduction.state.best !== reduction.state.config.start;
  const verified = shouldVerify
    ? await verify(reduction, runner, !!job.passes.keep?.includes("names"))
    : undefined;
  if (shouldVerify && !verified) {
    warn(`${folder.dir}: the reproducer did not fail when it was tested once more.`);
    runner.config.journal.discardStored();
  }

  const { state } = reduction;
  await folder.save(state, verified);
  const onProgress = (): void => folder.showProgress("dispatch.mlir", state);
  const facts = await gatherFacts(job, session, state, { jobs: hooks.jobs, onProgress });
  await folder.publish(facts);
  const amended =
    verified && (await beforeDeadline(scope, () => factsAfterAudit(session, folder.dir, state, facts)));
  if (amended) await folder.publish(amended);
  return verified !== undefined && !scope.deadline.aborted;
};
