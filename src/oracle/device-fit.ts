/**
 * A Vulkan device runs a module that was compiled for another GPU without complaint. If their subgroups differ in size,
 * every reduction then gives wrong values, which say nothing of the compiler.
 */
import { numbersOf, tensorOf } from "../tensors/tensor.ts";
import type { Pipeline } from "../toolchains/pipeline.ts";
import { execute } from "./execute.ts";
import type { Runner, RunOptions } from "./runner.ts";
import { fromDocument } from "./source.ts";

const [ROWS, COLUMNS] = [2, 512];

const SUM_OF_ROWS = `func.func @main(%a: tensor<${ROWS}x${COLUMNS}xf32>) -> tensor<${ROWS}xf32> {
  %zeros = arith.constant dense<0.0> : tensor<${ROWS}xf32>
  %sums = linalg.reduce { arith.addf } ins(%a : tensor<${ROWS}x${COLUMNS}xf32>) outs(%zeros : tensor<${ROWS}xf32>) dimensions = [1]
  return %sums : tensor<${ROWS}xf32>
}
`;

/** Returns true if the pipeline compiles for one kind of GPU, and its device gets a plain sum wrong. */
export async function runsOnOtherGpu(
  runner: Runner,
  pipeline: Pipeline,
  options: RunOptions,
): Promise<boolean> {
  const [{ toolchain, flags }] = pipeline;
  if (!toolchain.assumesGpu?.(flags)) return false;
  const ones = tensorOf([ROWS, COLUMNS], "f32", () => 1);
  const call = { function: "main", inputs: [ones], results: [`tensor<${ROWS}xf32>`] };
  const source = fromDocument({ text: SUM_OF_ROWS });
  const { outputs } = await execute(runner, pipeline, source, call, { ...options, readsOutputs: true });
  return outputs.some((sums) => numbersOf(sums).some((sum) => sum !== COLUMNS));
}
