import { seededTensor } from "../tensors/seeded.ts";
import type { Pipeline } from "../toolchains/pipeline.ts";
import type { Call } from "./execute.ts";
import { fromDocument } from "./source.ts";
import type { Test } from "./test.ts";

/** Returns the test of a program that does next to nothing, or undefined if the pipeline takes no such program. */
export function trivialTest(pipeline: Pipeline): (Test & { readonly call: Call }) | undefined {
  const [{ toolchain, flags }] = pipeline;
  const text = toolchain.trivialKernel?.(flags);
  if (text === undefined) return undefined;
  const inputs = [0, 1].flatMap((seed) => seededTensor("tensor<8xf32>", seed, new Map()) ?? []);
  return { pipeline, source: fromDocument({ text }), call: { function: "main", inputs, results: [] } };
}
