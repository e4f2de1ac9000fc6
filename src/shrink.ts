import { load, type Loaded } from "./input/load.ts";
import { trustLog } from "./observe/log.ts";
import { observe, type Observation } from "./observe/observe.ts";
import { refuseBrokenInput } from "./observe/validate.ts";
import type { ShrinkOptions } from "./options.ts";
import { SideFindings } from "./oracle/side-findings.ts";
import { deliver } from "./reduce/deliver.ts";
import { folderName } from "./report/names.ts";
import { openResults, saveSideFindings } from "./report/open-results.ts";
import type { Summary } from "./report/summary.ts";
import type { Context } from "./session/context.ts";
import { withContext } from "./session/session.ts";

export interface ShrinkResult {
  /** The result folder's absolute path. */
  readonly folder: string;
  readonly summary: Summary;
}

/**
 * Reduces a failing program to one reproducer for each of its distinct failures.
 * Rejects with a `UsageError` for bad input, and with a `NothingFailsError` if there is no failure.
 */
export function shrink(options: ShrinkOptions): Promise<ShrinkResult> {
  return withContext(options, {}, async (context) => reduceAll(context, await survey(context)));
}

export interface Survey extends Observation {
  readonly loaded: Loaded;
}

/** Finds out how the input fails, while its program is loaded. */
export async function survey(context: Context): Promise<Survey> {
  const { options, tasks } = context;
  const loading = tasks.track(load(context));
  const observing = tasks.track(
    options.log === undefined ? observe(context, loading) : trustLog(context, options.log, loading),
  );
  const [observation, loaded] = await Promise.all([observing, loading]);
  await refuseBrokenInput(
    context,
    observation.sightings.map(({ failure }) => failure),
    loaded,
  );
  return { ...observation, loaded };
}

/** Reduces, verifies and reports each failure, all at once on one pool. */
export async function reduceAll(
  context: Context,
  { sightings, targets, loaded }: Survey,
): Promise<ShrinkResult> {
  const { lab, tasks, options, folder } = context;
  const results = await openResults(context, targets);
  const sideFindings = new SideFindings(sightings.map(({ failure }) => failure));
  let unfinished = sightings.length;
  const width = (): number => Math.ceil(lab.equipment.pool.jobs / unfinished);

  const deliveries = sightings.map((sighting, position) => {
    const dir = folderName(position, sighting.target.name, sighting.failure);
    return tasks.track(
      deliver(context, { dir, sighting, loaded, results, sideFindings, width }).finally(() => unfinished--),
    );
  });
  const completed = await Promise.all(deliveries).finally(() => results.settle());

  await saveSideFindings(context, results, sideFindings, loaded);
  const summary = await results.finish(completed.every(Boolean));
  options.signal?.throwIfAborted();
  return { folder, summary };
}
