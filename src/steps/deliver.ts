import type { Program } from "../mlir-edit/ir.ts";
import { countOps, type Subject } from "../mlir-edit/subject.ts";
import type { SideFindings } from "../oracle/side-findings.ts";
import type { Case } from "../reduce/case.ts";
import type { Results } from "../report/results.ts";
import { EnvironmentError } from "../system/errors.ts";
import { asText, inGenericForm, type Approach } from "./approaches.ts";
import type { Context } from "./context.ts";
import { failingDispatch } from "./dispatch.ts";
import type { Loaded } from "./load.ts";
import type { Sighting } from "./observe.ts";
import { NotReproducedError, Pursuit } from "./pursuit.ts";
import { FLAKY_TRIES, reproducerOf } from "./reproducer.ts";
import { verify, type Verified } from "./verify.ts";

export interface Assignment {
  readonly dir: string;
  readonly sighting: Sighting;
  readonly loaded: Loaded;
  readonly results: Results;
  readonly sideFindings: SideFindings;
  readonly width: () => number;
}

/** Takes one failure from its sighting to its folder. Returns whether it ran to the end. */
export async function deliver(context: Context, assignment: Assignment): Promise<boolean> {
  const { sighting, loaded } = assignment;
  try {
    if (loaded.program)
      return await deliverGeneric(
        context,
        assignment,
        await inGenericForm(context, sighting, loaded.program, loaded),
      );
  } catch (error) {
    if (!(error instanceof NotReproducedError)) throw error;
    context.emit({
      type: "notice",
      message: "The generic form does not fail the same way. Reducing the text as it is.",
    });
  }
  try {
    return (await follow(context, assignment, await asText(context, sighting))).complete;
  } catch (error) {
    if (!(error instanceof NotReproducedError)) throw error;
    throw new EnvironmentError(
      `${context.job.name} failed once, but a copy of it never does. The failure is very rare, or depends on the file's name or place.`,
    );
  }
}

async function deliverGeneric(
  context: Context,
  assignment: Assignment,
  approach: Approach<Program>,
): Promise<boolean> {
  const { dir, width, results } = assignment;
  const { pursuit, complete } = await follow(context, assignment, approach);
  if (!complete) return false;
  const onProgress = (): void => report(context, dir, "dispatch.mlir", pursuit.best);
  const dispatch = await failingDispatch(context, pursuit.probe, pursuit.best, {
    ...approach.course,
    width,
    onProgress,
  }).catch((error: unknown) => {
    if (!context.deadline.aborted) throw error;
  });
  if (dispatch) await results.addDispatch(dir, dispatch);
  return !context.deadline.aborted;
}

/** Reduces and verifies, saving each step forward. */
async function follow<P extends Subject>(
  context: Context,
  assignment: Assignment,
  { brief, course, notes }: Approach<P>,
): Promise<{ pursuit: Pursuit<P>; complete: boolean }> {
  const { dir, sighting, results } = assignment;
  const save = (best: Case<P>, verified?: Verified): Promise<unknown> =>
    results.save(dir, () => reproducerOf(context, { dir, sighting, pursuit, notes, best, verified }));
  const isBehindDisk = (best: Case<P>): boolean => results.resumedAhead(dir, countOps(best.program));
  let latest: Case<P> | undefined;
  const onProgress = (pass: string, best: Case<P>): void => {
    report(context, dir, pass, best);
    // A failed write is reported by the next one that is awaited.
    if (best !== latest && !isBehindDisk(best)) save(best).catch(() => undefined);
    latest = best;
  };
  const pursuit: Pursuit<P> = new Pursuit(context, brief, { ...course, ...assignment, onProgress });

  let complete = await pursuit.run();
  if (
    !complete &&
    (context.options.signal?.aborted || pursuit.best === brief.start || isBehindDisk(pursuit.best))
  )
    return { pursuit, complete };
  report(context, dir, "verify", pursuit.best);
  const check = (): Promise<Verified | undefined> =>
    verify(context, pursuit.probe, pursuit.best, pursuit.doubts.rate ? FLAKY_TRIES : 1);
  let verified = await check();
  if (!verified && complete) {
    complete = await pursuit.reconsider();
    verified = await check();
  }
  if (!verified)
    context.emit({
      type: "warning",
      message: `${dir}: the reproducer did not fail when it was tested once more.`,
    });
  await save(pursuit.best, verified);
  return { pursuit, complete: complete && verified !== undefined };
}

function report({ emit, lab }: Context, dir: string, pass: string, { program }: Case<Subject>): void {
  emit({ type: "progress", dir, pass, ops: countOps(program), calls: lab.calls });
}
