import { resolve } from "node:path";
import type { Loaded } from "../input/load.ts";
import { compareFailures, type Failure } from "../oracle/failure.ts";
import { failuresInLog } from "../oracle/parse/log.ts";
import { inGenericForm } from "../reduce/config.ts";
import { Reduction } from "../reduce/reduction.ts";
import type { Context } from "../session/context.ts";
import { NothingFailsError, UsageError } from "../system/errors.ts";
import { isFile } from "../system/files.ts";
import { clip } from "../system/text.ts";
import { observe, pursuedIn, type Observation, type ObservedFailure } from "./observe.ts";

/** How long the logged compile is taken to have lasted, which sets the time limit of candidates. */
const ASSUMED_SECONDS = 120;

/** Takes the failures from a log if a slice of the input shows each of them, and otherwise goes by the compiler. */
export async function trustLog(
  context: Context,
  log: string,
  loading: Promise<Loaded>,
): Promise<Observation> {
  const { job, emit } = context;
  const path = resolve(job.search.cwd, log);
  if (!isFile(path)) throw new UsageError(`The log ${log} does not exist. Check its path.`);
  const found = await failuresInLog(path);
  const { match } = job.conditions;
  const logged = pursuedIn(
    { failures: found, matched: !match || found.some(({ details }) => match.test(details)) },
    match,
  );
  const [target, ...others] = job.targets;

  if (target && others.length === 0 && logged.length > 0) {
    const sightings = logged.map((failure) => ({
      failure: inThisFile(failure, job.path),
      target,
      targets: [target.name],
      seconds: ASSUMED_SECONDS,
    }));
    const loaded = await loading;
    const shown = await Promise.all(
      sightings.map((sighting) => context.tasks.track(showsInSlice(context, sighting, loaded))),
    );
    const failures = logged.map(({ message }) => message);
    if (shown.every(Boolean)) {
      emit({
        type: "notice",
        message: `From the log:\n${failures.map((message) => `  ${clip(message, 200)}`).join("\n")}`,
      });
      return { sightings, targets: [{ name: target.name, failures }] };
    }
  }

  if (logged.length === 0)
    emit({
      type: "notice",
      message: "The log has no compile error to start from, so the whole input is tried.",
    });
  const disagree = (seen: readonly Failure[]): void => {
    const missing = logged.find(
      (failure) => !seen.some((other) => compareFailures(failure, other) === "same"),
    );
    if (missing)
      emit({
        type: "warning",
        message: `The log and the compiler disagree: the input does not fail here with "${clip(missing.message, 120)}". Going by the compiler.`,
      });
  };
  const observation = await observe(context, loading).catch((error: unknown) => {
    if (error instanceof NothingFailsError) disagree([]);
    throw error;
  });
  disagree(observation.sightings.map(({ failure }) => failure));
  return observation;
}

/** The file may have had another name where the log was made. */
function inThisFile(failure: Failure, path: string): Failure {
  const moved = failure.locations
    .filter(({ file }) => /\.mlir/.test(file))
    .map(({ line }) => ({ file: path, line }));
  return { ...failure, locations: [...failure.locations, ...moved] };
}

/** The reduction proper repeats these first steps from the journal, at no cost. */
async function showsInSlice(context: Context, sighting: ObservedFailure, loaded: Loaded): Promise<boolean> {
  if (!loaded.program) return false;
  const { brief, course } = await inGenericForm(context, sighting, loaded.program, loaded);
  const pursuit = new Reduction(context, brief, {
    ...course,
    width: () => context.lab.equipment.pool.jobs,
    onProgress: () => undefined,
  });
  return pursuit.opens();
}
