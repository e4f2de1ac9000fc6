import { resolve } from "node:path";
import type { Job, Target } from "../input/job.ts";
import { isParsed, type LoadedInput, type ParsedInput } from "../input/load.ts";
import { countOps } from "../mlir-edit/module.ts";
import type { Finding } from "../oracle/config.ts";
import { withKind, type Failure } from "../oracle/failure.ts";
import { COMPILE_HANG } from "../oracle/kinds/hang.ts";
import { rulesOf } from "../oracle/kinds/index.ts";
import { failuresInLog, isAsLogged } from "../oracle/parse/log.ts";
import { genericConfig } from "../reduce/config.ts";
import { Reduction } from "../reduce/reduction.ts";
import { SMALL_PROGRAM } from "../reduce/search/size.ts";
import type { Session } from "../session/session.ts";
import { NothingFailsError, UsageError } from "../system/errors.ts";
import { isFile } from "../system/files.ts";
import { clip } from "../system/text.ts";
import { withoutRunStage } from "../toolchains/pipeline.ts";
import type { InputFailures } from "./finder.ts";
import { ASSUMED_SECONDS, canTryPieces, failuresOfPieces } from "./pieces.ts";
import { selectFailures } from "./whole-input.ts";

/**
 * Takes the failures from a log, provided that a part of the input reproduces each of them. Otherwise the whole input
 * is compiled with `tryInput`.
 */
export async function failuresFromLog(
  job: Job,
  log: string,
  session: Session,
  loading: Promise<LoadedInput>,
  tryInput: () => Promise<InputFailures>,
): Promise<InputFailures> {
  const { notify, warn } = session;
  const logged = await readLog(log, job);
  if (logged.length === 0) {
    notify("The log has no compile failure to start from, so the whole input is tried.");
    return tryInput();
  }

  const input = await loading;
  const failures = isParsed(input) ? await findInParts(job, session, input, logged) : [];
  if (failures.length === logged.length) {
    notify(`From the log:\n${failures.map(({ failure }) => `  ${clip(failure.message, 200)}`).join("\n")}`);
    const targets = job.targets.map(({ name }) => ({
      name,
      failures: failures.filter((each) => each.targets.includes(name)).map(({ failure }) => failure.message),
    }));
    // A target that shows none of the logged failures is not listed as passing, because only parts were compiled.
    return { failures, targets: targets.filter((each) => each.failures.length > 0), passing: [] };
  }

  const warnUnlessAmong = (seen: readonly Finding[]): void => {
    const missing = logged.find((each) => !seen.some(({ failure }) => isAsLogged(each, failure)));
    if (missing)
      warn(
        `The log and the compiler disagree: the input does not fail here with "${clip(missing.message, 120)}". Going by the compiler.`,
      );
  };
  const found = await tryInput().catch((error: unknown) => {
    if (error instanceof NothingFailsError) warnUnlessAmong([]);
    throw error;
  });
  warnUnlessAmong(found.failures);
  return found;
}

/**
 * Reads the failures in a log. A compiler that hangs prints nothing, so with `--timeout` a log without an error is
 * taken to mean a hang.
 */
async function readLog(log: string, { lookup, match, limits, run }: Job): Promise<Failure[]> {
  const path = resolve(lookup.cwd, log);
  if (!isFile(path)) throw new UsageError(`The log ${log} does not exist. Check its path.`);
  const failures = await failuresInLog(path);
  if (failures.length === 0 && limits.seconds !== undefined && !run) return withKind("hang", [COMPILE_HANG]);
  return !match || failures.some(({ details }) => match.test(details)) ? selectFailures(failures, match) : [];
}

/**
 * Tries to reproduce each failure of a log without compiling the whole model: first with the ops around the error's
 * location, and then with small excerpts from all over the model. Returns each failure that was reproduced, with all
 * the targets that show it.
 */
async function findInParts(
  job: Job,
  session: Session,
  input: ParsedInput,
  logged: readonly Failure[],
): Promise<Finding[]> {
  const onEachTarget = async (search: (target: Target) => Promise<Sighting[]>): Promise<Sighting[]> =>
    (await Promise.all(job.targets.map((target) => session.scope.track(search(target))))).flat();
  const sliced = await onEachTarget((target) => findInSlices(job, session, input, target, logged));
  const missing = logged.filter((each) => !sliced.some((sighting) => sighting.logged === each));
  const pieced = await onEachTarget((target) => findInPieces(job, session, input, target, missing));
  return logged.flatMap((each) => {
    const all = [...sliced, ...pieced].filter((sighting) => sighting.logged === each);
    return all[0] ? { ...all[0].finding, targets: all.flatMap(({ finding }) => finding.targets) } : [];
  });
}

interface Sighting {
  readonly logged: Failure;
  readonly finding: Finding;
}

/**
 * Tries to reproduce each logged error with small slices of the model around its location. Reducing the error starts
 * with the same slices, so that reduction later finds these tests cached.
 */
async function findInSlices(
  job: Job,
  session: Session,
  input: ParsedInput,
  { name, pipeline }: Target,
  failures: readonly Failure[],
): Promise<Sighting[]> {
  const errors = failures.filter((each) => !rulesOf(each).hasStack && !rulesOf(each).limit);
  const sightings = errors.map(async (logged) => {
    const finding = {
      failure: locatedIn(input.path, logged),
      targets: [name],
      pipeline: withoutRunStage(pipeline),
      seconds: ASSUMED_SECONDS,
      origin: "log",
    } as const;
    const config = await genericConfig(job, session, finding, input);
    return (await new Reduction(config, session).tryOpeningPasses()) ? { logged, finding } : [];
  });
  return (await Promise.all(sightings.map((each) => session.scope.track(each)))).flat();
}

async function findInPieces(
  job: Job,
  session: Session,
  input: ParsedInput,
  target: Target,
  wanted: readonly Failure[],
): Promise<Sighting[]> {
  if (wanted.length === 0 || !canTryPieces(target) || countOps(input.program) <= SMALL_PROGRAM) return [];
  const found = new Map<Failure, Finding>();
  const jobs = (): number => Math.ceil(session.runner.config.pool.jobs / job.targets.length);
  for await (const failures of failuresOfPieces(job, session, input, target, jobs)) {
    for (const logged of wanted.filter((each) => !found.has(each))) {
      const finding = failures.find(({ failure }) => isAsLogged(logged, failure));
      if (finding) found.set(logged, { ...finding, origin: "log" });
    }
    if (found.size === wanted.length) break;
  }
  return [...found].map(([logged, finding]) => ({ logged, finding }));
}

/**
 * Adds a copy of each `.mlir` location that points at the input's path, because the input may have had another name
 * where the log was made.
 */
function locatedIn(path: string, failure: Failure): Failure {
  const moved = failure.locations
    .filter(({ file }) => /\.mlir/.test(file))
    .map(({ line }) => ({ file: path, line }));
  return { ...failure, locations: [...failure.locations, ...moved] };
}
