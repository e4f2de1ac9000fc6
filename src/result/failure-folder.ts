import { mkdir, readdir, rm } from "node:fs/promises";
import { join } from "node:path";
import type { Job } from "../input/job.ts";
import type { LoadedInput } from "../input/load.ts";
import type { Id } from "../mlir-edit/ir/ir.ts";
import { countOps } from "../mlir-edit/module.ts";
import { hasBlob, writeDocument, type Document } from "../mlir-edit/syntax/blobs.ts";
import { isSeenInInput, type Finding } from "../oracle/config.ts";
import type { ReductionState } from "../reduce/reduction.ts";
import type { StoredCase } from "./resume.ts";
import type { Session } from "../session/session.ts";
import { removePartials, replaceFile, writeAtomically } from "../system/files.ts";
import { attachedFiles, copyAttachments, REPRO_FILE } from "../verify/recipe.ts";
import type { Verified } from "../verify/verify.ts";
import { dataflowOf } from "./dataflow.ts";
import { hostWarning, type FilingFacts, type ProgressPoint } from "./facts.ts";
import { issueText } from "./render/issue.ts";
import { folderName } from "./names.ts";
import { frameworkFilesOf } from "./render/python-script.ts";
import { reproducerOf, type Reproducer } from "./reproducer.ts";
import type { ResultStore } from "./store.ts";
import { reproScript } from "./render/script.ts";
import { sitesOf } from "./sites.ts";
import { markCommandsAsOwn } from "./load.ts";
import type { FailureSummary } from "./summary.ts";
import { writeZip } from "./render/zip.ts";

/** A copy of an input with its weights takes seconds to write, and a slice usually replaces it sooner than this. */
const HEAVY_BYTES = 32 << 20;
const HEAVY_DELAY_MS = 5000;
/** The sites of more ops than this tell nobody anything. */
const MAX_OPS_FOR_SITES = 100;
const MAX_SHOWN = 200_000;

interface Checkpoint {
  readonly state: ReductionState;
  readonly verified?: Verified;
}

/** Keeps one failure's folder in step with its reduction. */
export class FailureFolder {
  readonly dir: string;
  private targets: readonly string[];
  private readonly seenInInput?: false;
  /** Ops of the input at which the failure occurs, besides those of the reproducer. */
  private places: Iterable<Id> = [];
  /** What an earlier run left here. */
  private readonly earlier?: FailureSummary;
  private readonly progress: ProgressPoint[] = [];
  private best?: ReductionState["best"];
  /** The last state that was given to `save`. Earlier ones that still wait for their turn are skipped. */
  private newest?: Checkpoint;
  private written?: { readonly checkpoint: Checkpoint; readonly reproducer: Reproducer };
  private delayedSave?: NodeJS.Timeout;

  constructor(
    private readonly job: Job,
    private readonly session: Session,
    private readonly results: ResultStore,
    private readonly input: LoadedInput,
    position: number,
    finding: Finding,
  ) {
    const { failure, targets } = finding;
    this.dir = folderName(position, targets[0] ?? "", failure);
    this.targets = targets;
    this.seenInInput = isSeenInInput(finding) ? undefined : false;
    this.earlier = results.summaryOf(this.dir);
    session.scope.signal.addEventListener("abort", () => clearTimeout(this.delayedSave));
  }

  /** The case that an earlier run left, if that run had made it any smaller than the input. */
  get storedCase(): StoredCase | undefined {
    const { earlier } = this;
    return earlier && earlier.ops.after < earlier.ops.before
      ? { ...earlier, path: this.pathOf(REPRO_FILE) }
      : undefined;
  }

  /** A resumed run retraces its steps from the journal, and must not replace the smaller case that is on disk. */
  holdsSmallerThan({ best }: ReductionState): boolean {
    return (this.earlier?.ops.after ?? Infinity) < countOps(best.program);
  }

  showProgress(pass: string, { best }: ReductionState): void {
    const { emit, runner } = this.session;
    emit({ type: "progress", dir: this.dir, pass, ops: countOps(best.program), calls: runner.calls });
  }

  /** Shows and records a verdict, and saves a new best case in the background. */
  onProgress(pass: string, state: ReductionState): void {
    const { best, config } = state;
    const improved = best !== this.best;
    this.best = best;
    this.showProgress(pass, state);
    this.progress.push({
      seconds: this.session.scope.seconds(),
      pass,
      ops: countOps(best.program),
      improved,
    });
    if (!improved || this.holdsSmallerThan(state)) return;
    // If the cause lasts, the save that is awaited at the end fails too, and reports it.
    const save = (): void => void this.save(state).catch(() => undefined);
    const isHeavy = best === config.start && this.job.input.source.bytes > HEAVY_BYTES;
    if (isHeavy) this.delayedSave ??= setTimeout(save, HEAVY_DELAY_MS);
    else save();
  }

  save(state: ReductionState, verified?: Verified): Promise<void> {
    clearTimeout(this.delayedSave);
    this.newest = { state, verified };
    return this.results.update(() => this.writeNewest());
  }

  /** Adds what is needed to file the saved reproducer as an issue. */
  publish({ best, blame }: ReductionState, found: FilingFacts): Promise<void> {
    return this.results.update(async () => {
      const reproducer = await this.writeNewest();
      const { document, recipe, failure } = reproducer;
      const targets = found.targets.map((row) => ({
        ...row,
        detail: row.detail && this.results.redact(row.detail),
      }));
      const filing = { ...found, targets };
      const { dispatch, phase, python } = filing;
      const frameworkFiles = python ? frameworkFilesOf(reproducer, python) : new Map<string, Buffer>();
      const summary = {
        ...reproducer.summary,
        dispatch: dispatch && true,
        phase,
        frameworkFiles:
          frameworkFiles.size > 0
            ? [...frameworkFiles.keys()].filter((name) => name.startsWith("repro."))
            : undefined,
        hostWarning: hostWarning(filing),
      };
      const isReadable = !hasBlob(document.text) && document.text.length <= MAX_SHOWN;
      const program = isReadable ? Buffer.from(document.text, "latin1").toString() : undefined;

      if (dispatch) await this.writeDocument("dispatch.mlir", dispatch);
      for (const [name, bytes] of frameworkFiles) await writeAtomically(this.pathOf(name), bytes);
      const issue = issueText(
        { ...reproducer, summary },
        filing,
        program,
        this.results.redact(this.job.version),
      );
      await writeAtomically(this.pathOf("issue.md"), issue);
      const extras = [
        ...(dispatch ? ["dispatch.mlir"] : []),
        ...frameworkFiles.keys(),
        ...attachedFiles(recipe),
      ];
      await writeZip(this.pathOf(), [REPRO_FILE, "repro.sh", "output.txt", ...extras]);
      const dataflow = dataflowOf(best.program, blame.ops);
      return {
        summary,
        section: { targets, program, error: failure.details, dataflow, progress: this.progress },
      };
    });
  }

  /** Records more places and targets at which the model shows the failure. */
  async addSites(places: Iterable<Id>, targets: Iterable<string>): Promise<void> {
    [this.places, this.targets] = [places, [...targets]];
    const [summary, result] = [this.results.summaryOf(this.dir), this.newest?.state.best.program];
    if (!summary || !result) return;
    const sites = await sitesOf(this.input, result, places);
    await this.results.update(() =>
      Promise.resolve({ summary: { ...summary, sites, targets: this.targets } }),
    );
  }

  private async writeNewest(): Promise<Reproducer> {
    const { newest, written } = this;
    if (!newest) throw new Error(`nothing has been saved in ${this.dir}`);
    if (written?.checkpoint === newest) return written.reproducer;
    const { dir, targets, earlier, seenInInput } = this;
    const opsBefore =
      earlier?.ops.before ?? countOps(this.input.program ?? newest.state.config.start.program);
    const { best } = newest.state;
    // A run that goes on from a stored case has lost the locations.
    const found =
      countOps(best.program) > MAX_OPS_FOR_SITES ? [] : await sitesOf(this.input, best.program, this.places);
    const sites = found.length > 0 ? found : earlier?.sites;
    const reproducer = this.redacted(
      reproducerOf(this.job, { dir, targets, opsBefore, sites, seenInInput }, newest.state, newest.verified),
    );
    const { failure, recipe, facts, document, output } = reproducer;
    await mkdir(this.pathOf(), { recursive: true });
    await copyAttachments(recipe, this.pathOf());
    await this.writeDocument(REPRO_FILE, document);
    await writeAtomically(this.pathOf("repro.sh"), reproScript(recipe, failure, facts), 0o755);
    await writeAtomically(this.pathOf("output.txt"), output);
    await markCommandsAsOwn(this.session.folder, reproducer.summary);

    const isOurs = (name: string): boolean =>
      /^((input|expected|argument|constant)-\d+\.\w+|(dispatch|reference|pass|twin)\.mlir|repro\.(py|onnx))$/.test(
        name,
      ) || !!written?.reproducer.recipe.attachments.has(name);
    const stale = (await readdir(this.pathOf())).filter(
      (name) => isOurs(name) && !recipe.attachments.has(name),
    );
    await Promise.all(stale.map((name) => rm(this.pathOf(name))));
    await removePartials(this.pathOf());
    this.written = { checkpoint: newest, reproducer };
    return reproducer;
  }

  private redacted({ summary, failure, output, ...rest }: Reproducer): Reproducer {
    const [message = "", details = ""] = [failure.message, failure.details].map((text) =>
      this.results.redact(text),
    );
    return {
      ...rest,
      summary: { ...summary, message, notes: summary.notes.map((note) => this.results.redact(note)) },
      failure: { ...failure, message, details },
      output: this.results.redact(output),
    };
  }

  private writeDocument(name: string, document: Document): Promise<void> {
    return replaceFile(this.pathOf(name), (partial) => writeDocument(partial, document));
  }

  private pathOf(name = ""): string {
    return join(this.session.folder, this.dir, name);
  }
}
