import { resolve } from "node:path";
import type { Job } from "../input/job.ts";
import { isParsed, type LoadedInput } from "../input/load.ts";
import type { ObservedFailure } from "../oracle/config.ts";
import { isSameFailure, type Failure } from "../oracle/failure.ts";
import { failuresInLog } from "../oracle/parse/log.ts";
import { genericConfig } from "../reduce/config.ts";
import { Reduction } from "../reduce/reduction.ts";
import type { Session } from "../session/session.ts";
import { NothingFailsError, UsageError } from "../system/errors.ts";
import { isFile } from "../system/files.ts";
import { clip } from "../system/text.ts";
import { withoutRunStage } from "../toolchains/pipeline.ts";
import { selectFailures, type InputFailures } from "./targets.ts";

/** How long the logged compile is taken to have lasted, which sets the time limit of candidates. */
const ASSUMED_SECONDS = 120;

/** Takes the failures from a log if a slice of the input shows each of them. Otherwise `tryInput` compiles it whole. */
export async function failuresFromLog(
  job: Job,
  log: string,
  session: Session,
  loading: Promise<LoadedInput>,
  tryInput: () => Promise<InputFailures>,
): Promise<InputFailures> {
  const { scope, notify, warn } = session;
  const logged = await readLog(log, job);
  const [target, ...others] = job.targets;

  if (target && others.length === 0 && logged.length > 0) {
    const input = await loading;
    const failures = logged.map((failure) => ({
      failure: locatedIn(input.path, failure),
      targets: [target.name],
      pipeline: withoutRunStage(target.pipeline),
      seconds: ASSUMED_SECONDS,
    }));
    const shown = await Promise.all(
      failures.map((each) => scope.track(showsInSlice(job, session, each, input))),
    );
    const messages = logged.map(({ message }) => message);
    if (shown.every(Boolean)) {
      notify(`From the log:\n${messages.map((message) => `  ${clip(message, 200)}`).join("\n")}`);
      return { failures, targets: [{ name: target.name, failures: messages }] };
    }
  }

  if (logged.length === 0) notify("The log has no compile error to start from, so the whole input is tried.");
  const warnUnlessAmong = (seen: readonly ObservedFailure[]): void => {
    const missing = logged.find((each) => !seen.some(({ failure }) => isSameFailure(each, failure)));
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

async function readLog(log: string, { lookup, match }: Job): Promise<Failure[]> {
  const path = resolve(lookup.cwd, log);
  if (!isFile(path)) throw new UsageError(`The log ${log} does not exist. Check its path.`);
  const failures = await failuresInLog(path);
  return !match || failures.some(({ details }) => match.test(details)) ? selectFailures(failures, match) : [];
}

/** The file may have had another name where the log was made. */
function locatedIn(path: string, failure: Failure): Failure {
  const moved = failure.locations
    .filter(({ file }) => /\.mlir/.test(file))
    .map(({ line }) => ({ file: path, line }));
  return { ...failure, locations: [...failure.locations, ...moved] };
}

/** The reduction repeats these first tests from the journal, at no cost. */
async function showsInSlice(
  job: Job,
  session: Session,
  observed: ObservedFailure,
  input: LoadedInput,
): Promise<boolean> {
  if (!isParsed(input)) return false;
  const config = await genericConfig(job, session, observed, input);
  return new Reduction(config, session).tryOpeningPasses();
}
