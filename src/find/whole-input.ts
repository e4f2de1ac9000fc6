import type { Job, Target } from "../input/job.ts";
import type { LoadedInput } from "../input/load.ts";
import { planRun } from "../input/run.ts";
import type { Program } from "../mlir-edit/ir/ir.ts";
import { judge } from "../oracle/check.ts";
import { planFor, type Finding } from "../oracle/config.ts";
import { identityOf, isSameFailure, needsReference, type Failure } from "../oracle/failure.ts";
import { rulesOf } from "../oracle/kinds/index.ts";
import type { Outcome } from "../oracle/outcome.ts";
import { runTest } from "../oracle/run-test.ts";
import type { Runner, RunOptions } from "../oracle/runner.ts";
import type { Test } from "../oracle/test.ts";
import type { Session } from "../session/session.ts";
import { lacksDevice } from "../toolchains/messages.ts";
import { upToStage, withoutRunStage, type Pipeline } from "../toolchains/pipeline.ts";
import { referenceInPlaceOfStored } from "./better-reference.ts";
import type { InputFailures } from "./finder.ts";
import { validateChecks, validateExpectations, withoutExpected } from "./lit.ts";
import { messagesOf, nothingFails, type TargetResult } from "./nothing-fails.ts";
import { nothingSlower } from "./nothing-slower.ts";
import { tryState } from "./state.ts";
import { validateDevice, validateTarget } from "./validate-target.ts";
import { tryEmptyModule, validateCommand, validateRun } from "./validate.ts";

/** An input that passes is tried again for about this long, in case its failure is flaky. */
const RETRY_SECONDS = 1.5;
const MAX_RETRIES = 15;
/**
 * A compiler sometimes dies before it has printed its stack. The compile is then repeated, provided that it took less
 * than this.
 */
const STACK_RETRY_SECONDS = 30;

const ADVICE_MS = 10_000;
const ADVICE =
  "The first run has no timeout. If it hangs, start again with --timeout SECONDS: taking longer is then the failure.";

export interface TryOptions {
  /** If this is set, an input that passes is not tried again. A batch sets it, because most of its inputs pass. */
  readonly triesOnce?: boolean;
  /** This callback gets a target's failures as soon as its test ends, while other targets may still be compiling. */
  readonly onVerdict?: (target: Target, failures: readonly Finding[]) => void;
}

/** Tries the input on every target at once. Rejects with a `NothingFailsError` if it finds no failure. */
export async function tryEveryTarget(
  job: Job,
  session: Session,
  loading: Promise<LoadedInput>,
  { triesOnce, onVerdict }: TryOptions = {},
): Promise<InputFailures> {
  const { scope, emit, notify } = session;
  const program = job.run && (await loading).program;
  emit({ type: "observing", targets: job.targets.map(({ name }) => name) });
  const tryOn = async (target: Target, repeat: number): Promise<TargetResult> => {
    const result = await tryTarget(job, session, target, program, repeat);
    onVerdict?.(target, distinctFailures([result], job));
    return result;
  };
  const tryAll = (repeat: number): Promise<TargetResult[]> =>
    Promise.all(job.targets.map((target) => scope.track(tryOn(target, repeat))));

  const advice = job.limits.seconds === undefined ? setTimeout(notify, ADVICE_MS, ADVICE) : undefined;
  const first = tryAll(0).finally(() => clearTimeout(advice));
  if (!triesOnce)
    void loading.then(
      () => tryCommandsEarly(job, session),
      () => undefined,
    );
  let results = await first;
  const seconds = results.reduce((total, { outcome }) => total + outcome.seconds, 0);
  const isAboutSpeed = job.run?.slower !== undefined;
  // Timing the input again and again would multiply the chance of a false alarm.
  const retries = triesOnce || isAboutSpeed ? 0 : Math.min(MAX_RETRIES, RETRY_SECONDS / seconds);
  const allPass = (): boolean => results.every(({ outcome }) => outcome.failures.length === 0);
  for (let repeat = 1; repeat <= retries && allPass(); repeat++) results = await tryAll(repeat);

  const failures = distinctFailures(results, job);
  if (failures.length === 0) {
    session.runner.config.journal.discardStored();
    if (allPass()) await validateChecks(job, session);
    throw await (allPass() && isAboutSpeed
      ? nothingSlower(job, session, results, !triesOnce)
      : nothingFails(job, results));
  }
  const targets = results.map(({ target, outcome }) => ({
    name: target.name,
    failures: messagesOf(outcome),
  }));
  for (const { target, outcome } of results.filter((each) => each.outcome.undecided !== undefined))
    session.warn(`Cannot tell whether ${target.name} is slower than the reference: ${outcome.undecided}.`);
  const passing = results.filter(({ outcome, isUnrun }) => judge(outcome).verdict === "passes" && !isUnrun);
  return { failures, targets, passing: passing.map(({ target }) => target.name) };
}

/**
 * Starts each target's command on an empty module. `validateCommand` needs those outcomes if the input fails, and a
 * core would otherwise be idle until then.
 */
function tryCommandsEarly({ targets, limits, run }: Job, { runner, scope }: Session): void {
  if (run) return;
  for (const { pipeline } of targets)
    scope
      .track(tryEmptyModule(runner, pipeline, { ...limits, signal: scope.deadline }))
      .catch(() => undefined);
}

/** Returns the pipeline without the stages after the one that fails, because they are never reached. */
export const failingPart = (pipeline: Pipeline, { position = Infinity }: Failure): Pipeline =>
  upToStage(withoutRunStage(pipeline), position);

function distinctFailures(results: readonly TargetResult[], job: Job): Finding[] {
  const distinct: (Finding & { targets: string[] })[] = [];
  for (const { target, outcome, plan, inputs, part, faultyFlag } of results) {
    for (const failure of failuresToReduce(outcome, job)) {
      const known = distinct.find((each) => isSameFailure(each.failure, failure));
      if (known && !needsReference(failure)) {
        known.targets.push(target.name);
        continue;
      }
      const { seconds, runSeconds } = outcome;
      const { name, pipeline } = target;
      const howToRun =
        failure.stage === "run"
          ? { pipeline, plan: planFor(failure, plan), inputs, part }
          : { pipeline: failingPart(pipeline, failure) };
      const flagNote = faultyFlag?.failure === failure ? faultyFlag.note : undefined;
      distinct.push({
        failure,
        flagNote,
        targets: [name],
        seconds,
        runSeconds,
        origin: "input",
        ...howToRun,
      });
    }
  }
  return distinct;
}

export function failuresToReduce({ failures, matched }: Outcome, { match, all }: Job): Failure[] {
  const wanted = matched ? selectFailures(failures, match) : [];
  const inTheWay = all ? selectFailures(failures, undefined).filter((each) => !wanted.includes(each)) : [];
  return [...wanted, ...inTheWay.map((failure) => ({ ...failure, isUnmatched: true }))];
}

/**
 * Returns the failures that `--match` selects, or all of them if the pattern matched some other part of the output. The
 * failures are sorted, because the compiler's threads report them in any order.
 */
export function selectFailures(failures: readonly Failure[], match: RegExp | undefined): Failure[] {
  const matching = failures.filter(({ message, details }) => match?.test(message) || match?.test(details));
  return (matching.length > 0 ? matching : failures).toSorted((a, b) =>
    identityOf(a) < identityOf(b) ? -1 : 1,
  );
}

async function tryTarget(
  job: Job,
  session: Session,
  target: Target,
  program: Program | undefined,
  repeat: number,
): Promise<TargetResult> {
  const { runner, scope, emit, notify, warn } = session;
  const { name, pipeline, reference } = target;
  const options = { ...job.limits, signal: scope.deadline };
  const { plan, inputs } = job.run ? planRun(job.run, program, pipeline[0].flags, reference) : {};
  const test = { pipeline, source: job.input.source, ...plan };
  let outcome = withoutExpected(await runForStack(runner, test, { ...options, repeat }), target);

  const isUnrun = job.run?.isAuto && job.targets.length > 1 && lacksDevice(outcome.failures[0]);
  if (isUnrun) {
    if (repeat === 0) warn(`${name} compiles, but there is no device here to run it on.`);
    outcome = { ...outcome, failures: [] };
  }
  validateRun(outcome);
  const hasPassed = outcome.failures.length === 0 && !isUnrun;
  const state = hasPassed
    ? await tryState(runner, { pipeline, plan: planFor(undefined, plan), inputs }, { ...options, repeat })
    : undefined;
  // Any other failure of the program that returns its state is not one that the model has.
  const hasWrongState = state?.outcome.failures[0]?.mismatch !== undefined;
  if (hasWrongState) {
    notify(
      `The results are right on ${name}, but the stored state is not. Added as results: ${state.names.join(", ")}.`,
    );
    outcome = state.outcome;
  }
  validateExpectations(outcome.failures);
  const [first] = outcome.failures;
  if (first?.stage === "compile") await validateCommand(runner, pipeline, outcome, options);
  if (first?.mismatch && !job.match) await validateDevice(runner, pipeline, options);
  const faultyFlag =
    first?.stage === "compile" && !job.match
      ? await validateTarget(runner, withoutRunStage(pipeline), outcome, options)
      : undefined;
  if (repeat === 0 || first)
    emit({
      type: "observed",
      target: name,
      failures: messagesOf(outcome),
      seconds: outcome.seconds,
      ...(outcome.undecided !== undefined && { isUndecided: true }),
    });

  const result = {
    target,
    outcome,
    plan,
    inputs,
    isUnrun,
    faultyFlag,
    state,
    part: hasWrongState ? state.part : undefined,
  };
  if (!plan?.reference || plan.reference.handlesAnyProgram) return result;
  // Expected outputs that the user supplied hold only for the original program, which rules out most edits. Another
  // target or a framework that gives the same outputs is used in their place, as it can evaluate any edited program.
  const chosen =
    first?.mismatch &&
    (await referenceInPlaceOfStored(
      job,
      session,
      { ...test, call: plan.call, reference: plan.reference },
      first,
      options,
    ));
  return { ...result, plan: { ...plan, reference: chosen } };
}

/** Runs a test, and once more if it crashes without printing a stack. */
async function runForStack(runner: Runner, test: Test, options: RunOptions): Promise<Outcome> {
  const outcome = await runTest(runner, test, options);
  const [failure] = outcome.failures;
  const lacksStack = failure?.stage === "compile" && rulesOf(failure).hasStack && !failure.frames?.length;
  if (!lacksStack || outcome.seconds >= STACK_RETRY_SECONDS) return outcome;
  const again = await runTest(runner, test, { ...options, repeat: (options.repeat ?? 0) + 1 });
  return again.failures[0]?.key === failure.key ? again : outcome;
}
