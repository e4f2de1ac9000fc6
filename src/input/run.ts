/** Turns `--run` and `--against` into what is run, and on what. */
import { argumentsOf } from "../mlir-edit/edits/signature.ts";
import { graphOf } from "../mlir-edit/ir/graph.ts";
import type { Op, Program, Value } from "../mlir-edit/ir/ir.ts";
import { symbolName } from "../mlir-edit/ir/traits.ts";
import { tensorType } from "../mlir-edit/ir/types.ts";
import type { ShrinkOptions } from "../options.ts";
import { onDevice, onTarget } from "../oracle/controls.ts";
import { callOf, publicFunctions } from "../oracle/data/feed.ts";
import type { RunPlan } from "../oracle/run-plan.ts";
import type { Setup } from "../oracle/runner.ts";
import { UsageError } from "../system/errors.ts";
import { valueOf, type Flag } from "../system/flags.ts";
import { plural } from "../system/text.ts";
import { seededTensor } from "../tensors/seeded.ts";
import type { Tensor } from "../tensors/tensor.ts";
import { typeText } from "../tensors/text.ts";
import { parseCommand } from "../toolchains/command.ts";
import { narrowedTypes, parseRunCommand, type RunCommand } from "../toolchains/iree/run-command.ts";
import { deviceFor, targetOf } from "../toolchains/iree/targets.ts";
import { findTool, siblingOf, type Tool, type ToolSearch } from "../toolchains/tools.ts";

export function runCommandOf(
  { run, against, againstRun }: ShrinkOptions,
  cwd: string,
): RunCommand | undefined {
  if (againstRun !== undefined && against === undefined)
    throw new UsageError("--against-run needs --against, to say how the reference is compiled.");
  const line = run ?? (against === undefined ? undefined : "auto");
  return line === undefined ? undefined : parseRunCommand(line === "auto" ? "" : line, "--run", cwd);
}

/** `isRetargeted`: the target is not the command's own, so the command's device may not suit it. */
export async function withRunner(
  setup: Setup,
  command: RunCommand,
  isRetargeted: boolean,
  search: ToolSearch,
): Promise<Setup> {
  const tool = { ...(await runnerFor(setup.tool, command.program, search)), env: command.env };
  const running = { ...setup, runner: { tool, flags: command.flags } };
  const [given, suited] = [valueOf(command.flags, "device"), deviceFor(targetOf(setup.flags))];
  const family = (device: string): string | undefined => /^\w+/.exec(device)?.[0];
  return given === undefined || (isRetargeted && family(given) !== family(suited))
    ? onDevice(running, suited)
    : running;
}

/** A module runs only on the runtime of its own release. */
async function runnerFor(compiler: Tool, program: string, search: ToolSearch): Promise<Tool> {
  return (
    (program.includes("/") ? undefined : await siblingOf(compiler, program)) ?? findTool(program, search)
  );
}

/** `--against` is a target, a release, flags in place of the command's, or a whole command. */
export async function referenceFor(
  setup: Setup,
  run: RunCommand,
  { against = "", againstRun }: ShrinkOptions,
  search: ToolSearch,
): Promise<Setup> {
  const own = againstRun === undefined ? undefined : parseRunCommand(againstRun, "--against-run", search.cwd);
  const inherited = own ?? { ...run, program: "iree-run-module" };
  if (/^[a-z][\w-]*$/.test(against) && !against.startsWith("iree-")) {
    return own ? withRunner(onTarget(setup, against), own, false, search) : onTarget(setup, against);
  }
  if (/^\d[\d.rc]*$/.test(against)) {
    return withRunner(
      { ...setup, tool: await findTool("iree-compile", { ...search, iree: against }) },
      inherited,
      false,
      search,
    );
  }
  const { program, flags, env } = parseCommand(
    [against.startsWith("-") ? `iree-compile ${against}` : against],
    search.cwd,
  );
  const isSameTool = program === "iree-compile" || program === setup.tool.name;
  const tool = { ...(isSameTool ? setup.tool : await findTool(program, search)), env };
  return withRunner({ tool, flags }, isSameTool ? (own ?? run) : inherited, !own, search);
}

export interface Planned {
  readonly plan: RunPlan;
  readonly inputs?: ReadonlyMap<number, Tensor>;
}

/** Checks the run command against the program, and makes the inputs that it leaves out. */
export function planRun(
  command: RunCommand,
  program: Program | undefined,
  flags: readonly Flag[],
  { rtol, atol, against }: ShrinkOptions,
): Planned {
  const isChecked = against === undefined && command.expected.length > 0;
  const tolerance = { rtol, atol, thresholds: isChecked ? command.thresholds : undefined };
  const entry = program && entryFor(command, program);
  if (!program || !entry) {
    if (against === undefined && command.expected.length === 0)
      return { plan: { call: { ...command, results: [] }, tolerance } };
    throw new UsageError(
      "Results can be compared only for a func.func or util.func that an iree-opt beside the compiler can print.",
    );
  }
  const args = argumentsOf(entry);
  const given =
    command.inputs.length > 0 ? command.inputs : args.map((arg, position) => seeded(arg, position, flags));
  refuseMisfits(entry, given);
  const inputs = new Map(args.map(({ id }, i) => [id, given[i] as Tensor]));

  const returned = graphOf(program).soleReturn(entry)?.operands ?? [];
  if (isChecked && command.expected.length !== returned.length) {
    throw new UsageError(
      `@${symbolName(entry)} has ${plural(returned.length, "result")}, but --run has ${plural(command.expected.length, "--expected_output flag")}.`,
    );
  }
  const expected = isChecked
    ? new Map(
        returned.flatMap(({ id }, i) => (command.expected[i] ? [[id, command.expected[i]] as const] : [])),
      )
    : undefined;
  return { plan: { call: callOf(entry, inputs), entry: entry.id, expected, tolerance }, inputs };
}

function entryFor(command: RunCommand, program: Program): Op | undefined {
  const functions = publicFunctions(program);
  const named = (name: string | undefined): Op | undefined => functions.find((op) => symbolName(op) === name);
  const entry =
    command.function === undefined
      ? functions.length === 1
        ? functions[0]
        : named("main")
      : named(command.function);
  if (entry || functions.length === 0) return entry;
  const problem =
    command.function === undefined
      ? "The program has several functions"
      : `The function '${command.function}' does not exist`;
  throw new UsageError(
    `${problem}. Give --function in --run as one of: ${functions.map(symbolName).join(", ")}.`,
  );
}

function seeded({ type }: Value, position: number, flags: readonly Flag[]): Tensor {
  const tensor = seededTensor(type, position, narrowedTypes(flags));
  if (!tensor)
    throw new UsageError(`Cannot make up an input of type ${type}. Give the --input flags in --run.`);
  return tensor;
}

function refuseMisfits(entry: Op, inputs: readonly Tensor[]): void {
  const args = argumentsOf(entry);
  const signature = `@${symbolName(entry)}(${args.map(({ type }) => type).join(", ")})`;
  const misfit = (problem: string): UsageError =>
    new UsageError(`The inputs do not fit the signature ${signature}: ${problem}. Check the --input flags.`);
  if (inputs.length !== args.length)
    throw misfit(`it takes ${plural(args.length, "input")}, and --run has ${inputs.length}`);
  for (const [i, input] of inputs.entries()) {
    const shape = tensorType(args[i]?.type ?? "")?.shape;
    const fits =
      !shape ||
      (!input.isScalar &&
        shape.length === input.shape.length &&
        shape.every((size, axis) => (size ?? input.shape[axis]) === input.shape[axis]));
    if (!fits) throw misfit(`input ${i} is ${input.isScalar ? "a plain number" : typeText(input)}`);
  }
}
