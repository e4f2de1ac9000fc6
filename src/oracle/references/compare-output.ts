/** Tests a pipeline that runs the program, by comparing what it prints with what another pipeline prints. */

import { readFile, writeFile } from "node:fs/promises";
import { join, resolve } from "node:path";
import { isFile } from "../../system/files.ts";
import { flag } from "../../system/flags.ts";
import { lastStageOf, withStage, type Pipeline } from "../../toolchains/pipeline.ts";
import { isHang, withKind } from "../failure.ts";
import { outputDiffers } from "../kinds/miscompile.ts";
import type { Outcome } from "../outcome.ts";
import { outputIn, Runner, type RunOptions } from "../runner.ts";
import type { Source } from "../source.ts";
import type { Reference, Test } from "../test.ts";

/**
 * glibc fills allocated and freed memory with a pattern made from these bytes. Uninitialized memory then reads as
 * negative numbers with the first, and as positive numbers with the second.
 */
const POISONS = ["17", "201"];
const ADD_CHECKS = [flag("lower-affine"), flag("generate-runtime-verification")];
const LOWER_CHECKS = [
  "lower-affine",
  "convert-scf-to-cf",
  "convert-to-llvm",
  "reconcile-unrealized-casts",
].map((name) => flag(name));

interface Printout extends Outcome {
  readonly text: string;
}

/**
 * A reference whose correct output is whatever `pipeline` prints. The reference adds nothing to the cache key, which
 * already includes the pipeline as `comparedWith`.
 */
export const printedOutputReference = (pipeline: Pipeline): Reference => ({
  pipeline,
  keyFor: () => [],
  compare: (runner, test, options) => compareOutput(runner, test, pipeline, options),
});

/**
 * Compares what the two pipelines print. A difference proves nothing if the program has undefined behaviour, so the
 * reference then counts as having no answer.
 */
async function compareOutput(
  runner: Runner,
  { pipeline, source }: Test,
  reference: Pipeline,
  options: RunOptions,
): Promise<Outcome> {
  const run = (stages: Pipeline, program = source): Promise<Printout> =>
    runner.withProgram(program, options.signal, async (file, folder) => {
      const outcome = await runner.runPipeline(stages, file, folder, options);
      return {
        ...outcome,
        text:
          outcome.failures.length > 0 || !isFile(outputIn(folder))
            ? ""
            : await readFile(outputIn(folder), "utf8"),
      };
    });
  const right = await run(reference);
  if (right.failures[0] && isHang(right.failures[0]))
    return { ...right, failures: [], referenceError: right.failures[0].details };
  const { text, ...own } = await run(pipeline);
  if (own.failures.some(({ position }) => position !== pipeline.length - 1)) return own;
  if (right.failures[0]) return { ...own, failures: [], referenceError: right.failures[0].details };
  const wrong = own.failures.length === 0 ? outputDiffers(text, right.text) : undefined;
  if (!wrong && own.failures.length === 0) return own;

  const onHeap = withoutStackMemory(source, options);
  for (const [i, poison] of POISONS.entries()) {
    const checking = i === 0 ? withRuntimeChecks(reference) : undefined;
    const checked = checking && (await run(poisoned(checking, poison), onHeap));
    const couldCheck =
      checked &&
      !checked.failures.some(
        ({ kind, position }) =>
          position !== checking.length - 1 || (kind === "diagnostic" && !FAILED_CHECK.test(checked.output)),
      );
    const again = couldCheck ? checked : await run(poisoned(reference, poison), onHeap);
    const problem = again.failures[0]
      ? `It ${couldCheck ? "fails a check of -generate-runtime-verification, such as for an access out of bounds" : "crashes when memory is poisoned"}.`
      : outputDiffers(again.text, right.text) && "Its output depends on memory that it has not set.";
    if (problem)
      return { ...own, failures: [], referenceError: `The program has undefined behaviour. ${problem}` };
  }
  return wrong ? runner.withMismatch(own, withKind("miscompile", [wrong])) : own;
}

const FAILED_CHECK = /Runtime op verification failed/;

function poisoned(pipeline: Pipeline, poison: string): Pipeline {
  const last = lastStageOf(pipeline);
  // glibc's per-thread cache is turned off, because memory that comes from it is not poisoned.
  const env = { ...last.tool.env, MALLOC_PERTURB_: poison, GLIBC_TUNABLES: "glibc.malloc.tcache_count=0" };
  return withStage(pipeline, pipeline.length - 1, { ...last, tool: { ...last.tool, env } });
}

/**
 * Adds MLIR's runtime checks to a pipeline. The checks may use dialects that the user's passes do not lower, so a stage
 * that lowers them is added after the last `opt` tool.
 */
function withRuntimeChecks(pipeline: Pipeline): Pipeline | undefined {
  const end = pipeline.findLastIndex(({ toolchain }) => toolchain.listPasses !== undefined);
  const opt = pipeline[end];
  return (
    opt && [{ ...opt, flags: ADD_CHECKS }, ...pipeline.toSpliced(end + 1, 0, { ...opt, flags: LOWER_CHECKS })]
  );
}

/** Turns stack allocations into heap allocations, because only the heap can be poisoned. */
function withoutStackMemory(source: Source, { cwd = "." }: RunOptions): Source {
  const pathIn = async (folder: string): Promise<string> => {
    const text = await readFile(resolve(cwd, await source.pathIn(folder)), "latin1");
    const path = join(folder, "on-heap.mlir");
    await writeFile(path, text.replace(/\bmemref\.alloca\b/g, "memref.alloc"), "latin1");
    return path;
  };
  return { ...source, pathIn };
}
