import { compare } from "../../tensors/compare.ts";
import { typedLike, type Tensor } from "../../tensors/tensor.ts";
import { execute, outcomeOf, type Call, type ExecuteOptions } from "../execute.ts";
import { withKind, type Failure } from "../failure.ts";
import { wrongValues } from "../kinds/numerics.ts";
import type { Outcome } from "../outcome.ts";
import { Runner, type RunOptions } from "../runner.ts";
import type { Source } from "../source.ts";
import type { Reference, Test } from "../test.ts";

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
  /** What the user should know about a result that rests on this reference. */
  readonly note?: string;
  evaluate(runner: Runner, source: Source, call: Call, options: ExecuteOptions): Promise<Evaluation>;
}

export interface Evaluation {
  /** There is one output for each result of the program. A result whose output is undefined is not compared. */
  readonly outputs: readonly (Tensor | undefined)[];
  /** Why the reference has no answer. */
  readonly error?: string;
  /** How the reference's commands failed, if it is another pipeline. */
  readonly failures?: readonly Failure[];
  readonly seconds?: number;
  readonly runSeconds?: number;
}

export interface FrameworkVersion {
  readonly framework: string;
  readonly version: string;
}

/** Makes a reference from a source of values, by adding the comparison that all such references share. */
export const valueReference = (values: Omit<ValueReference, "compare">): ValueReference => ({
  ...values,
  compare: (runner, test, options) => compareValues(runner, test, values, options),
});

async function compareValues(
  runner: Runner,
  { pipeline, source, call, tolerance = {} }: Test,
  reference: Pick<ValueReference, "evaluate">,
  given: RunOptions,
): Promise<Outcome> {
  if (!call) throw new Error("values can be compared only for a call");
  const options = { ...given, readsOutputs: true, runsTwice: true };
  const both = [
    execute(runner, pipeline, source, call, options),
    reference.evaluate(runner, source, call, options),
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

  const wanted = own.outputs.map(
    (output, i) => expected.outputs[i] && typedLike(expected.outputs[i], output),
  );
  const mismatches = own.outputs.map((output, i) => wanted[i] && compare(output, wanted[i], tolerance));
  const failure = wrongValues(mismatches, own.isRepeatable);
  if (!failure) return outcome;
  return {
    ...runner.withMismatch(outcome, withKind("numerics", [failure])),
    expectedOutputs: options.forReport ? wanted : undefined,
  };
}
