import { readFile, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { elementCount, tensorType } from "../mlir-edit/ir/types.ts";
import { EnvironmentError } from "../system/errors.ts";
import { isFile } from "../system/files.ts";
import { flag, wordsOf, type Flag } from "../system/flags.ts";
import { fitsNpy, readNpy } from "../tensors/npy.ts";
import { runtimeElement } from "../tensors/seeded.ts";
import { countOf, widthOf, type Tensor } from "../tensors/tensor.ts";
import { tensorFlags } from "../toolchains/iree/run-command.ts";
import type { Outcome } from "./outcome.ts";
import { outputIn, type Runner, type RunOptions, type Setup } from "./runner.ts";
import type { Source } from "./source.ts";

/** A call of a compiled program. */
export interface Call {
  /** Absent when the runner is left to choose. */
  readonly function?: string;
  readonly inputs: readonly Tensor[];
  /** The MLIR types of the results, where they are known. */
  readonly results: readonly string[];
}

export interface Execution extends Outcome {
  readonly outputs: readonly Tensor[];
  /** Whether a second run gave the same outputs. */
  readonly isRepeatable: boolean;
}

/** A run that takes longer than this is not repeated just to see whether it gives the same. */
const QUICK_SECONDS = 2;

export function callFlags(call: Call, inputs: readonly string[]): Flag[] {
  return [
    ...(call.function === undefined ? [] : [flag("function", call.function)]),
    ...inputs.map((value) => flag("input", value)),
  ];
}

/** Compiles and runs. Outputs are read from files, because printed ones are rounded and cut short. */
export function execute(
  lab: Runner,
  setup: Setup,
  source: Source,
  call: Call,
  wants: "nothing" | "outputs" | "two runs",
  conditions: RunOptions,
): Promise<Execution> {
  return lab.withProgram(source, conditions.signal, async (file, folder) => {
    const compiled = await lab.compile(setup, file, folder, conditions);
    const { runner } = setup;
    if (compiled.failures.length > 0 || !runner) return { ...compiled, outputs: [], isRepeatable: true };

    const { values, files } = tensorFlags(call.inputs, "input", `${folder}/`);
    for (const [path, bytes] of files) await writeFile(path, bytes);
    const paths =
      wants === "nothing"
        ? []
        : call.results.map((type, i) => join(folder, `result-${i}.${isRaw(type) ? "bin" : "npy"}`));
    const flags = [
      ...runner.flags,
      flag("module", outputIn(folder)),
      ...callFlags(call, values),
      ...paths.map((path) => flag("output", `@${path}`)),
    ];

    const run = async (): Promise<Outcome & { outputs: Tensor[] }> => {
      const outcome = await lab.call("run", runner.tool, wordsOf(flags), folder, conditions);
      if (outcome.failures.length === 0 && !paths.every(isFile))
        throw new EnvironmentError(
          `${runner.tool.name} succeeded but did not write its --output files. Check that it is IREE's runner.`,
        );
      const read = async (path: string, i: number): Promise<Tensor[]> =>
        decode(await readFile(path), call.results[i] ?? "");
      return {
        ...outcome,
        outputs: outcome.failures.length > 0 ? [] : (await Promise.all(paths.map(read))).flat(),
      };
    };
    const first = await run();
    const second =
      wants === "two runs" && first.failures.length === 0 && first.seconds < QUICK_SECONDS
        ? await run()
        : first;
    const isRepeatable = first.outputs.every(({ data }, i) => second.outputs[i]?.data.equals(data));
    return { ...first, isRepeatable, seconds: compiled.seconds + first.seconds, runSeconds: first.seconds };
  });
}

const elementOf = (type: string): string => runtimeElement(tensorType(type)?.element ?? "f32");

const isRaw = (type: string): boolean => !fitsNpy(elementOf(type));

/** A raw file has no shape, so all that its type leaves open goes to the first dynamic dimension. */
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
