import { failingDispatch } from "../explain/dispatch.ts";
import { investigate } from "../explain/findings.ts";
import type { Loaded } from "../input/load.ts";
import { countOps, type Module } from "../mlir-edit/module.ts";
import type { Document } from "../mlir-edit/syntax/blobs.ts";
import type { ObservedFailure } from "../observe/observe.ts";
import type { SideFindings } from "../oracle/side-findings.ts";
import { FLAKY_TRIES, reproducerOf } from "../report/draft.ts";
import { dataflowOf } from "../report/drawing.ts";
import type { ProgressPoint } from "../report/findings.ts";
import type { Results } from "../report/results.ts";
import type { Context } from "../session/context.ts";
import { EnvironmentError } from "../system/errors.ts";
import { verify, type Verified } from "../verify/verify.ts";
import { asText, inGenericForm, type Approach } from "./config.ts";
import { NotReproducedError, Reduction } from "./reduction.ts";
import type { Case } from "./search/case.ts";

export interface Assignment {
  readonly dir: string;
  readonly sighting: ObservedFailure;
  readonly loaded: Loaded;
  readonly results: Results;
  readonly sideFindings: SideFindings;
  readonly width: () => number;
}

/** A copy of an input with its weights takes seconds to write, and a slice usually replaces it sooner than this. */
const HEAVY_BYTES = 32 << 20;
const HOLD_BACK_MS = 5000;

/** Takes one failure from its sighting to its folder. Returns whether it ran to the end. */
export async function deliver(context: Context, assignment: Assignment): Promise<boolean> {
  const { dir, sighting, loaded, width } = assignment;
  try {
    if (loaded.program) {
      const approach = await inGenericForm(context, sighting, loaded.program, loaded);
      return await follow(context, assignment, approach, ({ probe, best }) => {
        const onProgress = (): void => report(context, dir, "dispatch.mlir", best);
        return failingDispatch(context, probe, best, { ...approach.course, width, onProgress });
      });
    }
  } catch (error) {
    if (!(error instanceof NotReproducedError)) throw error;
    context.emit({
      type: "notice",
      message: "The generic form does not fail the same way. Reducing the text as it is.",
    });
  }
  try {
    return await follow(context, assignment, await asText(context, sighting));
  } catch (error) {
    if (!(error instanceof NotReproducedError)) throw error;
    throw new EnvironmentError(
      `${context.job.name} failed once, but a copy of it never does. The failure is very rare, or depends on the file's name or place.`,
    );
  }
}

/** Reduces, verifies and publishes, saving each step forward. */
async function follow<P extends Module>(
  context: Context,
  assignment: Assignment,
  { brief, course, notes }: Approach<P>,
  findDispatch?: (pursuit: Reduction<P>) => Promise<Document | undefined>,
): Promise<boolean> {
  const { job, options, tasks, deadline } = context;
  const { dir, sighting, results } = assignment;
  const save = (best: Case<P>, verified?: Verified): Promise<unknown> =>
    results.save(dir, () => reproducerOf(context, { dir, sighting, pursuit, notes, best, verified }));
  const isBehindDisk = (best: Case<P>): boolean => results.resumedAhead(dir, countOps(best.program));
  const moments: ProgressPoint[] = [];
  let latest = brief.start;
  // A failed write is reported by the next one that is awaited.
  const saveLatest = (): void => void (isBehindDisk(latest) || save(latest).catch(() => undefined));
  const onProgress = (pass: string, best: Case<P>): void => {
    report(context, dir, pass, best);
    const improved = best !== latest;
    moments.push({
      seconds: tasks.seconds,
      pass,
      ops: countOps(best.program),
      improved: improved || moments.length === 0,
    });
    latest = best;
    if (improved) saveLatest();
  };
  const pursuit: Reduction<P> = new Reduction(context, brief, { ...course, ...assignment, onProgress });

  const firstSave = setTimeout(saveLatest, job.source.bytes > HEAVY_BYTES ? HOLD_BACK_MS : 0);
  const settled = await pursuit.run().finally(() => clearTimeout(firstSave));
  if (!settled && options.signal?.aborted) saveLatest();
  if (!settled && (options.signal?.aborted || isBehindDisk(pursuit.best))) return false;
  report(context, dir, "verify", pursuit.best);
  // Testing the whole input again would overrun a budget that has run out already.
  const verified =
    settled || pursuit.best !== brief.start ? await verifyResult(context, dir, pursuit) : undefined;
  await save(pursuit.best, verified);

  const inTime = <T>(work: () => Promise<T> | undefined): Promise<T | undefined> =>
    tasks.track(Promise.resolve(deadline.aborted ? undefined : work())).catch((error: unknown) => {
      if (deadline.aborted) return undefined;
      throw error;
    });
  const [findings = { table: [] }, dispatch] = await Promise.all([
    inTime(() => investigate(context, pursuit.probe, pursuit.best)),
    inTime(() => findDispatch?.(pursuit)),
  ]);
  await results.publish(dir, {
    findings,
    dispatch,
    progress: moments,
    dataflow: dataflowOf(pursuit.best.program, pursuit.blame.ops),
    version: job.version,
  });
  return verified !== undefined && !deadline.aborted;
}

/** A result that does not fail once more is a sign of a flaky failure, so the search gets another go. */
async function verifyResult<P extends Module>(
  context: Context,
  dir: string,
  pursuit: Reduction<P>,
): Promise<Verified | undefined> {
  const check = (): Promise<Verified | undefined> =>
    verify(context, pursuit.probe, pursuit.best, pursuit.doubts.rate ? FLAKY_TRIES : 1);
  const verified = (await check()) ?? ((await pursuit.reconsider()) ? await check() : undefined);
  if (!verified)
    context.emit({
      type: "warning",
      message: `${dir}: the reproducer did not fail when it was tested once more.`,
    });
  return verified;
}

function report({ emit, lab }: Context, dir: string, pass: string, { program }: Case<Module>): void {
  emit({ type: "progress", dir, pass, ops: countOps(program), calls: lab.calls });
}
