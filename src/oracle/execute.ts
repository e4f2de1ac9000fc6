import { statSync } from "node:fs";
import { readFile, rename, writeFile } from "node:fs/promises";
import { join } from "node:path";
import type { Id, Op, Program } from "../mlir-edit/ir/ir.ts";
import { elementCount, tensorType } from "../mlir-edit/ir/types.ts";
import { EnvironmentError } from "../system/errors.ts";
import { isFile } from "../system/files.ts";
import { flag, type Flag } from "../system/flags.ts";
import { hashOf } from "../system/hash.ts";
import { fitsNpy, readNpy } from "../tensors/npy.ts";
import { runtimeElement } from "../tensors/seeded.ts";
import { countOf, widthOf, type Tensor } from "../tensors/tensor.ts";
import { typeText } from "../tensors/text.ts";
import {
  keyOfPipeline,
  lastStageOf,
  runStageIn,
  withoutRunStage,
  withRunFlags,
  type Pipeline,
  type Stage,
} from "../toolchains/pipeline.ts";
import { tensorFlags } from "../toolchains/running.ts";
import { combinedCost, type Outcome } from "./outcome.ts";
import { noOutputError, outputIn, type Runner, type RunOptions } from "./runner.ts";
import type { Source } from "./source.ts";

/** A call of a compiled program. */
export interface Call {
  /** The function to call. If the field is absent, the runner chooses the function. */
  readonly function?: string;
  readonly inputs: readonly Tensor[];
  /** The MLIR types of the results, where they are known. */
  readonly results: readonly string[];
  /** The ids of the returned values. The field is present only if the function has a single return op. */
  readonly returned?: readonly Id[];
  /** The program and its function, where they have been parsed. */
  readonly parsed?: { readonly program: Program; readonly entry: Op };
}

export interface ExecuteOptions extends RunOptions {
  readonly readsOutputs?: boolean;
  /** Whether to run the program a second time, to see whether its outputs are repeatable. */
  readonly runsTwice?: boolean;
  /** A folder in which to keep the compiled program, so that the execution can offer `runWith`. */
  readonly keepsModuleIn?: string;
}

export interface Execution extends Outcome {
  readonly outputs: readonly Tensor[];
  /** Whether a second run gave the same outputs. The field is absent if there was no second run. */
  readonly isRepeatable?: boolean;
  /** Runs the same compiled program on other inputs, and returns its outputs. The list is empty if that run fails. */
  readonly runWith?: (inputs: readonly Tensor[]) => Promise<readonly Tensor[]>;
}

/** The part of an execution that the journal stores, which leaves out the tensors. */
export function outcomeOf(execution: Execution): Outcome {
  const { failures, matched, seconds, runSeconds = 0, peakBytes, maxBytes, output } = execution;
  return { failures, matched, seconds, runSeconds, peakBytes, maxBytes, output };
}

/** A run that takes longer than this is not repeated just to check that its outputs are repeatable. */
const QUICK_SECONDS = 2;

export const keyOfTensors = (tensors: readonly (Tensor | undefined)[]): (string | Uint8Array)[] =>
  tensors.flatMap((tensor) => (tensor ? [tensor.verbatim ?? typeText(tensor), tensor.data] : [""]));

export const keyOfCall = (call: Call): (string | Uint8Array)[] => [
  call.function ?? "",
  ...keyOfTensors(call.inputs),
];

/** `inputs` are the call's inputs as `tensorFlags` writes them. */
export function callFlags(call: Call, inputs: readonly string[]): Flag[] {
  return [
    ...(call.function === undefined ? [] : [flag("function", call.function)]),
    ...inputs.map((value) => flag("input", value)),
  ];
}

/** Writes the call's input files into `folder`, and returns the runner's flags for the call. */
export async function writeCall(call: Call, folder: string): Promise<Flag[]> {
  const { values, files } = tensorFlags(call.inputs, "input", `${folder}/`);
  for (const [path, bytes] of files) await writeFile(path, bytes);
  return callFlags(call, values);
}

/** Compiles `file` into the folder's output, unless the runner has kept that module. Call it within `withProgram`. */
export function compileModule(
  runner: Runner,
  given: Pipeline,
  { source, file, folder }: { source: Source; file: string; folder: string },
  options: RunOptions,
): Promise<Outcome> {
  const pipeline = withoutRunStage(given);
  const compile = (): Promise<Outcome> => runner.runPipeline(pipeline, file, folder, options);
  const key = hashOf(source.key, ...keyOfPipeline(pipeline));
  return runner.config.modules?.provide(key, outputIn(folder), compile) ?? compile();
}

/** Compiles a program and runs it. Outputs are read from files, because printed ones are rounded and truncated. */
export function execute(
  runner: Runner,
  given: Pipeline,
  source: Source,
  call: Call,
  options: ExecuteOptions,
): Promise<Execution> {
  return runner.withProgram(source, options.signal, async (file, folder) => {
    const pipeline = runner.writingTo(folder, given);
    const compiled = await compileModule(runner, given, { source, file, folder }, options);
    const stage = runStageIn(pipeline);
    if (compiled.failures.length > 0 || !stage) return { ...compiled, outputs: [] };
    if (!statSync(outputIn(folder), { throwIfNoEntry: false })?.size)
      throw noOutputError(lastStageOf(withoutRunStage(pipeline)), stage);

    const run = (): Promise<Execution> => runModule(runner, stage, outputIn(folder), call, folder, options);
    const first = await run();
    const isRepeated = options.runsTwice && first.failures.length === 0 && first.seconds < QUICK_SECONDS;
    const second = isRepeated ? await run() : undefined;
    const isRepeatable =
      second && first.outputs.every(({ data }, i) => second.outputs[i]?.data.equals(data) === true);
    const execution = { ...first, isRepeatable, ...combinedCost(compiled, first), runSeconds: first.seconds };
    if (options.keepsModuleIn === undefined) return execution;

    const module = outputIn(options.keepsModuleIn);
    await rename(outputIn(folder), module);
    const kept = { ...source, pathIn: () => Promise.resolve(module) };
    const runWith = (inputs: readonly Tensor[]): Promise<readonly Tensor[]> =>
      runner.withProgram(kept, options.signal, async (_, own) => {
        const again = runStageIn(given) ?? stage;
        return (await runModule(runner, again, module, { ...call, inputs }, own, options)).outputs;
      });
    return { ...execution, runWith };
  });
}

async function runModule(
  runner: Runner,
  stage: Stage,
  module: string,
  call: Call,
  folder: string,
  options: ExecuteOptions,
): Promise<Execution> {
  const results = options.readsOutputs ? call.results : [];
  const paths = results.map((type, i) => join(folder, `result-${i}.${isRaw(type) ? "bin" : "npy"}`));
  const flags = [...(await writeCall(call, folder)), ...paths.map((path) => flag("output", `@${path}`))];

  const outcome = await runner.runPipeline(withRunFlags([stage], flags), module, folder, options);
  if (outcome.failures.length > 0) return { ...outcome, outputs: [] };
  if (!paths.every(isFile))
    throw new EnvironmentError(
      `${stage.tool.name} succeeded but did not write its --output files. Check that it is IREE's runner.`,
    );
  const outputs = paths.map(async (path, i) => decode(await readFile(path), results[i] ?? ""));
  return { ...outcome, outputs: (await Promise.all(outputs)).flat() };
}

const elementOf = (type: string): string => runtimeElement(tensorType(type)?.element ?? "f32");

const isRaw = (type: string): boolean => !fitsNpy(elementOf(type));

/**
 * Decodes a result file. A raw file stores no shape, so the shape comes from the result's type. The first dynamic
 * dimension gets the size that fits the data, and any other dynamic dimension gets size 1.
 */
function decode(data: Buffer, type: string): Tensor[] {
  if (!isRaw(type))
    return readNpy(data).map((tensor) => ({ ...tensor, isScalar: /^(index|[if]\d+)$/.test(type) }));
  const element = widthOf(elementOf(type)) === undefined ? "ui8" : elementOf(type);
  const count = data.length / (widthOf(element) ?? 1);
  const declared = tensorType(type)?.shape ?? [];
  const open = count / countOf(declared.map((size) => size ?? 1));
  const shape = declared.map((size, axis) => size ?? (axis === declared.indexOf(undefined) ? open : 1));
  return [
    {
      shape: Number.isInteger(open) && (elementCount(type) ?? count) === count ? shape : [count],
      element,
      data,
    },
  ];
}
