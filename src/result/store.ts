import { mkdir, rm } from "node:fs/promises";
import { dirname, join } from "node:path";
import pLimit from "p-limit";
import { allStages, type Job } from "../input/job.ts";
import { printModule } from "../mlir-edit/module.ts";
import { writeDocument } from "../mlir-edit/syntax/blobs.ts";
import type { Style } from "../mlir-edit/syntax/print.ts";
import type { SideFinding } from "../oracle/side-findings.ts";
import { removeFailureFiles } from "../session/edits.ts";
import { recordingsIn } from "../session/folder.ts";
import type { Session } from "../session/session.ts";
import { replaceFile, writeAtomically } from "../system/files.ts";
import { withoutLocalPaths } from "../system/local-paths.ts";
import { withoutRunStage } from "../toolchains/pipeline.ts";
import { recipeFor, withRunLine } from "../verify/recipe.ts";
import { resultPage, type FailureSection } from "./render/html/result-page.ts";
import { topicOf } from "./names.ts";
import { SUMMARY_FORMAT, summaryIn, writeSummary, type FailureSummary, type Summary } from "./summary.ts";

/** The files of the result folder that cover all failures. Each is replaced atomically. */
export class ResultStore {
  private readonly failures: Map<string, FailureSummary>;
  /** The side findings of an early search, which this run would not meet again. */
  private readonly earlyFindings: Summary["sideFindings"];
  private readonly sections = new Map<string, FailureSection>();
  private readonly oneAtATime = pLimit(1);

  private constructor(
    private readonly job: Job,
    private readonly session: Session,
    private readonly targets: Summary["targets"],
    earlier: Summary | undefined,
  ) {
    this.failures = new Map(earlier?.failures.map((failure) => [failure.dir, failure]));
    this.earlyFindings = earlier?.sideFindings.filter(({ seenInInput }) => seenInInput === false) ?? [];
  }

  /** It starts with the failures that an earlier run left in the folder. */
  static async open(job: Job, session: Session, targets: Summary["targets"]): Promise<ResultStore> {
    return new ResultStore(job, session, targets, await summaryIn(session.folder));
  }

  summaryOf(dir: string): FailureSummary | undefined {
    return this.failures.get(dir);
  }

  /** Runs `write` after those before it, then records the summary that it returns. One that fails stops no other. */
  update(write: () => Promise<{ summary: FailureSummary; section?: FailureSection }>): Promise<void> {
    return this.session.scope.track(
      this.oneAtATime(async () => {
        const { summary, section } = await write();
        this.failures.set(summary.dir, summary);
        if (section) this.sections.set(summary.dir, section);
        await writeSummary(this.session.folder, this.summary(false, []));
      }),
    );
  }

  /** Takes back a result that has turned out not to be the model's. */
  remove(dir: string): Promise<void> {
    return this.oneAtATime(async () => {
      this.failures.delete(dir);
      await writeSummary(this.session.folder, this.summary(false, []));
      await removeFailureFiles(join(this.session.folder, dir));
    });
  }

  finish(
    { complete, remainder }: Pick<Summary, "complete" | "remainder">,
    sideFindings: readonly SideFinding[],
    style: Style,
  ): Promise<Summary> {
    const { folder } = this.session;
    return this.oneAtATime(async () => {
      const saved = await Promise.all(sideFindings.map((each, i) => this.saveSideFinding(each, i, style)));
      const summary = { ...this.summary(complete, saved), remainder };
      await writeAtomically(join(folder, "report.html"), resultPage(summary, this.sections));
      await writeSummary(folder, summary);
      // They are large, and hold the model's data.
      if (complete) await rm(recordingsIn(folder), { recursive: true, force: true });
      return summary;
    });
  }

  /** Removes this machine's paths from text that may be attached to an issue. */
  redact(text: string): string {
    const { job, session } = this;
    const folders = [job.input, ...allStages(job).map(({ tool }) => tool)].map(({ path }) => dirname(path));
    return withoutLocalPaths(text, [session.scope.scratch.root, job.lookup.cwd, ...folders]);
  }

  private async saveSideFinding(
    { failure, module, pipeline }: SideFinding,
    position: number,
    style: Style,
  ): Promise<Summary["sideFindings"][number]> {
    const file = `side-findings/${position + 1}-${topicOf(failure)}.mlir`;
    const path = join(this.session.folder, file);
    const recipe = recipeFor({ pipeline: withoutRunStage(pipeline) }, module, this.job.lookup.cwd);
    await mkdir(dirname(path), { recursive: true });
    await replaceFile(path, (partial) =>
      writeDocument(partial, withRunLine(printModule(module, style), recipe)),
    );
    return { file, kind: failure.kind, message: this.redact(failure.message) };
  }

  private summary(complete: boolean, sideFindings: Summary["sideFindings"]): Summary {
    const { runner, scope } = this.session;
    const failures = [...this.failures.values()].sort((a, b) => parseInt(a.dir) - parseInt(b.dir));
    const early = this.earlyFindings.filter(
      ({ message }) => !failures.some((each) => each.message === message),
    );
    return {
      format: SUMMARY_FORMAT,
      complete,
      calls: runner.calls,
      seconds: Math.round(10 * scope.seconds()) / 10,
      targets: this.targets.map(({ name, failures }) => ({
        name,
        failures: failures.map((each) => this.redact(each)),
      })),
      failures,
      sideFindings: [...early, ...sideFindings],
    };
  }
}
