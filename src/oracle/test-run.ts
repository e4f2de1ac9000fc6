import { wordsOf } from "../system/flags.ts";
import { hashOf } from "../system/hash.ts";
import { compare, type Tolerance } from "../tensors/compare.ts";
import { typedLike, type Tensor } from "../tensors/tensor.ts";
import { typeText } from "../tensors/text.ts";
import { execute, type Call } from "./execute.ts";
import { withKind } from "./failure.ts";
import { wrongValues } from "./kinds/numerics.ts";
import type { Outcome } from "./outcome.ts";
import type { Runner, RunOptions, Setup } from "./runner.ts";
import type { Source } from "./source.ts";

/** All that is done with one program to see whether it fails: compile it, perhaps run it, perhaps check its results. */
export interface TestRun {
  readonly setup: Setup;
  readonly source: Source;
  readonly call?: Call;
  /** What gives the right results, or those results themselves. */
  readonly reference?: Setup;
  readonly expected?: readonly (Tensor | undefined)[];
  readonly tolerance?: Tolerance;
}

export function attempt(lab: Runner, trial: TestRun, conditions: RunOptions): Promise<Outcome> {
  const { setup, source, call } = trial;
  return call
    ? lab.remember(keyOfRun(trial, call), conditions, () => runAndCheck(lab, trial, call, conditions))
    : lab.attempt(setup, source, conditions);
}

export function keyOfRun(
  { setup, source, reference, expected = [], tolerance }: TestRun,
  call: Call,
): string {
  const tensors = [...call.inputs, ...expected].flatMap((tensor) =>
    tensor ? [typeText(tensor), tensor.data] : [""],
  );
  const setups = [setup, setup.runner, reference, reference?.runner].flatMap((each) =>
    each ? [each.tool.path, ...wordsOf(each.flags)] : [""],
  );
  return hashOf(source.key, ...setups, call.function ?? "", ...tensors, JSON.stringify(tolerance ?? {}));
}

async function runAndCheck(
  lab: Runner,
  { setup, source, reference, expected, tolerance = {} }: TestRun,
  call: Call,
  conditions: RunOptions,
): Promise<Outcome> {
  const wants = reference || expected ? "two runs" : "nothing";
  const executions = [
    execute(lab, setup, source, call, wants, conditions),
    reference && execute(lab, reference, source, call, wants, conditions),
  ] as const;
  await Promise.allSettled(executions.filter((execution) => execution !== undefined));
  const [{ outputs, isRepeatable, ...own }, right] = [await executions[0], await executions[1]];
  const outcome = {
    ...own,
    runSeconds: Math.max(own.runSeconds ?? 0, right?.runSeconds ?? 0),
    seconds: Math.max(own.seconds, right?.seconds ?? 0),
  };

  const unrepeatable = right && !right.isRepeatable ? "its results differ from run to run" : undefined;
  const referenceFault = right?.failures[0]?.details ?? unrepeatable;
  if (outcome.failures.length > 0 || referenceFault !== undefined) return { ...outcome, referenceFault };

  const wanted =
    right?.outputs ?? outputs.map((output, i) => expected?.[i] && typedLike(expected[i], output));
  const mismatches = outputs.map((output, i) => wanted[i] && compare(output, wanted[i], tolerance));
  const failure = wrongValues(mismatches, isRepeatable);
  if (!failure) return outcome;
  const matched = conditions.match?.test(failure.details) ?? true;
  return {
    ...outcome,
    failures: withKind("numerics", [failure]),
    matched,
    output: `${failure.details}\n`,
    rightOutputs: conditions.forReport ? wanted : undefined,
  };
}
