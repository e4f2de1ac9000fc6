import { compare, type Comparison } from "../../tensors/compare.ts";
import { expectationOf } from "../../tensors/expectation.ts";
import { fitsNpy } from "../../tensors/npy.ts";
import { typedLike, type Tensor } from "../../tensors/tensor.ts";
import { execute, outcomeOf, type Call, type ExecuteOptions } from "../execute.ts";
import { withKind, type Failure } from "../failure.ts";
import { wrongValues } from "../kinds/numerics.ts";
import type { Outcome } from "../outcome.ts";
import { Runner, type RunOptions } from "../runner.ts";
import type { Source } from "../source.ts";
import type { Reference, Test } from "../test.ts";
import type { Timer } from "../timing/rounds.ts";
import type { Timed } from "../timing/timer.ts";
import { narrowestTypes } from "./narrowest.ts";

/** A reference that says which values a program should give. Each source of values is one file in this folder. */
export interface ValueReference extends Reference {
  /**
   * Whether the reference can evaluate any program. If it knows only the input's results, no edit may change what is
   * computed.
   */
  readonly handlesAnyProgram: boolean;
  /** The release of `pipeline`, if it is not that of the failing compiler. */
  readonly release?: string;
  /** The framework that computes the values, if they come from one. */
  readonly framework?: FrameworkVersion;
  /** The Python that has that framework. */
  readonly python?: string;
  /** For a reference that also compares speed, this has the factor of `--slower`, and the reference without timing. */
  readonly timed?: { readonly factor: number; readonly values: ValueReference };
  /** What the user should know about a result that rests on this reference. */
  readonly note?: string;
  evaluate(runner: Runner, source: Source, call: Call, options: EvaluateOptions): Promise<Evaluation>;
  /** Returns a timer for the reference's own run of a program. Stored outputs have none. */
  timerFor?(runner: Runner, timed: Timed, options: RunOptions): Promise<Timer>;
}

export interface EvaluateOptions extends ExecuteOptions {
  /** Whether to also run the program with its floats widened to f64, if the reference can do that. */
  readonly wantsExact?: boolean;
}

export interface Evaluation {
  /** There is one output for each result of the program. A result whose output is undefined is not compared. */
  readonly outputs: readonly (Tensor | undefined)[];
  /** The results of the exact run, as f64. */
  readonly exact?: readonly Tensor[];
  /** The absolute error that each result may have, if an earlier comparison has settled that. */
  readonly thresholds?: readonly (number | undefined)[];
  /**
   * Measures how far rounding can move each element of each result. That takes many runs, so it is asked for only once
   * a result seems wrong. `excuseAny` says whether the spreads that are known so far make a difference.
   */
  readonly measureSpreads?: (excuseAny: (spreads: Spreads) => boolean) => Promise<Spreads | undefined>;
  /** Why the reference has no answer. */
  readonly error?: string;
  /** How the reference's commands failed, if it is another pipeline. */
  readonly failures?: readonly Failure[];
  readonly seconds?: number;
  readonly runSeconds?: number;
}

type Spreads = readonly (Tensor | undefined)[];

export interface FrameworkVersion {
  readonly framework: string;
  readonly version: string;
}

/** Makes a reference from a source of values, by adding the comparison that all such references share. */
export const valueReference = (values: Omit<ValueReference, "compare">): ValueReference => ({
  ...values,
  compare: (runner, test, options) =>
    runner.config.scope.scratch.withFolder((folder) => compareValues(runner, test, values, options, folder)),
});

async function compareValues(
  runner: Runner,
  { pipeline, source, call, tolerance = {} }: Test,
  reference: Pick<ValueReference, "evaluate" | "pipeline">,
  given: RunOptions,
  folder: string,
): Promise<Outcome> {
  if (!call) throw new Error("values can be compared only for a call");
  const options = { ...given, readsOutputs: true, runsTwice: true };
  const both = [
    execute(runner, pipeline, source, call, options),
    reference.evaluate(runner, source, call, { ...options, wantsExact: true, keepsModuleIn: folder }),
  ] as const;
  // If one of the two rejects, the other's process must end before this test does.
  await Promise.allSettled(both);
  const [own, expected] = await Promise.all(both);
  const outcome = {
    ...outcomeOf(own),
    runSeconds: Math.max(own.runSeconds ?? 0, expected.runSeconds ?? 0),
    seconds: Math.max(own.seconds, expected.seconds ?? 0),
    referenceError: expected.error,
  };
  if (outcome.failures.length > 0 || expected.error !== undefined) return outcome;

  const narrowest = narrowestTypes(call, [pipeline, reference.pipeline ?? pipeline]);
  const wanted = own.outputs.map(
    (output, i) => expected.outputs[i] && typedLike(expected.outputs[i], output),
  );
  const compareAll = (spreads?: Spreads): (Comparison | undefined)[] =>
    own.outputs.map((output, i) => {
      const [atol, rest] = [expected.thresholds?.[i], { exact: expected.exact?.[i], spread: spreads?.[i] }];
      const limits = atol === undefined ? tolerance : { atol, rtol: 0 };
      return (
        wanted[i] &&
        compare(shapedLike(output, wanted[i]), { ...rest, own: wanted[i], narrowest: narrowest[i] }, limits)
      );
    });
  const first = compareAll();
  const excuseAny = (spreads: Spreads): boolean => compareAll(spreads).some((each) => each?.accuracy.excused);
  const spreads = first.some((each) => each?.mismatch)
    ? await expected.measureSpreads?.(excuseAny)
    : undefined;
  const comparisons = spreads ? compareAll(spreads) : first;

  const measured = { ...outcome, accuracy: comparisons.map((each) => each?.accuracy ?? null) };
  const failure = wrongValues(
    comparisons.map((each) => each?.mismatch),
    own.isRepeatable,
  );
  if (!failure) return measured;
  return {
    ...runner.withMismatch(measured, withKind("numerics", [failure])),
    expectations: options.forReport
      ? comparisons.map((each, i) => each && wanted[i] && expectationOf(wanted[i], each))
      : undefined,
  };
}

/**
 * The runner writes a type that NumPy lacks, such as bf16, without its shape. With several dynamic dimensions only the
 * number of elements is then known.
 */
export function shapedLike(output: Tensor, wanted: Tensor): Tensor {
  const isAlike = output.shape.length === wanted.shape.length && output.data.length === wanted.data.length;
  return isAlike && !fitsNpy(output.element) ? { ...output, shape: wanted.shape } : output;
}
