import { withSplatsForElided } from "../input/elided.ts";
import type { Job } from "../input/job.ts";
import { load, type LoadedInput } from "../input/load.ts";
import type { Session } from "../session/session.ts";
import { UsageError } from "../system/errors.ts";
import { lacksWeights } from "../toolchains/messages.ts";
import type { InputFailures, Observation } from "./finder.ts";
import { withFailingChunk } from "./lit.ts";
import { failuresFromLog } from "./log.ts";
import { tryEveryTarget } from "./whole-input.ts";
import { validateInput } from "./validate.ts";

/** A first run compiles the whole input while `loading` is still parsing it. */
export type FirstRun = (job: Job, session: Session, loading: Promise<LoadedInput>) => Promise<InputFailures>;

export async function observe(
  whole: Job,
  session: Session,
  firstRun: FirstRun = tryEveryTarget,
): Promise<Observation> {
  const job = await withFailingChunk(whole, session);
  const observation = await loadAndTry(job, session, firstRun);
  if (!onlyLacksWeights(job, observation))
    return { ...observation, failures: realFailures(job, observation) };
  // Elided weights are replaced with splat constants only once the compiler has complained of nothing else, because
  // some bugs show only while the weights are still `dense_resource` attributes.
  session.notify(
    "The compiler's only complaint is that the weights were left out of the file. Using splats for them.",
  );
  const input = await withSplatsForElided(job.input, session.scope.scratch);
  const withSplats = await loadAndTry({ ...job, input }, session, firstRun);
  if (!onlyLacksWeights(job, withSplats)) return withSplats;
  throw new UsageError(`The weights were left out of ${input.name}. Save it again without eliding them.`);
}

/** Leaves out the complaints about elided weights, which are no bugs, unless `--match` asks for them. */
function realFailures({ match }: Job, { failures }: Observation): Observation["failures"] {
  const all = failures.map(({ failure }) => failure);
  return match ? failures : failures.filter(({ failure }) => !lacksWeights(failure, all));
}

const onlyLacksWeights = (job: Job, observation: Observation): boolean =>
  !job.match && realFailures(job, observation).length === 0;

/** Parses the input while the compiler tries it for the first time. */
async function loadAndTry(job: Job, session: Session, firstRun: FirstRun): Promise<Observation> {
  const { scope, runner } = session;
  const loading = scope.track(load(job, runner, scope.deadline));
  const tryInput = (): Promise<InputFailures> => firstRun(job, session, loading);
  const trying =
    job.log === undefined ? tryInput() : failuresFromLog(job, job.log, session, loading, tryInput);
  const [found, input] = await Promise.all([scope.track(trying), loading]);
  const observation = { ...found, input };
  if (!job.match && !onlyLacksWeights(job, observation)) await validateInput(input, found.failures);
  return observation;
}
