import { explain } from "./explain/explain.ts";
import { prepare, type Job } from "./input/job.ts";
import { LimitError } from "./mlir-edit/syntax/limits.ts";
import { observe, type Observation } from "./observe/observe.ts";
import { validateOptions, type ShrinkOptions } from "./options.ts";
import { SideFindings } from "./oracle/side-findings.ts";
import { reduceFailure } from "./reduce/reduce.ts";
import type { ReductionHooks } from "./reduce/reduction.ts";
import { resumeFrom, type StartingPoint } from "./reduce/resume.ts";
import { FailureFolder } from "./report/failure-folder.ts";
import { Results } from "./report/results.ts";
import type { Summary } from "./report/summary.ts";
import { openSession, type Session } from "./session/session.ts";
import { UsageError } from "./system/errors.ts";
import { beforeDeadline, withScope } from "./system/scope.ts";
import { verify } from "./verify/verify.ts";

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
  return withScope(options, async (scope) => {
    const job = await prepare(options, scope);
    const session = await openSession(job, scope, options);
    const observation = await observe(job, session);
    return { folder: session.folder, summary: await shrinkAll(job, session, observation) };
  }).catch((error: unknown) => {
    throw error instanceof LimitError ? new UsageError(`Cannot reduce this: ${error.message}.`) : error;
  });
}

/** All failures are worked on at once, each with an even share of the jobs. */
export async function shrinkAll(
  job: Job,
  session: Session,
  { input, failures, targets }: Observation,
): Promise<Summary> {
  const { scope, runner } = session;
  const results = await Results.open(job, session, targets);
  const sideFindings = new SideFindings(failures.map(({ failure }) => failure));
  // No calls so far means that the journal answered everything, so it can also replay an earlier run's search.
  const canReplayJournal = runner.calls === 0;
  let unfinished = failures.length;
  const jobs = (): number => Math.ceil(runner.config.pool.jobs / unfinished);

  const finished = failures.map(async (observed, position) => {
    const folder = new FailureFolder(job, session, results, input, position, observed);
    const stored = canReplayJournal ? undefined : folder.storedCase;
    const resumed = stored && (await beforeDeadline(scope, () => resumeFrom(stored, job, session, observed)));
    const start = resumed ?? { observed, input };
    return shrinkOne(job, session, start, folder, { jobs, sideFindings }).finally(() => unfinished--);
  });
  const isComplete = (await Promise.all(finished.map((each) => scope.track(each)))).every(Boolean);
  const summary = await results.finish(isComplete, sideFindings.all, input.style);
  scope.signal.throwIfAborted();
  return summary;
}

/** Reduces, verifies and reports one failure. Returns whether all of that ran to its end. */
async function shrinkOne(
  job: Job,
  session: Session,
  start: StartingPoint,
  folder: FailureFolder,
  { jobs, sideFindings }: ReductionHooks,
): Promise<boolean> {
  const { scope, runner, warn } = session;
  const onProgress = folder.onProgress.bind(folder);
  const reduction = await reduceFailure(job, session, start, { jobs, sideFindings, onProgress });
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
  const hooks = { jobs, onProgress: () => folder.showProgress("dispatch.mlir", state) };
  await folder.publish(state, await explain(job, session, state, hooks));
  return verified !== undefined && !scope.deadline.aborted;
}
