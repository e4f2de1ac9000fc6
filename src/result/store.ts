import { existsSync } from "node:fs";
import { mkdir, rename, rm, rmdir } from "node:fs/promises";
import { basename, dirname, join } from "node:path";
import pLimit from "p-limit";
import { allStages, type Job } from "../input/job.ts";
import { printModule } from "../mlir-edit/module.ts";
import type { Style } from "../mlir-edit/syntax/print.ts";
import type { Finding } from "../oracle/config.ts";
import { isSameFailure } from "../oracle/failure.ts";
import { rulesOf } from "../oracle/kinds/index.ts";
import type { SideFinding } from "../oracle/side-findings.ts";
import { removeFailureFiles } from "../session/edits.ts";
import { recordingsIn } from "../session/folder.ts";
import type { Session } from "../session/session.ts";
import { hashFile } from "../system/files.ts";
import { withoutLocalPaths } from "../system/local-paths.ts";
import { clip } from "../system/text.ts";
import { withoutRunStage } from "../toolchains/pipeline.ts";
import { recipeFor, REPRO_FILE, withRunLine } from "../verify/recipe.ts";
import { redactedPatch } from "./patch-files.ts";
import { topicOf } from "./names.ts";
import type { Redact } from "./render/failure-files.ts";
import { saveFiles, saveReports, saveSummary } from "./save.ts";
import { SUMMARY_FORMAT, summaryIn, toTenths, type FailureSummary, type Summary } from "./summary.ts";

/** This subfolder holds the failures that the whole input has not shown. */
export const SIDE_FOLDER = "side-findings";

export const isAside = ({ dir }: Pick<FailureSummary, "dir">): boolean => dir.startsWith(`${SIDE_FOLDER}/`);

/** The store holds the records of one run's reproducers, and keeps `summary.json` up to date with them. */
export class ResultStore {
  private readonly failures: Map<string, FailureSummary>;
  /**
   * Extra failures that were found in small excerpts of the model, and that the whole model did not report. They are
   * carried over from an earlier run, because a resumed run would not find them again.
   */
  private readonly pieceFindings: Summary["sideFindings"][number][];
  /**
   * A failure of the model may already have a reproducer, made earlier from a small excerpt of the model. Until the
   * failure's own folder is written, this maps that folder to the folder of the earlier reproducer.
   */
  private readonly standIns = new Map<string, string>();
  /** This maps the folder of a failure that has been merged into another to the folder of that other failure. */
  private readonly merged = new Map<string, string>();
  private targets: Summary["targets"];
  /** The input and the commands cannot change between runs, so an earlier patch holds until there is a new one. */
  private patch: Summary["patch"];
  private readonly oneAtATime = pLimit(1);

  private constructor(
    private readonly job: Job,
    private readonly session: Session,
    earlier: Summary | undefined,
  ) {
    this.failures = new Map(earlier?.failures.map((failure) => [failure.dir, failure]));
    this.pieceFindings = earlier?.sideFindings.filter(({ seenInInput }) => seenInInput === false) ?? [];
    this.targets = earlier?.targets ?? [];
    this.patch = earlier?.patch;
  }

  /** The store starts with the records that an earlier run left in the folder. */
  static async open(job: Job, session: Session): Promise<ResultStore> {
    return new ResultStore(job, session, await summaryIn(session.folder));
  }

  /** Whether the whole input has been seen to fail, in this run or an earlier one. */
  get hasVerdict(): boolean {
    return this.targets.length > 0;
  }

  get isExplained(): boolean {
    return [...this.failures.values()].some(({ explanation }) => explanation);
  }

  /**
   * Returns the record of the reproducer in a failure's folder. If that folder is not written yet, the record is that
   * of a reproducer which a small excerpt of the model gave for the same failure, if there is one.
   */
  summaryOf(dir: string): FailureSummary | undefined {
    return this.failures.get(dir) ?? this.failures.get(this.standIns.get(dir) ?? this.merged.get(dir) ?? "");
  }

  /**
   * Runs `write` after all earlier writes, and stores the record that it returns. A failed write does not stop later
   * ones.
   */
  update(write: () => Promise<FailureSummary>): Promise<void> {
    return this.session.scope.track(
      this.oneAtATime(async () => {
        const summary = await write();
        const replaced = this.standIns.get(summary.dir);
        this.failures.set(summary.dir, summary);
        this.failures.delete(replaced ?? "");
        this.standIns.delete(summary.dir);
        await saveSummary(this.session.folder, this.summary(false, []));
        if (replaced !== undefined) await this.removeFolder(replaced);
      }),
    );
  }

  /**
   * Records the failures of the whole model, which `findings` lists by folder, and sorts out the reproducers that were
   * made earlier from small excerpts of the model. A reproducer of one of those failures is used until the failure has
   * its own. Any other verified reproducer is reported as an extra failure if the model fails on its target. If the
   * model passes there, then cutting out the excerpt caused the failure, and the reproducer is removed.
   */
  settle(targets: Summary["targets"], findings: ReadonlyMap<string, Finding>): Promise<void> {
    return this.oneAtATime(async () => {
      const ofPieces = [...this.failures.values()].filter((each) => !this.hasVerdict || isAside(each));
      this.targets = targets;
      for (const early of ofPieces) await this.settleOne(early, findings);
      if (ofPieces.length === 0) return;
      await rm(join(this.session.folder, "report.html"), { force: true });
      if (this.failures.size + this.pieceFindings.length > 0)
        await saveSummary(this.session.folder, this.summary(false, []));
      else await rm(join(this.session.folder, "summary.json"));
    });
  }

  /**
   * Merges the finished failures that are one bug into the first of them. Two failures are one bug if their reproducers
   * are equal, commands included, or if `causeOf` gives the same text for their folders.
   */
  mergeEqual(causeOf: (dir: string) => string | undefined): Promise<void> {
    return this.oneAtATime(async () => {
      const firsts = new Map<string, string>();
      for (const failure of this.summary(false, []).failures.filter(
        (each) => each.verified && !isAside(each),
      )) {
        const hash = await hashFile(join(this.session.folder, failure.dir, REPRO_FILE));
        const cause = causeOf(failure.dir) ?? hash;
        const first = this.failures.get(firsts.get(hash) ?? firsts.get(cause) ?? "");
        if (!first) firsts.set(hash, failure.dir).set(cause, failure.dir);
        if (!first) continue;
        const note = `The same ops also cause the input's other error: ${clip(failure.message, 200)}`;
        this.failures.set(first.dir, { ...first, notes: [...new Set([...first.notes, note])] });
        this.failures.delete(failure.dir);
        this.merged.set(failure.dir, first.dir);
        await this.removeFolder(failure.dir);
      }
    });
  }

  /** Removes the reproducers made from excerpts of the model, if the whole model has never been seen to fail. */
  async discardPieces(): Promise<void> {
    if (!this.hasVerdict) await this.settle([], new Map());
  }

  finish(
    { complete, remainder, patch }: Pick<Summary, "complete" | "remainder" | "patch">,
    sideFindings: readonly SideFinding[] = [],
    style: Style = "plain",
  ): Promise<Summary> {
    const { folder } = this.session;
    return this.oneAtATime(async () => {
      const saved = await Promise.all(sideFindings.map((each, i) => this.saveSideFinding(each, i, style)));
      if (patch) this.patch = redactedPatch(patch, this.redact);
      const summary = { ...this.summary(complete, saved), remainder };
      await saveReports(folder, summary);
      // The recorded values are deleted once the run is complete, because they are large and are the model's data.
      if (complete) await rm(recordingsIn(folder), { recursive: true, force: true });
      return summary;
    });
  }

  readonly redact: Redact = (text) => {
    const { job, session } = this;
    const folders = [job.input, ...allStages(job).map(({ tool }) => tool)].map(({ path }) => dirname(path));
    return withoutLocalPaths(text, [session.scope.scratch.root, job.lookup.cwd, ...folders]);
  };

  private async settleOne(early: FailureSummary, findings: ReadonlyMap<string, Finding>): Promise<void> {
    const { kind, message, verified } = early;
    const onItsTarget = [...findings].filter(([, { targets }]) => targets.includes(early.targets[0] ?? ""));
    // A stored record has the stack frames of a crash, but for other failures only the key can be compared.
    const closeness = rulesOf(early).hasStack ? "same" : "same-key";
    const [own] = onItsTarget.find(([, { failure }]) => isSameFailure(early, failure, closeness)) ?? [];
    if (own === early.dir) return;

    this.failures.delete(early.dir);
    const isWanted = own === undefined ? verified && onItsTarget.length > 0 : !this.summaryOf(own)?.verified;
    const dir = isWanted ? await this.setAside(early) : undefined;
    if (dir === undefined) await this.removeFolder(early.dir);
    else if (own === undefined)
      this.pieceFindings.push({ file: `${dir}/${REPRO_FILE}`, kind, message, seenInInput: false });
    else {
      this.failures.set(dir, { ...early, dir });
      this.standIns.set(own, dir);
    }
    if (verified && own === undefined)
      this.session.notify(
        `The whole input does not show "${clip(message, 120)}". Its reproducer ${dir === undefined ? "is removed" : `stays in ${dir}`}.`,
      );
  }

  /**
   * Moves a reproducer that was made from an excerpt of the model into the subfolder for extra failures, and returns
   * its new folder. `--quick` leaves such a reproducer in a numbered folder, which a failure of the whole model may
   * need.
   */
  private async setAside(early: FailureSummary): Promise<string | undefined> {
    if (isAside(early)) return early.dir;
    const [root, aside] = [this.session.folder, `${SIDE_FOLDER}/${early.dir}`];
    if (!existsSync(join(root, early.dir)) || existsSync(join(root, aside))) return undefined;
    await mkdir(join(root, SIDE_FOLDER), { recursive: true });
    await rename(join(root, early.dir), join(root, aside));
    return aside;
  }

  private async removeFolder(dir: string): Promise<void> {
    await removeFailureFiles(join(this.session.folder, dir));
    // The folder for side findings is removed too if it has become empty.
    await rmdir(join(this.session.folder, SIDE_FOLDER)).catch(() => undefined);
  }

  private async saveSideFinding(
    { failure, module, pipeline }: SideFinding,
    position: number,
    style: Style,
  ): Promise<Summary["sideFindings"][number]> {
    const name = `${position + 1}-${topicOf(failure)}.mlir`;
    const recipe = recipeFor({ pipeline: withoutRunStage(pipeline) }, module, this.job.lookup.cwd);
    await saveFiles(
      join(this.session.folder, SIDE_FOLDER),
      new Map([[name, withRunLine(printModule(module, style), recipe)]]),
    );
    return { file: `${SIDE_FOLDER}/${name}`, kind: failure.kind, message: this.redact(failure.message) };
  }

  private summary(complete: boolean, sideFindings: Summary["sideFindings"]): Summary {
    const { runner, scope } = this.session;
    const numberOf = ({ dir }: FailureSummary): number => parseInt(basename(dir));
    const failures = [...this.failures.values()].sort((a, b) => numberOf(a) - numberOf(b));
    const ofPieces = this.pieceFindings.filter(
      ({ message }) => !failures.some((each) => each.message === message),
    );
    return {
      format: SUMMARY_FORMAT,
      complete,
      calls: runner.calls,
      seconds: toTenths(scope.seconds()),
      targets: this.targets.map(({ name, failures }) => ({ name, failures: failures.map(this.redact) })),
      failures,
      patch: this.patch,
      sideFindings: [...ofPieces, ...sideFindings],
    };
  }
}
