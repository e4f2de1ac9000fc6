/** Turns `--run` and `--against` into a call of one of the program's functions. */

import { argumentsOf } from "../mlir-edit/edits/signature.ts";
import type { Op, Program, Value } from "../mlir-edit/ir/ir.ts";
import { tensorType } from "../mlir-edit/ir/types.ts";
import type { ShrinkOptions } from "../options.ts";
import type { Finding, RunPlan } from "../oracle/config.ts";
import { callOf, functionName, publicFunctions } from "../oracle/data/entry.ts";
import { madeUpInput } from "../oracle/data/feed.ts";
import type { ValueReference } from "../oracle/references/values.ts";
import { storedOutputs } from "../oracle/references/stored-outputs.ts";
import { UsageError } from "../system/errors.ts";
import type { Flag } from "../system/flags.ts";
import { availableCores } from "../system/pool.ts";
import { plural } from "../system/text.ts";
import type { Tolerance } from "../tensors/tolerance.ts";
import type { Tensor } from "../tensors/tensor.ts";
import { typeText } from "../tensors/text.ts";
import { narrowedTypes, parseRunCommand, withThreads, type RunCommand } from "../toolchains/running.ts";
import type { Compile, ScriptCall } from "./script/compile.ts";
import { calledFunction, ownInputs } from "./script/own-inputs.ts";

/** What the user asked to have run and compared. */
export interface RunRequest {
  readonly command: RunCommand;
  /** Whether the user gave `--run auto`. */
  readonly isAuto: boolean;
  readonly against?: string;
  readonly againstRun?: RunCommand;
  readonly tolerance: Tolerance;
  /** If the user asks about speed, running this many times as long as the reference is a failure. */
  readonly slower?: number;
  /** The calls that the user's script has for the program. */
  readonly scriptCalls?: readonly ScriptCall[];
}

/** Someone who gives a line of the benchmark asks about speed, so this factor applies without `--slower`. */
const DEFAULT_SLOWER = 1.2;

export function runRequestOf(
  options: ShrinkOptions & Pick<Compile, "provenance">,
  cwd: string,
): RunRequest | undefined {
  const { run, against, againstRun, rtol, atol, provenance } = options;
  if ((run ?? against ?? options.slower) === undefined) return undefined;
  const isAuto = run === "auto";
  const command = parseRunCommand(isAuto ? "" : (run ?? ""), "--run", cwd);
  const slower = options.slower ?? (command.isBenchmark && !options.patch ? DEFAULT_SLOWER : undefined);
  const forTiming = (each: RunCommand): RunCommand =>
    slower === undefined ? each : { ...each, flags: withThreads(each.flags, availableCores()) };
  return {
    command: forTiming(command),
    isAuto,
    against,
    againstRun:
      againstRun === undefined ? undefined : forTiming(parseRunCommand(againstRun, "--against-run", cwd)),
    slower,
    tolerance: { rtol, atol },
    scriptCalls: provenance?.calls,
  };
}

/**
 * Checks the run command against the program. If the command gives no inputs, the script's own are taken, and failing
 * those they are made up. Without a `reference`, the command's `--expected_output` flags serve as the reference.
 */
export function planRun(
  { command, tolerance, scriptCalls = [] }: Pick<RunRequest, "command" | "tolerance" | "scriptCalls">,
  program: Program | undefined,
  flags: readonly Flag[],
  reference?: ValueReference,
): Pick<Finding, "plan" | "inputs"> {
  const hasFlags = command.inputs.length > 0;
  const entry = program && entryFor(command.function, hasFlags ? [] : scriptCalls, program);
  if (!program || !entry) {
    if (!reference && command.expected.length === 0)
      return { plan: { call: { ...command, results: [] }, tolerance, inputsFrom: "flags" } };
    throw new UsageError(
      "Results can be compared only for a func.func or util.func that an iree-opt beside the compiler can print.",
    );
  }
  const args = argumentsOf(entry);
  const narrowed = narrowedTypes(flags);
  const own = hasFlags ? undefined : ownInputs(scriptCalls, entry, narrowed);
  const given = hasFlags
    ? command.inputs
    : (own?.inputs ?? args.map((arg, i) => madeUp(program, arg, i, narrowed)));
  validateInputs(entry, given);
  const inputs = new Map(args.map(({ id }, i) => [id, given[i] as Tensor]));
  const inputsFrom = hasFlags ? "flags" : (own?.from ?? "made-up");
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

function entryFor(asked: string | undefined, calls: readonly ScriptCall[], program: Program): Op | undefined {
  const functions = publicFunctions(program);
  const name = asked ?? calledFunction(calls, functions);
  const isOnlyChoice = name === undefined && functions.length === 1;
  const entry = isOnlyChoice ? functions[0] : functions.find((op) => functionName(op) === (name ?? "main"));
  if (entry || functions.length === 0) return entry;
  const problem =
    name === undefined ? "The program has several functions" : `The function '${name}' does not exist`;
  throw new UsageError(
    `${problem}. Give --function in --run as one of: ${functions.map(functionName).join(", ")}.`,
  );
}

function madeUp(
  program: Program,
  arg: Value,
  position: number,
  narrowed: ReadonlyMap<string, string>,
): Tensor {
  const tensor = madeUpInput(program, arg, position, narrowed);
  if (!tensor)
    throw new UsageError(`Cannot make up an input of type ${arg.type}. Give the --input flags in --run.`);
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
