import type { Target } from "../input/job.ts";
import type { Loaded } from "../input/load.ts";
import { planRun } from "../input/run.ts";
import type { Id, Program } from "../mlir-edit/ir/ir.ts";
import { otherTargets } from "../oracle/controls.ts";
import { compareFailures, identityOf, type Failure } from "../oracle/failure.ts";
import type { Outcome } from "../oracle/outcome.ts";
import { runPart, type RunPlan } from "../oracle/run-plan.ts";
import { attempt, type TestRun } from "../oracle/test-run.ts";
import type { Summary } from "../report/summary.ts";
import type { Context } from "../session/context.ts";
import type { Tensor } from "../tensors/tensor.ts";
import { targetOf } from "../toolchains/iree/targets.ts";
import { missesDevice, nothingToReduce, refuseBadCommand, refuseBadRun } from "./validate.ts";

/** A distinct failure of the input. */
export interface ObservedFailure {
  readonly failure: Failure;
  /** Where it is pursued: the first of `targets`. */
  readonly target: Target;
  readonly targets: string[];
  readonly seconds: number;
  readonly runSeconds?: number;
  /** For a failure at run time. */
  readonly plan?: RunPlan;
  readonly inputs?: ReadonlyMap<Id, Tensor>;
}

export interface Observation {
  readonly sightings: readonly ObservedFailure[];
  readonly targets: Summary["targets"];
}

interface Seen extends Pick<ObservedFailure, "target" | "plan" | "inputs"> {
  readonly outcome: Outcome;
}

/** An input that passes is tried again for about this long, in case it only fails now and then. */
const RETRY_SECONDS = 1.5;
const MAX_RETRIES = 15;
const ADVICE_MS = 10_000;

/** Now and then a compiler dies before it has printed its stack. One that is this quick is asked again. */
const STACK_RETRY_SECONDS = 30;

const lacksStack = ({ failures: [failure] }: Outcome): boolean =>
  failure?.stage === "compile" && failure.kind === "crash" && !failure.frames?.length;

/** Tries the input on every target at once. */
export async function observe(context: Context, loading: Promise<Loaded>): Promise<Observation> {
  const { job, tasks, emit } = context;
  const program = job.run && (await loading).program;
  emit({ type: "observing", targets: job.targets.map(({ name }) => name) });
  const everywhere = (repeat: number): Promise<Seen[]> =>
    Promise.all(job.targets.map((target) => tasks.track(observeOn(context, target, program, repeat))));
  const advise = (): void =>
    emit({
      type: "notice",
      message:
        "The first run has no time limit. If it hangs, start again with --timeout SECONDS: taking longer is then the failure.",
    });
  const advice = job.conditions.seconds === undefined ? setTimeout(advise, ADVICE_MS) : undefined;
  let seen = await everywhere(0).finally(() => clearTimeout(advice));
  const retries = Math.min(
    context.membership.triesOnce ? 0 : MAX_RETRIES,
    RETRY_SECONDS / seen.reduce((total, { outcome }) => total + outcome.seconds, 0),
  );
  for (
    let repeat = 1;
    repeat <= retries && seen.every(({ outcome }) => outcome.failures.length === 0);
    repeat++
  )
    seen = await everywhere(repeat);

  const sightings: ObservedFailure[] = [];
  for (const { target, outcome, ...run } of seen) {
    for (const failure of pursuedIn(outcome, job.conditions.match)) {
      const known = sightings.find(
        (each) => failure.kind !== "numerics" && compareFailures(each.failure, failure) === "same",
      );
      if (known) known.targets.push(target.name);
      else
        sightings.push({
          failure,
          target,
          targets: [target.name],
          seconds: outcome.seconds,
          runSeconds: outcome.runSeconds,
          ...(failure.stage === "run" && run),
        });
    }
  }
  if (sightings.length === 0)
    throw nothingToReduce(
      context,
      seen.map(({ outcome }) => outcome),
    );
  return {
    sightings,
    targets: seen.map(({ target, outcome }) => ({
      name: target.name,
      failures: outcome.failures.map(({ message }) => message),
    })),
  };
}

async function observeOn(
  context: Context,
  target: Target,
  program: Program | undefined,
  repeat: number,
): Promise<Seen> {
  const { job, lab, options, deadline: signal, emit } = context;
  const { setup, reference } = target;
  const planned = job.run && planRun(job.run, program, setup.flags, options);
  let plan: RunPlan | undefined = planned && { ...planned.plan, reference };
  const running =
    plan && (program ? runPart(plan, { program, flags: [], inputs: planned?.inputs }) : { call: plan.call });
  const trial = { setup, source: job.source, ...running };
  let outcome = await attempt(lab, trial, { ...job.conditions, signal, repeat });
  if (lacksStack(outcome) && outcome.seconds < STACK_RETRY_SECONDS) {
    const again = await attempt(lab, trial, { ...job.conditions, signal, repeat: repeat + 1 });
    if (again.failures[0]?.key === outcome.failures[0]?.key) outcome = again;
  }

  if (options.run === "auto" && job.targets.length > 1 && missesDevice(outcome)) {
    if (repeat === 0)
      emit({
        type: "warning",
        message: `${target.name} compiles, but there is no device here to run it on.`,
      });
    outcome = { ...outcome, failures: [] };
  }
  refuseBadRun(outcome);
  if (outcome.failures[0]?.stage === "compile") await refuseBadCommand(context, setup, outcome);
  const failures = outcome.failures.map(({ message }) => message);
  if (repeat === 0 || failures.length > 0)
    emit({ type: "observed", target: target.name, failures, seconds: outcome.seconds });

  if (plan?.expected) {
    const found = outcome.failures[0]?.kind === "numerics" ? await findReference(context, trial) : undefined;
    if (found || outcome.failures[0]?.kind !== "numerics")
      plan = { ...plan, expected: undefined, reference: found };
  }
  return { target, outcome, plan, inputs: planned?.inputs };
}

/** A target that gives the expected values can say what any part of the program should give. */
async function findReference(
  { job, lab, deadline: signal, emit }: Context,
  trial: TestRun,
): Promise<TestRun["reference"]> {
  for (const setup of otherTargets(trial.setup)) {
    if ((await attempt(lab, { ...trial, setup }, { ...job.conditions, signal })).failures.length > 0)
      continue;
    emit({
      type: "notice",
      message: `${targetOf(setup.flags)} gives the expected values, so it is the reference.`,
    });
    return setup;
  }
  return undefined;
}

/** Sorted, because threads report errors in any order. */
export function pursuedIn(
  { failures, matched }: Pick<Outcome, "failures" | "matched">,
  match: RegExp | undefined,
): Failure[] {
  if (!matched) return [];
  const matching = failures.filter(({ message, details }) => match?.test(message) || match?.test(details));
  return (matching.length > 0 ? matching : failures).toSorted((a, b) =>
    identityOf(a) < identityOf(b) ? -1 : 1,
  );
}
