/** Turns `--run` and `--against` into a call of one of the program's functions. */

import { argumentsOf } from "../mlir-edit/edits/signature.ts";
import type { Op, Program, Value } from "../mlir-edit/ir/ir.ts";
import { tensorType } from "../mlir-edit/ir/types.ts";
import type { ShrinkOptions } from "../options.ts";
import type { Finding, RunPlan } from "../oracle/config.ts";
import { callOf, functionName, publicFunctions } from "../oracle/data/entry.ts";
import type { ValueReference } from "../oracle/references/values.ts";
import { storedOutputs } from "../oracle/references/stored-outputs.ts";
import { UsageError } from "../system/errors.ts";
import type { Flag } from "../system/flags.ts";
import { plural } from "../system/text.ts";
import type { Tolerance } from "../tensors/tolerance.ts";
import { seededTensor } from "../tensors/seeded.ts";
import type { Tensor } from "../tensors/tensor.ts";
import { typeText } from "../tensors/text.ts";
import { narrowedTypes, parseRunCommand, type RunCommand } from "../toolchains/running.ts";

/** What the user asked to have run and compared. */
export interface RunRequest {
  readonly command: RunCommand;
  /** Whether the user gave `--run auto`. */
  readonly isAuto: boolean;
  readonly against?: string;
  readonly againstRun?: RunCommand;
  readonly tolerance: Tolerance;
}

export function runRequestOf(
  { run, against, againstRun, rtol, atol }: ShrinkOptions,
  cwd: string,
): RunRequest | undefined {
  if (run === undefined && against === undefined) return undefined;
  const isAuto = run === "auto";
  return {
    command: parseRunCommand(isAuto ? "" : (run ?? ""), "--run", cwd),
    isAuto,
    against,
    againstRun: againstRun === undefined ? undefined : parseRunCommand(againstRun, "--against-run", cwd),
    tolerance: { rtol, atol },
  };
}

/**
 * Checks the run command against the program, and makes up the inputs if it gives none. Without a `reference`, the
 * command's `--expected_output` flags serve as the reference.
 */
export function planRun(
  { command, tolerance }: Pick<RunRequest, "command" | "tolerance">,
  program: Program | undefined,
  flags: readonly Flag[],
  reference?: ValueReference,
): Pick<Finding, "plan" | "inputs"> {
  const entry = program && entryFor(command, program);
  if (!program || !entry) {
    if (!reference && command.expected.length === 0)
      return { plan: { call: { ...command, results: [] }, tolerance, inputsFrom: "flags" } };
    throw new UsageError(
      "Results can be compared only for a func.func or util.func that an iree-opt beside the compiler can print.",
    );
  }
  const args = argumentsOf(entry);
  const given =
    command.inputs.length > 0 ? command.inputs : args.map((arg, position) => seeded(arg, position, flags));
  validateInputs(entry, given);
  const inputs = new Map(args.map(({ id }, i) => [id, given[i] as Tensor]));
  const inputsFrom = command.inputs.length > 0 ? "flags" : "made-up";
  const call = callOf(program, entry.id, inputs);
  const plan: RunPlan = { call, entry: entry.id, reference, tolerance, inputsFrom };
  if (reference || command.expected.length === 0) return { plan, inputs };

  const { returned = [] } = plan.call;
  if (command.expected.length !== returned.length) {
    throw new UsageError(
      `@${functionName(entry)} has ${plural(returned.length, "result")}, but --run has ${plural(command.expected.length, "--expected_output flag")}.`,
    );
  }
  const expected = returned.map((id, i) => [id, command.expected[i]] as const).filter(([, tensor]) => tensor);
  const asRunner = { ...tolerance, ...command.tolerance, rtol: tolerance.rtol ?? command.tolerance.rtol };
  return { plan: { ...plan, reference: storedOutputs(new Map(expected)), tolerance: asRunner }, inputs };
}

function entryFor(command: RunCommand, program: Program): Op | undefined {
  const functions = publicFunctions(program);
  const isOnlyChoice = command.function === undefined && functions.length === 1;
  const entry = isOnlyChoice
    ? functions[0]
    : functions.find((op) => functionName(op) === (command.function ?? "main"));
  if (entry || functions.length === 0) return entry;
  const problem =
    command.function === undefined
      ? "The program has several functions"
      : `The function '${command.function}' does not exist`;
  throw new UsageError(
    `${problem}. Give --function in --run as one of: ${functions.map(functionName).join(", ")}.`,
  );
}

function seeded({ type }: Value, position: number, flags: readonly Flag[]): Tensor {
  const tensor = seededTensor(type, position, narrowedTypes(flags));
  if (!tensor)
    throw new UsageError(`Cannot make up an input of type ${type}. Give the --input flags in --run.`);
  return tensor;
}

function validateInputs(entry: Op, inputs: readonly Tensor[]): void {
  const args = argumentsOf(entry);
  const signature = `@${functionName(entry)}(${args.map(({ type }) => type).join(", ")})`;
  const misfit = (problem: string): UsageError =>
    new UsageError(`The inputs do not fit the signature ${signature}: ${problem}. Check the --input flags.`);
  if (inputs.length !== args.length)
    throw misfit(`it takes ${plural(args.length, "input")}, and --run has ${inputs.length}`);
  for (const [i, input] of inputs.entries()) {
    const shape = tensorType(args[i]?.type ?? "")?.shape;
    const fits =
      !shape ||
      input.verbatim !== undefined ||
      (!input.isScalar &&
        shape.length === input.shape.length &&
        shape.every((size, axis) => (size ?? input.shape[axis]) === input.shape[axis]));
    if (!fits) throw misfit(`input ${i} is ${input.isScalar ? "a plain number" : typeText(input)}`);
  }
}
