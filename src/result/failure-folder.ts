import { mkdir, readdir } from "node:fs/promises";
import { join } from "node:path";
import { isDeepStrictEqual } from "node:util";
import type { Job } from "../input/job.ts";
import type { LoadedInput } from "../input/load.ts";
import type { Id, Op } from "../mlir-edit/ir/ir.ts";
import { countOps, survivorsIn } from "../mlir-edit/module.ts";
import { isSeenInInput } from "../oracle/config.ts";
import type { StartingPoint } from "../reduce/reduce.ts";
import type { ReductionState } from "../reduce/reduction.ts";
import { SMALL_PROGRAM } from "../reduce/search/size.ts";
import type { Session } from "../session/session.ts";
import { removePartials } from "../system/files.ts";
import { attachedFiles, copyAttachments, type Recipe } from "../verify/recipe.ts";
import type { Verified } from "../verify/verify.ts";
import { dataflowOf } from "./dataflow.ts";
import type { ProgressPoint } from "./details.ts";
import { errorPointsOf } from "./error-points.ts";
import type { FilingFacts } from "./facts.ts";
import { markCommandsAsOwn } from "./load.ts";
import { modelSizesOf } from "./model-sizes.ts";
import { renderFailure } from "./render/failure-files.ts";
import { reproducerOf, type Reproducer } from "./reproducer.ts";
import { saveFiles, saveZip } from "./save.ts";
import { sitesLeftIn, sitesOf } from "./sites.ts";
import { profileRowsOf } from "./slowdown.ts";
import { isAside, type ResultStore } from "./store.ts";
import type { FailureSummary, Site } from "./summary.ts";

/**
 * Saving an input of more bytes than this takes seconds, so the first save is delayed. A small slice usually replaces
 * the input before the delay is over.
 */
const HEAVY_BYTES = 32 << 20;
const HEAVY_DELAY_MS = 5000;
/** Of a larger reproducer, only the op that the failure points at is a site, because a long list would help nobody. */
const MAX_OPS_FOR_SITES = 100;
/** The limit is lower for an unfinished reduction, most of whose ops have nothing to do with the failure. */
const MAX_OPS_IF_UNFINISHED = 12;
/** Matches the files that only some reproducers have. A save removes those that the new reproducer lacks. */
const OPTIONAL_FILE =
  /^((input|expected|argument|constant)-\d+\.\w+|(dispatch|reference|pass|twin)\.mlir|reference\.(onnx|py)|backend\.ll|repro\.(py|onnx)|details\.json)$/;
/** The issue and the zip describe one particular reproducer, so they must not stay beside another. */
const FILED_FILE = /^(issue\.md|repro\.zip)$/;
/** A reproducer that is written again counts as the same one if these fields of its record are unchanged. */
const ESSENTIALS = ["key", "ops", "opKinds", "compile"] as const;

interface Checkpoint {
  readonly state: ReductionState;
  readonly verified?: Verified;
}

/** A `FailureFolder` keeps the files of one failure up to date with its reduction. */
export class FailureFolder {
  private readonly input: LoadedInput;
  private targets: readonly string[];
  private readonly seenInInput?: false;
  private readonly flagNote?: string;
  /** Ops of the input at which the failure occurs, besides those of the reproducer. */
  private places: Iterable<Id> = [];
  /**
   * The record of a reproducer that this failure already has, either from an earlier run or from a small excerpt of the
   * model that was reduced while the whole model was still compiling.
   */
  private readonly earlier?: FailureSummary;
  private readonly progress: ProgressPoint[] = [];
  private best?: ReductionState["best"];
  /** The last state that was given to `save`. Earlier states that are still waiting to be written are skipped. */
  private newest?: Checkpoint;
  private written?: { readonly checkpoint: Checkpoint; readonly summary: FailureSummary } & Pick<
    Recipe,
    "attachments"
  >;
  private delayedSave?: NodeJS.Timeout;

  constructor(
    private readonly job: Job,
    private readonly session: Session,
    private readonly store: ResultStore,
    { finding, input }: StartingPoint,
    readonly dir: string,
  ) {
    this.input = input;
    this.targets = finding.targets;
    this.flagNote = finding.flagNote;
    this.seenInInput = isSeenInInput(finding) ? undefined : false;
    this.earlier = store.summaryOf(dir);
    session.scope.signal.addEventListener("abort", () => clearTimeout(this.delayedSave));
  }

  /** The record of the case that an earlier run left, if that run had made it any smaller than the input. */
  get storedCase(): FailureSummary | undefined {
    const { earlier } = this;
    return earlier && earlier.ops.after < earlier.ops.before ? earlier : undefined;
  }

  /**
   * Returns whether the case that was already on disk has fewer ops than the best case. A resumed run replays its steps
   * from the journal, and must not overwrite the smaller case while it does.
   */
  holdsSmallerThan({ best }: ReductionState): boolean {
    return (this.earlier?.ops.after ?? Infinity) < countOps(best.program);
  }

  /** The ops of the input that the reproducer has kept. */
  get keptOps(): Op[] {
    const { program } = this.input;
    return program && this.newest ? survivorsIn(program, this.newest.state.best.program) : [];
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
    // A failure found in a small excerpt of the model is still reduced starting from the whole model. The first
    // programs of such a reduction are large, so none is saved until it is small.
    const isLargePiece = isAside(this) && countOps(best.program) > SMALL_PROGRAM;
    if (!improved || isLargePiece || this.holdsSmallerThan(state)) return;
    // An error is ignored here. If its cause persists, the final save fails too and reports it.
    const save = (): void => void this.save(state).catch(() => undefined);
    const isHeavy = best === config.start && this.job.input.source.bytes > HEAVY_BYTES;
    if (isHeavy) this.delayedSave ??= setTimeout(save, HEAVY_DELAY_MS);
    else save();
  }

  save(state: ReductionState, verified?: Verified): Promise<void> {
    clearTimeout(this.delayedSave);
    this.newest = { state, verified };
    return this.store.update(() => this.writeNewest());
  }

  /** Adds the files that are needed to file the saved reproducer as an issue. */
  publish(facts: FilingFacts): Promise<void> {
    return this.store.update(() => this.writeNewest(facts));
  }

  /** Records more places and targets at which the model shows the failure. */
  async addSites(places: Iterable<Id>, targets: Iterable<string>): Promise<void> {
    [this.places, this.targets] = [places, [...targets]];
    const state = this.newest?.state;
    const [summary, result] = [this.store.summaryOf(this.dir), state?.beforeStages ?? state?.best.program];
    if (!summary || !result) return;
    const sites = await sitesOf(this.input, result, places);
    await this.store.update(() => Promise.resolve({ ...summary, sites, targets: this.targets }));
  }

  private async writeNewest(facts?: FilingFacts): Promise<FailureSummary> {
    const { newest, written, progress } = this;
    if (!newest) throw new Error(`nothing has been saved in ${this.dir}`);
    if (written?.checkpoint === newest && !facts) return written.summary;
    const { best, blame, config } = newest.state;
    const reproducer = await this.reproducerAt(newest);
    const finished = facts && {
      ...facts,
      progress,
      version: this.job.version,
      errors: config.errors && errorPointsOf(config.errors),
      profile: config.profile && profileRowsOf(config.profile),
      dataflow: dataflowOf(best.program, blame.ops),
    };
    const { summary, files } = renderFailure(reproducer, this.store.redact, finished);
    const { attachments } = reproducer.recipe;

    const folder = join(this.session.folder, this.dir);
    await mkdir(folder, { recursive: true });
    await copyAttachments(reproducer.recipe, folder);
    const isStale = (name: string): boolean =>
      OPTIONAL_FILE.test(name) ||
      !!written?.attachments.has(name) ||
      (FILED_FILE.test(name) && !this.isAsEarlier(summary));
    const stale = (await readdir(folder)).filter((name) => isStale(name) && !attachments.has(name));
    await saveFiles(folder, new Map([...stale.map((name) => [name, undefined] as const), ...files]));
    await removePartials(folder);
    if (finished) await saveZip(folder, attachedFiles(reproducer.recipe));
    await markCommandsAsOwn(this.session.folder, summary);
    this.written = { checkpoint: newest, summary, attachments };
    return summary;
  }

  private async reproducerAt({ state, verified }: Checkpoint): Promise<Reproducer> {
    const { dir, targets, earlier, seenInInput, input } = this;
    const { program } = state.best;
    const opsBefore = earlier?.ops.before ?? countOps(input.program ?? state.config.start.program);
    const isSmall = countOps(program) <= MAX_OPS_FOR_SITES;
    const found = await this.sitesAt(state);
    // A run that resumes from a stored case has no source locations, so it keeps the sites and sizes of the earlier run.
    const sites = found.length > 0 ? found : earlier && sitesLeftIn(program, earlier);
    const resized = isSmall && input.program ? modelSizesOf(input.program, program) : undefined;
    const modelSizes = resized ?? (found.length > 0 ? undefined : earlier?.modelSizes);
    const reproducer = reproducerOf(
      this.job,
      {
        dir,
        targets,
        opsBefore,
        flagNote: this.flagNote,
        sites,
        modelSizes,
        seenInInput,
        isCutShort: this.session.scope.deadline.aborted,
      },
      state,
      verified,
    );
    const { summary } = reproducer;
    return this.isAsEarlier(summary)
      ? { ...reproducer, summary: { ...summary, releases: earlier?.releases } }
      : reproducer;
  }

  private sitesAt({ best, beforeStages, blame }: ReductionState): Promise<Site[]> {
    const limit = this.session.scope.deadline.aborted ? MAX_OPS_IF_UNFINISHED : MAX_OPS_FOR_SITES;
    return countOps(best.program) <= limit
      ? sitesOf(this.input, beforeStages ?? best.program, this.places)
      : sitesOf(this.input, undefined, [...blame.ops.slice(0, 1), ...this.places]);
  }

  private isAsEarlier(summary: FailureSummary): boolean {
    return ESSENTIALS.every((field) => isDeepStrictEqual(this.earlier?.[field], summary[field]));
  }
}
