/**
 * A large model takes long to fail. While it compiles, this module compiles small excerpts of it, called pieces, and
 * reduces any that fails. Unless `--quick` is given, that work only fills the cache of test outcomes (the journal). The
 * failures of the whole model are still reduced from the start afterwards, but many of their tests are then cached. The
 * reproducers therefore do not depend on how far the work on the pieces got.
 */
import { setTimeout as sleep } from "node:timers/promises";
import { judge } from "../oracle/check.ts";
import { isArtefact, placeTestOf } from "./blockers/artefact.ts";
import { patternOf } from "./blockers/pattern.ts";
import type { Job, Target } from "../input/job.ts";
import { isParsed, type LoadedInput, type ParsedInput } from "../input/load.ts";
import type { Program } from "../mlir-edit/ir/ir.ts";
import { countOps } from "../mlir-edit/module.ts";
import type { FindingSink, InputFailures } from "./finder.ts";
import { ASSUMED_SECONDS, canTryPieces, failuresOfPieces } from "./pieces.ts";
import { tryEveryTarget } from "./whole-input.ts";
import { tryEmptyModule } from "./validate.ts";
import type { Finding } from "../oracle/config.ts";
import { isSameFailure } from "../oracle/failure.ts";
import { genericConfig } from "../reduce/config.ts";
import { Reduction } from "../reduce/reduction.ts";
import { SMALL_PROGRAM } from "../reduce/search/size.ts";
import { withInnerSession, type Session } from "../session/session.ts";
import { messageOf } from "../system/errors.ts";
import { Pool } from "../system/pool.ts";

/**
 * Small excerpts of the model are compiled on the side only once the whole model has been compiling for this long. A
 * model that fails sooner has nothing to gain from them.
 */
const HEAD_START_MS = 1000;
/**
 * Cutting an excerpt out of a model can cause a failure that the model lacks. Such a false failure can have the same
 * message as a real one, so a message is ignored only after it has proved false this many times.
 */
const MAX_ARTEFACTS = 3;

/** Compiles the whole input, and runs the early search at the same time. */
export async function tryWithEarlySearch(
  job: Job,
  session: Session,
  loading: Promise<LoadedInput>,
  sink: FindingSink,
): Promise<InputFailures> {
  // Compiling small excerpts of the model on the side cannot find a failure at run time. That work is therefore skipped
  // if the user's command runs the model, unless --quick is given.
  const canHelp = sink.wantsPieces && (job.quick || !job.run) && job.targets.every(canTryPieces);
  if (!canHelp) return tryEveryTarget(job, session, loading);
  const [stopWhole, stopEarly] = [new AbortController(), new AbortController()];
  const progress: Progress = { verdicts: new Map(), found: [] };
  const whole = withInnerSession(session, stopWhole.signal, { isLowPriority: job.quick }, (inner) =>
    tryEveryTarget(job, inner, loading, {
      onVerdict: (target, failures) => progress.verdicts.set(target, failures),
    }),
  );
  // With --quick the early search has priority, and the compile of the whole input only gets the idle cores.
  const priority = job.quick ? { pool: new Pool(session.runner.config.pool.jobs) } : { isLowPriority: true };
  const early = withInnerSession(session, stopEarly.signal, priority, async (inner) => {
    const [input] = await Promise.all([loading, sleep(HEAD_START_MS, 0, { signal: inner.scope.deadline })]);
    if (isParsed(input) && countOps(input.program) > SMALL_PROGRAM)
      await new EarlySearch(job, inner, input, sink, progress).run(() => stopWhole.abort());
  }).catch((error: unknown) => {
    if (!stopEarly.signal.aborted && !session.scope.deadline.aborted)
      session.warn(`No more pieces are tried during the first compile: ${messageOf(error)}`);
  });

  const [verdict] = await Promise.allSettled([whole]);
  stopEarly.abort();
  await early;
  session.scope.signal.throwIfAborted();
  const wasStopped =
    verdict.status === "rejected" && (stopWhole.signal.aborted || session.scope.deadline.aborted);
  return wasStopped && progress.found.length > 0
    ? { failures: progress.found, targets: [], passing: [] }
    : whole;
}

interface Progress {
  /** The failures of the whole input, for each target whose compile has finished. */
  readonly verdicts: Map<Target, readonly Finding[]>;
  /** The failures that were found in small excerpts of the model, reduced, and judged to be the model's own. */
  readonly found: Finding[];
}

class EarlySearch {
  private readonly tried = new Set<Finding>();
  private readonly artefacts: Finding[] = [];

  constructor(
    private readonly job: Job,
    private readonly session: Session,
    private readonly input: ParsedInput,
    private readonly sink: FindingSink,
    private readonly progress: Progress,
  ) {}

  /**
   * Compiles small excerpts of the model for every target, and reduces those that fail. With `--quick`, `onEnough` is
   * called once there is a first reproducer.
   */
  async run(onEnough: () => void): Promise<void> {
    const { job, session, input, progress } = this;
    const searchOn = async (target: Target): Promise<void> => {
      for await (const failures of failuresOfPieces(job, session, input, target, this.jobs)) {
        for (const finding of failures)
          if (!progress.verdicts.has(target) && (await this.tryFailure(finding)) && job.quick)
            return onEnough();
        if (progress.verdicts.has(target)) break;
      }
      // The whole model may have finished compiling for this target long before the other targets. Its failures on this
      // target are reduced during that wait, so that the outcomes of those tests are cached.
      for (const finding of progress.verdicts.get(target) ?? [])
        await new Reduction(await genericConfig(job, session, finding, input), session, this).run();
    };
    await Promise.all(job.targets.map((target) => session.scope.track(searchOn(target))));
  }

  /** Returns how many parallel jobs each target may use: an even share of those not busy with the whole input. */
  readonly jobs = (): number => {
    const { targets, quick } = this.job;
    const held = quick ? 0 : targets.length - this.progress.verdicts.size;
    return Math.max(1, Math.floor((this.session.runner.config.pool.jobs - held) / targets.length));
  };

  /** Reduces a failure found in a small excerpt of the model. Returns whether it is new and has given a reproducer. */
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

  /**
   * Reduces a failure found in a small excerpt of the model. Returns false if cutting out the excerpt caused the
   * failure, so that the model itself does not have it.
   */
  private async reduce(inPiece: Finding, part: Required<Finding>["part"]): Promise<boolean> {
    const { job, session, input, jobs } = this;
    // Although only an excerpt has failed so far, the reduction starts from the whole model unless --quick is given.
    // The final reduction will start there too, so it will make the same tests and find their outcomes cached.
    const fromWhole = { seconds: ASSUMED_SECONDS, part: { ...part, program: input.program } };
    const finding = job.quick ? inPiece : { ...inPiece, ...fromWhole };
    const config = await genericConfig(job, session, finding, input);
    const context = { model: input.program, part: part.program, around: input.program };
    const isReal = async (reduction: Reduction<Program> | undefined): Promise<boolean> => {
      const pattern = reduction && patternOf(input.program, reduction.state);
      return !!pattern && !(await isArtefact(pattern, context, placeTestOf(config, session)));
    };
    // The first few tests of a reduction usually reveal a false failure, one that was caused by cutting an excerpt out
    // of the model. Running those tests first costs nothing extra, because the full reduction reuses their outcomes.
    const opening = new Reduction(config, session, { jobs });
    if ((await opening.tryOpeningPasses()) && !(await isReal(opening))) return false;
    const reduction = await new Reduction(config, session, { jobs }).run();
    session.scope.deadline.throwIfAborted();
    if (!(await isReal(reduction))) return false;

    this.progress.found.push(finding);
    if (!job.quick) await this.sink.addPiece({ finding, input }, session, jobs);
    return true;
  }
}
