import { withFlags } from "../system/flags.ts";
import { withFirstFlags } from "../toolchains/pipeline.ts";
import { rulesOf } from "./kinds/index.ts";
import type { Runner, RunOptions } from "./runner.ts";
import { runTest } from "./run-test.ts";
import type { Test } from "./test.ts";

/**
 * The failing pass is looked for only in programs up to this size, because the compiler prints the program once for
 * each of hundreds of passes.
 */
const MAX_BYTES = 100_000;

/**
 * Whether two programs crash in the same pass, or undefined if that cannot be told. The pass is the last one that
 * the compiler announces, which needs neither symbols nor crash recovery.
 */
export async function crashInSamePass(
  runner: Runner,
  tests: readonly [Test, Test],
  options: RunOptions,
): Promise<boolean | undefined> {
  const { printsPasses } = tests[0].pipeline[0].toolchain;
  if (!printsPasses || tests.some(({ source }) => source.bytes > MAX_BYTES)) return undefined;
  const passOf = async ({ pipeline, source }: Test): Promise<string | undefined> => {
    const printing = withFirstFlags(pipeline, withFlags(pipeline[0].flags, printsPasses));
    const { failures } = await runTest(runner, { pipeline: printing, source }, options);
    return failures.find((failure) => rulesOf(failure).hasStack)?.pass;
  };
  const [first, second] = await Promise.all(tests.map(passOf));
  return first === undefined || second === undefined ? undefined : first === second;
}
