/** A patch passes only if the whole patched model, as it is written, compiles and gives the original model's values. */
import { failuresOfPart } from "../find/pieces.ts";
import type { Job, Target } from "../input/job.ts";
import type { ParsedInput } from "../input/load.ts";
import { planRun, runRequestOf } from "../input/run.ts";
import { check, type Checked } from "../oracle/check.ts";
import type { Finding } from "../oracle/config.ts";
import { callOf } from "../oracle/data/entry.ts";
import type { RunOptions } from "../oracle/runner.ts";
import { nameOfReference, type Prover } from "../rewrite/prover.ts";
import { referenceRunning } from "../rewrite/trial.ts";
import { withoutRunStage } from "../toolchains/pipeline.ts";
import type { ModelInputs } from "./model-inputs.ts";

export interface WholeModel {
  /** The job, with the flags that the patch adds. */
  readonly job: Job;
  readonly prover: Prover;
  readonly inputs: ModelInputs;
  readonly original: ParsedInput;
  readonly patched: ParsedInput;
}

export interface TargetVerdict {
  /** Why the patched model does not pass. */
  readonly problem?: string;
  readonly checkedAgainst?: string;
  readonly whyUnchecked?: string;
  /** The failures that are left, and the job in which they show. That job may run the model where the user's does not. */
  readonly failing?: { readonly job: Job; readonly target: Target; readonly failures: readonly Finding[] };
}

type Run = Pick<Finding, "plan" | "inputs">;

/** A run that the user has not asked for is given up after this time. */
const UNASKED_SECONDS = 120;
const NOTHING_TO_RUN = "no framework could run it on made-up inputs; give --against and --run";

export async function tryWholeModel(whole: WholeModel, target: Target): Promise<TargetVerdict> {
  const { job, prover } = whole;
  const running = job.run ? target.pipeline : await prover.runningOn(target.pipeline);
  const ran =
    running && (await (job.run ? tryAskedRun : tryUnaskedRuns)(whole, { ...target, pipeline: running }));
  if (ran) return ran;
  const test = { pipeline: withoutRunStage(target.pipeline), source: whole.patched.source };
  const checked = await check(prover.config.runner, test, undefined, limitsOf(whole));
  const whyUnchecked = running
    ? NOTHING_TO_RUN
    : `this machine cannot run what is compiled for ${target.name}`;
  return checked.verdict === "passes" ? { whyUnchecked } : failed(whole, target, checked, {});
}

const limitsOf = ({ job }: WholeModel): RunOptions => ({
  ...job.limits,
  runSeconds: job.limits.seconds ?? (job.run ? undefined : UNASKED_SECONDS),
  signal: job.lookup.scope.deadline,
});

/** The user's own reference is tried first. It may be unable to run the original model, and the framework is then asked. */
async function tryAskedRun(whole: WholeModel, target: Target): Promise<TargetVerdict> {
  const { job, original, inputs } = whole;
  const { pipeline, reference } = target;
  const hasOwn = !!reference || !!job.run?.command.expected.length;
  const framework = inputs.framework && !reference?.framework ? [inputs.framework] : [];
  let reason: string | undefined;
  for (const each of hasOwn ? [reference, ...framework] : [...framework, undefined]) {
    const tried = await tryRun(
      whole,
      target,
      job.run ? planRun(job.run, original.program, pipeline[0].flags, each) : {},
    );
    if (!("reason" in tried)) return tried;
    reason ??= tried.reason;
  }
  return job.run?.isAuto && !hasOwn
    ? { whyUnchecked: reason }
    : { problem: `It could not be checked: ${reason}` };
}

/** Returns undefined if there is nothing to run, so that the model has not been compiled either. */
async function tryUnaskedRuns(whole: WholeModel, target: Target): Promise<TargetVerdict | undefined> {
  const { entry, framework: reference } = whole.inputs;
  let verdict: TargetVerdict | undefined;
  for (const { program, inputs } of await whole.inputs.madeUp()) {
    const [id, call] = [entry?.id, callOf(program, entry?.id ?? -1, inputs)];
    const tried = await tryRun(whole, target, {
      inputs,
      plan: { call, entry: id, reference, tolerance: {}, inputsFrom: "made-up" },
    });
    if ("reason" in tried) return verdict ?? { whyUnchecked: tried.reason };
    if (tried.problem !== undefined) return tried;
    verdict = tried;
  }
  return verdict;
}

/** The result is a `reason` if the patched model compiles, and its run shows nothing. */
async function tryRun(
  whole: WholeModel,
  target: Target,
  run: Run,
): Promise<TargetVerdict | { reason: string | undefined }> {
  const { prover, original, patched } = whole;
  const { reference } = run.plan ?? {};
  const test = {
    ...run.plan,
    ...target,
    source: patched.source,
    reference: reference && referenceRunning(reference, original.source),
  };
  const checked = await check(prover.config.runner, test, undefined, limitsOf(whole));
  const { failures, referenceError } = checked.outcome;
  if (failures[0]?.stage === "compile") {
    const pipeline = whole.job.run ? target.pipeline : withoutRunStage(target.pipeline);
    return failed(whole, { ...target, pipeline }, checked, {});
  }
  // Inputs that the reference rejects are not legal, so it does not matter what the compiled model does with them.
  if (checked.verdict === "inconclusive" || referenceError !== undefined)
    return { reason: referenceError ?? checked.reason };
  if (failures.length > 0) return failed(whole, { ...target, reference }, checked, run);
  return reference
    ? { checkedAgainst: nameOfReference(reference) }
    : { whyUnchecked: "it runs, but there is no reference" };
}

function failed(
  { job: own, patched }: WholeModel,
  target: Target,
  { outcome, reason }: Checked,
  run: Run,
): TargetVerdict {
  const isAtRunTime = outcome.failures[0]?.stage === "run";
  const request = isAtRunTime ? (own.run ?? runRequestOf({ run: "" }, own.lookup.cwd)) : own.run;
  const job = { ...own, run: request, targets: [target] };
  // The written file has the model's source locations, so that is what an error points at.
  const found = failuresOfPart(
    job,
    target,
    { program: patched.program, style: "as-written" },
    outcome,
    "remainder",
  );
  const failures = found.map((finding) => (isAtRunTime ? { ...finding, ...run } : finding));
  return { problem: `On ${target.name}: ${reason}`, failing: { job, target, failures } };
}
