import { join } from "node:path";
import type { Found } from "./find/find.ts";
import type { Blocker, FindingSink, Observation } from "./find/finder.ts";
import type { Job } from "./input/job.ts";
import type { LoadedInput } from "./input/load.ts";
import type { Finding } from "./oracle/config.ts";
import { SideFindings } from "./oracle/side-findings.ts";
import type { PatchRecord } from "./patch/record.ts";
import type { StartingPoint } from "./reduce/reduce.ts";
import type { ReductionHooks } from "./reduce/reduction.ts";
import { FailureFolder } from "./result/failure-folder.ts";
import { folderName } from "./result/names.ts";
import { previewOf } from "./result/render/preview.ts";
import { resumeFrom } from "./result/resume.ts";
import { ResultStore, SIDE_FOLDER } from "./result/store.ts";
import type { FailureSummary, Summary } from "./result/summary.ts";
import type { Session } from "./session/session.ts";
import { beforeDeadline } from "./system/scope.ts";
import { clip } from "./system/text.ts";
import { REPRO_FILE } from "./verify/recipe.ts";

/**
 * A function that reduces one failure, verifies the reproducer and writes its files into the failure's folder. The
 * promise resolves to whether all of that ran to its end.
 */
export type Steps = (
  job: Job,
  session: Session,
  start: StartingPoint,
  folder: FailureFolder,
  hooks: ReductionHooks,
) => Promise<boolean>;

/**
 * The driver receives each distinct failure of the model, gives it a folder in the result, and has it reduced, verified
 * and written there. The command line, the library and a batch all use the driver.
 */
export class Driver implements FindingSink {
  private readonly folders = new Map<Finding, FailureFolder>();
  /** The latest work that was begun for each blocker. Further work on that blocker's folder waits for it. */
  private readonly blockerWork = new Map<Finding, Promise<void>>();
  private readonly sideFindings = new SideFindings();
  private pieces = 0;
  private isComplete = true;
  /**
   * Whether a resumed run can retrace the earlier run's reduction from the cached test outcomes (the journal). If not,
   * the reduction continues from the smallest failing program that the earlier run saved.
   */
  private canReplay = true;

  constructor(
    private readonly job: Job,
    private readonly session: Session,
    private readonly store: ResultStore,
    private readonly steps: Steps,
  ) {}

  get wantsPieces(): boolean {
    return !this.store.hasVerdict;
  }

  async addPiece(start: StartingPoint, session: Session, jobs: () => number): Promise<void> {
    const { job, store } = this;
    const dir = `${SIDE_FOLDER}/${folderName(this.pieces++, start.finding)}`;
    const folder = new FailureFolder(job, session, store, start, dir);
    if (!(await this.steps(job, session, start, folder, { jobs }))) return;
    await store.finish({ complete: false });
    const path = join(session.folder, dir, REPRO_FILE);
    session.notify(
      [
        `A piece of the model fails: ${clip(store.summaryOf(dir)?.message ?? "", 200)}`,
        `\n${await previewOf(path)}\n`,
        `That reproducer is in ${path}, and Ctrl-C keeps it. Waiting to see whether the whole model fails the same way.`,
      ].join("\n"),
    );
  }

  async addInput({ input, failures, targets }: Observation): Promise<void> {
    const { runner, hasEarlierResults } = this.session;
    // If a resumed run has not had to start any tool so far, the earlier run's cached test outcomes still apply, and
    // its reduction can be retraced from them.
    this.canReplay = runner.calls === 0 || !hasEarlierResults;
    const wanted = failures.filter(({ failure }) => !failure.isUnmatched);
    await this.store.settle(targets, new Map(wanted.map((finding, i) => [folderName(i, finding), finding])));
    await this.reduce(wanted, input);
  }

  addBlocker({ finding, sites, targets }: Blocker, input: LoadedInput): Promise<void> {
    const isNew = !finding.failure.isUnmatched && !this.folders.has(finding);
    const earlier = isNew ? this.reduce([finding], input) : this.blockerWork.get(finding);
    const work = Promise.resolve(earlier).then(() => this.folders.get(finding)?.addSites(sites, targets));
    this.blockerWork.set(finding, work);
    return work;
  }

  /** Returns the record of a finding's reproducer, if one has been saved. */
  summaryOf(finding: Finding): FailureSummary | undefined {
    return this.store.summaryOf(this.folders.get(finding)?.dir ?? "");
  }

  async finish(
    { input, remainder }: Pick<Found, "input" | "remainder">,
    record?: PatchRecord,
  ): Promise<Summary> {
    const { scope } = this.session;
    const complete = this.isComplete && !(remainder && scope.deadline.aborted);
    if (complete) await this.store.mergeEqual((dir) => this.causeOf(dir));
    const patch = record?.(
      (finding) => this.summaryOf(finding)?.dir ?? clip(this.store.redact(finding.failure.message), 120),
    );
    const summary = await this.store.finish(
      { complete, remainder, patch },
      this.sideFindings.all,
      input.style,
    );
    scope.signal.throwIfAborted();
    return summary;
  }

  /** Errors of one compile of the input that come down to the same ops are cured together, by changing those ops. */
  private causeOf(dir: string): string | undefined {
    const [finding, folder] = [...this.folders].find(([, each]) => each.dir === dir) ?? [];
    const ids = finding?.origin === "input" ? (folder?.keptOps.map(({ id }) => id) ?? []) : [];
    return ids.length > 0 ? [finding?.targets[0], ...ids].join() : undefined;
  }

  /**
   * Reduces, verifies and saves these failures in parallel. The failures that are not finished yet share the parallel
   * jobs evenly.
   */
  private async reduce(findings: readonly Finding[], input: LoadedInput): Promise<void> {
    const { job, session, folders, sideFindings } = this;
    const { scope, runner } = session;
    let unfinished = findings.length;
    const jobs = (): number => Math.ceil(runner.config.pool.jobs / unfinished);
    const finished = findings.map(async (finding) => {
      const folder = new FailureFolder(
        job,
        session,
        this.store,
        { finding, input },
        folderName(folders.size, finding),
      );
      folders.set(finding, folder);
      sideFindings.exclude(finding.failure);
      const stored = this.canReplay ? undefined : folder.storedCase;
      const resumed =
        stored && (await beforeDeadline(scope, () => resumeFrom(stored, job, session, finding)));
      return this.steps(job, session, resumed ?? { finding, input }, folder, { jobs, sideFindings }).finally(
        () => unfinished--,
      );
    });
    if (!(await Promise.all(finished.map((each) => scope.track(each)))).every(Boolean))
      this.isComplete = false;
  }
}
