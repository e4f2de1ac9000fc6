/** With `--slower`, a reference also says how long a program should take. */
import { plural, roughTime } from "../../system/text.ts";
import { frameworkNamed } from "../../toolchains/frameworks/frameworks.ts";
import { runStageIn, type Pipeline } from "../../toolchains/pipeline.ts";
import { threadsIn } from "../../toolchains/running.ts";
import { CompiledModules } from "../compiled-modules.ts";
import { withKind } from "../failure.ts";
import { slower } from "../kinds/slowdown.ts";
import type { Outcome } from "../outcome.ts";
import type { Runner, RunOptions } from "../runner.ts";
import type { Test } from "../test.ts";
import { compareSpeed, FOR_REPORT, FOR_SEARCH, gapOf, leastOf, TimingError } from "../timing/rounds.ts";
import { pipelineTimer } from "../timing/timer.ts";
import { trivialTest } from "../trivial-test.ts";
import type { ValueReference } from "./values.ts";

/** The gap must be this many times the cost of a call that does nothing, or else that cost would make the ratio. */
const TIMES_CALL = 20;
/** This is what such a call costs on a CPU. It is assumed if the pipeline cannot compile a trivial program. */
const USUAL_CALL_SECONDS = 2e-5;

/** Returns a reference that is also timed against any program that gives its values. Without a factor, nothing is. */
export function withTiming(values: ValueReference, factor: number | undefined): ValueReference {
  if (factor === undefined) return values;
  let callSeconds: number | undefined;

  async function compare(runner: Runner, test: Test, options: RunOptions, folder: string): Promise<Outcome> {
    const { pipeline, source, call } = test;
    const outcome = await values.compare(runner, test, options);
    if (outcome.failures.length > 0 || outcome.referenceError !== undefined) return outcome;
    if (!call || !values.timerFor || factor === undefined) throw new Error("this reference cannot be timed");
    try {
      callSeconds ??= await costOfCall(runner, pipeline, options, folder);
      const timers = [
        await pipelineTimer(runner, pipeline, { source, call, folder }, options),
        await values.timerFor(runner, { source, call, folder }, options),
      ] as const;
      const certainty = options.mayRecall ? FOR_SEARCH : FOR_REPORT;
      const { verdict, timing } = await runner.config.pool.alone(() =>
        compareSpeed(timers, factor, certainty),
      );
      const blurredSeconds = TIMES_CALL * callSeconds;
      const isTooQuick = timing.own.least < blurredSeconds;
      const timed = { ...outcome, timing, isTooQuick, isProvisional: options.mayRecall };
      if (verdict === "not slower") return timed;
      if (verdict === "cannot tell")
        return { ...timed, undecided: tooNoisy(timing.rounds, factor) + adviceFor(values, pipeline) };
      if (gapOf(timing) < blurredSeconds) return { ...timed, undecided: tooShort(callSeconds) };
      return runner.withMismatch(timed, withKind("slowdown", [{ ...slower(timing), blurredSeconds }]));
    } catch (error) {
      if (error instanceof TimingError) return { ...outcome, undecided: error.message };
      throw error;
    }
  }

  return {
    ...values,
    timed: { factor, values },
    keyFor: (call) => [...values.keyFor(call), `slower ${factor}`],
    // The modules that are compiled to compare the values are kept, and then timed.
    compare: (runner, test, options) =>
      runner.config.scope.scratch.withFolder((folder) =>
        compare(runner.with({ modules: new CompiledModules(folder) }), test, options, folder),
      ),
  };
}

async function costOfCall(
  runner: Runner,
  pipeline: Pipeline,
  options: RunOptions,
  folder: string,
): Promise<number> {
  const test = trivialTest(pipeline);
  if (!test) return USUAL_CALL_SECONDS;
  const timer = await pipelineTimer(runner, pipeline, { ...test, folder }, options);
  const [seconds = USUAL_CALL_SECONDS] = await runner.config.pool.alone(() => leastOf([timer], 3));
  return seconds;
}

const tooNoisy = (rounds: number, factor: number): string =>
  `its ${plural(rounds, "round")} disagree, because the machine is busy or the ratio is close to ${factor}`;

function adviceFor({ framework }: ValueReference, pipeline: Pipeline): string {
  const canUseFewerThreads =
    threadsIn(runStageIn(pipeline)?.flags ?? []) > 1 &&
    !frameworkNamed(framework?.framework ?? "")?.usesEveryCore;
  return canUseFewerThreads
    ? ". On a busy CPU, one thread is steadier: add --device=local-sync to --run"
    : "";
}

const tooShort = (callSeconds: number): string =>
  `the gap is under ${TIMES_CALL} times the ${roughTime(callSeconds)} that any call costs, so it may be only overhead`;
