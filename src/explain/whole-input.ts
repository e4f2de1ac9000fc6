/** A workaround for the reproducer may not be one for the model, so it is also tried on the whole input. */
import { withSplatsForElided } from "../input/elided.ts";
import type { InputFile } from "../input/file.ts";
import type { Job, Target } from "../input/job.ts";
import { load } from "../input/load.ts";
import { planRun } from "../input/run.ts";
import { check, type Checked } from "../oracle/check.ts";
import type { Runner } from "../oracle/runner.ts";
import type { FailureSummary } from "../result/summary.ts";
import { beforeDeadline } from "../system/scope.ts";
import { lacksDevice, lacksWeights } from "../toolchains/messages.ts";
import { mapStages, type Pipeline } from "../toolchains/pipeline.ts";
import type { OpenReproducer } from "./open-reproducer.ts";

/** The input that a result was made from. */
export interface WholeInput {
  readonly job: Job;
  readonly runner: Runner;
}

/**
 * Tests the whole input with a change to its commands, which `name` describes. The result is undefined if the input is
 * not at hand, or the test shows nothing.
 */
export async function tryOnInput(
  { summary, config, session: { scope, notify } }: OpenReproducer,
  input: WholeInput | undefined,
  name: string,
  change: (pipeline: Pipeline) => Pipeline,
): Promise<Checked["verdict"] | undefined> {
  const target = input?.job.targets.find((each) => each.name === summary.targets[0]);
  if (!input || !target) return undefined;
  notify(`${summary.dir}: trying the whole input with ${name}`);
  const pipeline = change(withVariablesOf(config.pipeline, target.pipeline));
  const verdict = await beforeDeadline(scope, () => verdictOnInput(input, { ...target, pipeline }, summary));
  return verdict === "inconclusive" ? undefined : verdict;
}

/**
 * Adds the reproducer's environment variables to a pipeline of the stored job. The job is stored without variables
 * because they may be secrets, but the reproducer has those that the failure needs.
 */
function withVariablesOf(reproducer: Pipeline, pipeline: Pipeline): Pipeline {
  return mapStages(pipeline, (stage) => {
    const own = reproducer.find(({ tool }) => tool.name === stage.tool.name);
    return { ...stage, tool: { ...stage.tool, env: { ...stage.tool.env, ...own?.tool.env } } };
  });
}

async function verdictOnInput(
  { job, runner }: WholeInput,
  { pipeline, reference }: Target,
  wanted: FailureSummary,
): Promise<Checked["verdict"]> {
  const { deadline: signal } = runner.config.scope;
  const tryInput = async (input: InputFile): Promise<Checked> => {
    const program = job.run && (await load({ ...job, input }, runner, signal)).program;
    const plan = job.run && planRun(job.run, program, pipeline[0].flags, reference).plan;
    return check(runner, { pipeline, source: input.source, ...plan }, wanted, {
      ...job.limits,
      signal,
      atLeast: "same-key",
    });
  };
  const given = await tryInput(job.input);
  // If the input's weights were elided and the compiler rejects it for that, the workaround is tried again with splat
  // constants in their place, as the reduction was.
  const { failures } = given.outcome;
  const needsSplats = given.verdict === "different" && failures.every((each) => lacksWeights(each, failures));
  const { verdict, outcome } = needsSplats
    ? await tryInput(await withSplatsForElided(job.input, runner.config.scope.scratch))
    : given;
  // A compile failure is gone once the input compiles, whether or not there is a device to run it on.
  return !wanted.run && lacksDevice(outcome.failures[0]) ? "passes" : verdict;
}
