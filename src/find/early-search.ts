/**
 * A large model takes long to fail, so its pieces are tried meanwhile, and one that fails is reduced at once. Unless
 * `--quick` is given, that only fills the journal: the run still reduces what the whole input shows, from the start, and
 * finds its calls answered. So the reproducers do not depend on how far the early search got.
 */
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { judge } from "../oracle/check.ts";
import { isChangedByCuts, passesInContext, placeTestOf } from "./blockers/artefact.ts";
import { patternOf } from "./blockers/pattern.ts";
import type { Job, Target } from "../input/job.ts";
import { isParsed, type LoadedInput, type ParsedInput } from "../input/load.ts";
import type { Program } from "../mlir-edit/ir/ir.ts";
import { countOps } from "../mlir-edit/module.ts";
import { ASSUMED_SECONDS, canTryPieces, failuresOfPieces } from "./pieces.ts";
import { tryEveryTarget, type InputFailures } from "./whole-input.ts";
import { tryEmptyModule } from "./validate.ts";
import type { Finding } from "../oracle/config.ts";
import { isSameFailure } from "../oracle/failure.ts";
import { genericConfig } from "../reduce/config.ts";
import { Reduction, type ReductionState } from "../reduce/reduction.ts";
import { SMALL_PROGRAM } from "../reduce/search/size.ts";
import { sortEarlyResults } from "../result/early-results.ts";
import { FailureFolder } from "../result/failure-folder.ts";
import { previewOf } from "../result/render/preview.ts";
import { ResultStore } from "../result/store.ts";
import { summaryIn } from "../result/summary.ts";
import { verifyAndReport } from "../driver.ts";
import { withInnerSession, type Session } from "../session/session.ts";
import { messageOf, NothingFailsError, UsageError } from "../system/errors.ts";
import { Pool } from "../system/pool.ts";
import { clip } from "../system/text.ts";
import { REPRO_FILE } from "../verify/recipe.ts";

/** A model that fails sooner than this has nothing to gain. */
const HEAD_START_MS = 1000;
/** A cut can give the message of a real failure, so a message gets several pieces in which to show. */
const MAX_ARTEFACTS = 3;

/** Compiles the whole input, with the early search beside it. */
export async function tryWithEarlySearch(
  job: Job,
  session: Session,
  loading: Promise<LoadedInput>,
): Promise<InputFailures> {
  const [stopWhole, stopEarly] = [new AbortController(), new AbortController()];
  const progress: Progress = { verdicts: new Map(), found: [] };
  const whole = withInnerSession(session, stopWhole.signal, { isLowPriority: job.quick }, (inner) =>
    tryEveryTarget(job, inner, loading, {
      onVerdict: (target, failures) => progress.verdicts.set(target, failures),
    }),
  );
  // With --quick it is the whole input that gets the idle cores.
  const priority = job.quick ? { pool: new Pool(session.runner.config.pool.jobs) } : { isLowPriority: true };
  const early = withInnerSession(session, stopEarly.signal, priority, async (inner) => {
    const [input] = await Promise.all([loading, sleep(HEAD_START_MS, 0, { signal: inner.scope.deadline })]);
    await (await EarlySearch.open(job, inner, input, progress))?.run(() => stopWhole.abort());
  }).catch((error: unknown) => {
    if (!stopEarly.signal.aborted && !session.scope.deadline.aborted)
      session.warn(`No more pieces are tried during the first compile: ${messageOf(error)}`);
  });

  const [verdict] = await Promise.allSettled([whole]);
  stopEarly.abort();
  await early;
  session.scope.signal.throwIfAborted();
  const wasStopped = stopWhole.signal.aborted || session.scope.deadline.aborted;
  const withoutVerdict = wasStopped && progress.found.length > 0 && { failures: progress.found, targets: [] };
  const found = verdict.status === "fulfilled" ? verdict.value : withoutVerdict;
  if (found) return sortEarlyResults(session, found.failures).then(() => found);
  return whole.catch(async (error: unknown) => {
    if (error instanceof NothingFailsError || error instanceof UsageError)
      await sortEarlyResults(session, []);
    throw error;
  });
}

interface Progress {
  /** What the whole input shows, on the targets that have finished. */
  readonly verdicts: Map<Target, readonly Finding[]>;
  /** The failures of pieces that have been reduced, and that no cut has made. */
  readonly found: Finding[];
}

class EarlySearch {
  private readonly tried = new Set<Finding>();
  private readonly artefacts: Finding[] = [];
  private folders = 0;

  private constructor(
    private readonly job: Job,
    private readonly session: Session,
    private readonly input: ParsedInput,
    private readonly results: ResultStore,
    private readonly progress: Progress,
  ) {}

  /** Undefined where it could not help. A job that runs the model mostly fails only then. */
  static async open(
    job: Job,
    session: Session,
    input: LoadedInput,
    progress: Progress,
  ): Promise<EarlySearch | undefined> {
    const hasVerdict = !!(await summaryIn(session.folder))?.targets.length;
    const isWanted = (job.quick || !job.run) && !hasVerdict && job.targets.every(canTryPieces);
    if (!isWanted || !isParsed(input) || countOps(input.program) <= SMALL_PROGRAM) return undefined;
    return new EarlySearch(job, session, input, await ResultStore.open(job, session, []), progress);
  }

  /** With `--quick`, it calls `onEnough` after the first reproducer. */
  async run(onEnough: () => void): Promise<void> {
    const { job, session, input, progress } = this;
    const searchOn = async (target: Target): Promise<void> => {
      for await (const failures of failuresOfPieces(job, session, input, target, this.jobs)) {
        for (const finding of failures)
          if (!progress.verdicts.has(target) && (await this.tryFailure(finding)) && job.quick)
            return onEnough();
        if (progress.verdicts.has(target)) break;
      }
      // Other targets may take much longer.
      for (const finding of progress.verdicts.get(target) ?? [])
        await new Reduction(await genericConfig(job, session, finding, input), session, this).run();
    };
    await Promise.all(job.targets.map((target) => session.scope.track(searchOn(target))));
  }

  /** Each target's share of the jobs that no compile of the whole input holds. */
  readonly jobs = (): number => {
    const { targets, quick } = this.job;
    const held = quick ? 0 : targets.length - this.progress.verdicts.size;
    return Math.max(1, Math.floor((this.session.runner.config.pool.jobs - held) / targets.length));
  };

  /** Returns whether the failure is new, and has given a reproducer. */
  private async tryFailure(inPiece: Finding): Promise<boolean> {
    const { job, session, tried, artefacts } = this;
    const { failure, pipeline, part } = inPiece;
    const isSame = (other: Finding): boolean => isSameFailure(other.failure, failure);
    const isOld = [...tried].some(isSame) || artefacts.filter(isSame).length >= MAX_ARTEFACTS;
    if (!part || failure.isUnmatched || isOld) return false;
    tried.add(inPiece);
    const options = { ...job.limits, signal: session.scope.deadline };
    if (judge(await tryEmptyModule(session.runner, pipeline, options), failure).seen) return false;
    if (await this.reduce(inPiece, part)) return true;
    tried.delete(inPiece);
    artefacts.push(inPiece);
    return false;
  }

  /** Returns false, and leaves no result, if it was the cut that made the failure. */
  private async reduce(inPiece: Finding, part: Required<Finding>["part"]): Promise<boolean> {
    const { job, session, input, results, jobs } = this;
    // It must take the steps that the run will take later, which start from the whole input.
    const fromWhole = { seconds: ASSUMED_SECONDS, part: { ...part, program: input.program } };
    const finding = job.quick ? inPiece : { ...inPiece, ...fromWhole };
    const config = await genericConfig(job, session, finding, input);
    const isArtefact = async ({ state }: Reduction<Program>): Promise<boolean> => {
      const pattern = patternOf(input.program, state);
      return (
        !pattern ||
        isChangedByCuts(pattern, input.program, part.program) ||
        passesInContext(pattern, input.program, placeTestOf(config, session))
      );
    };
    // Most artefacts show after a few calls, which the journal then answers for the whole reduction.
    const opening = new Reduction(config, session, { jobs });
    if ((await opening.tryOpeningPasses()) && (await isArtefact(opening))) return false;

    const folder = new FailureFolder(job, session, results, input, this.folders++, finding);
    const onProgress = (pass: string, state: ReductionState): void => {
      if (countOps(state.best.program) <= SMALL_PROGRAM) folder.onProgress(pass, state);
    };
    const reduction = new Reduction(config, session, { jobs, onProgress });
    const isReduced = await reduction.run();
    session.scope.deadline.throwIfAborted();

    if (!isReduced || (await isArtefact(reduction))) return results.remove(folder.dir).then(() => false);
    this.progress.found.push(finding);
    if (!job.quick && (await verifyAndReport(job, session, reduction, folder, jobs)))
      await this.show(folder.dir);
    return true;
  }

  private async show(dir: string): Promise<void> {
    const { session, results, input } = this;
    await results.finish({ complete: false }, [], input.style);
    const path = join(session.folder, dir, REPRO_FILE);
    session.notify(
      [
        `A piece of the model fails: ${clip(results.summaryOf(dir)?.message ?? "", 200)}`,
        `\n${await previewOf(path)}\n`,
        `That reproducer is in ${path}, and Ctrl-C keeps it. Waiting to see whether the whole model fails the same way.`,
      ].join("\n"),
    );
  }
}
