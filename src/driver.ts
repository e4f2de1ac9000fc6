import type { Blocker } from "./find/blockers/blockers.ts";
import { gatherFacts } from "./explain/facts.ts";
import type { Job } from "./input/job.ts";
import type { LoadedInput } from "./input/load.ts";
import type { Observation } from "./find/observe.ts";
import type { Finding } from "./oracle/config.ts";
import { SideFindings } from "./oracle/side-findings.ts";
import { reduceFailure, type FinishedReduction, type StartingPoint } from "./reduce/reduce.ts";
import type { ReductionHooks } from "./reduce/reduction.ts";
import { resumeFrom } from "./result/resume.ts";
import { FailureFolder } from "./result/failure-folder.ts";
import { ResultStore } from "./result/store.ts";
import type { Summary } from "./result/summary.ts";
import type { Session } from "./session/session.ts";
import { beforeDeadline } from "./system/scope.ts";
import { verify } from "./verify/verify.ts";

/** Takes each failure of a run from its first sighting to a finished folder. */
export class Reproducers {
  private readonly folders = new Map<Finding, FailureFolder>();
  private readonly sideFindings = new SideFindings();
  private isComplete = true;

  private constructor(
    private readonly job: Job,
    private readonly session: Session,
    private readonly input: LoadedInput,
    private readonly results: ResultStore,
    /** Whether the journal can replay an earlier run's search. */
    private readonly canReplay: boolean,
  ) {}

  static async open(job: Job, session: Session, { input, targets }: Observation): Promise<Reproducers> {
    // No calls so far means that the journal has answered everything. Results of this same run are in it too.
    const canReplay = session.runner.calls === 0 || !session.hasEarlierResults;
    return new Reproducers(job, session, input, await ResultStore.open(job, session, targets), canReplay);
  }

  get isEmpty(): boolean {
    return this.folders.size === 0;
  }

  /** The failures are worked on at once, each with an even share of the jobs. */
  async add(failures: readonly Finding[]): Promise<void> {
    const { job, session, input, folders, sideFindings } = this;
    const { scope, runner } = session;
    const wanted = failures.filter((finding) => !finding.failure.isUnmatched && !folders.has(finding));
    let unfinished = wanted.length;
    const jobs = (): number => Math.ceil(runner.config.pool.jobs / unfinished);
    const finished = wanted.map(async (finding) => {
      const folder = new FailureFolder(job, session, this.results, input, folders.size, finding);
      folders.set(finding, folder);
      sideFindings.exclude(finding.failure);
      const stored = this.canReplay ? undefined : folder.storedCase;
      const resumed =
        stored && (await beforeDeadline(scope, () => resumeFrom(stored, job, session, finding)));
      const start = resumed ?? { finding, input };
      return shrinkOne(job, session, start, folder, { jobs, sideFindings }).finally(() => unfinished--);
    });
    if (!(await Promise.all(finished.map((each) => scope.track(each)))).every(Boolean))
      this.isComplete = false;
  }

  async addBlocker({ finding, sites, targets }: Blocker): Promise<void> {
    await this.add([finding]);
    await this.folders.get(finding)?.addSites(sites, targets);
  }

  async finish(remainder?: Summary["remainder"]): Promise<Summary> {
    const { scope } = this.session;
    const complete = this.isComplete && !(remainder && scope.deadline.aborted);
    const summary = await this.results.finish(
      { complete, remainder },
      this.sideFindings.all,
      this.input.style,
    );
    scope.signal.throwIfAborted();
    return summary;
  }
}

/** Reduces, verifies and reports one failure. Returns whether all of that ran to its end. */
async function shrinkOne(
  job: Job,
  session: Session,
  start: StartingPoint,
  folder: FailureFolder,
  { jobs, sideFindings }: ReductionHooks,
): Promise<boolean> {
  const onProgress = folder.onProgress.bind(folder);
  const reduction = await reduceFailure(job, session, start, { jobs, sideFindings, onProgress });
  return verifyAndReport(job, session, reduction, folder, jobs);
}

/** Returns whether it ran to its end. */
export async function verifyAndReport(
  job: Job,
  session: Session,
  reduction: FinishedReduction,
  folder: FailureFolder,
  jobs: ReductionHooks["jobs"],
): Promise<boolean> {
  const { scope, runner, warn } = session;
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
  await folder.publish(state, await gatherFacts(job, session, state, hooks));
  return verified !== undefined && !scope.deadline.aborted;
}
