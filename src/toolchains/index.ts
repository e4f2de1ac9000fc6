import type { Flag } from "../system/flags.ts";
import type { Chain } from "./command-line.ts";
import type { Command } from "./command.ts";
import { generic } from "./generic.ts";
import { interpreter, INTERPRETER } from "./interpreter.ts";
import { ireeCompile } from "./iree/compile.ts";
import { jitRunner, withOwnLibraries } from "./jit-runner.ts";
import { opt } from "./opt.ts";
import type { Pipeline, Stage } from "./pipeline.ts";
import type { Streams, Toolchain } from "./toolchain.ts";
import { findTool, type Tool, type ToolLookup } from "./tools.ts";

export { DEFAULT_TARGETS } from "./iree/targets.ts";

/** The toolchains, by the name of the program. The first that matches is used. */
const TOOLCHAINS: readonly (readonly [RegExp, Toolchain])[] = [
  [/^(iree-compile|ireec)/, ireeCompile],
  [/-opt(-\d+)?$/, opt],
  [/-translate(-\d+)?$/, generic],
  [/^(mlir-(\w+-)?runner|lli)(-\d+)?$/, jitRunner],
];

/**
 * Makes a stage with the toolchain that suits the tool. An unknown tool may lack `-o` or take no input file, so it uses
 * the same `streams` as in the user's command.
 */
export function stageOf(tool: Tool, flags: readonly Flag[], streams?: Streams): Stage {
  const unknown = {
    ...generic,
    onlyReadsInput: false,
    ...streams,
    ...(INTERPRETER.test(tool.name) && interpreter),
  };
  const [, toolchain = unknown] = TOOLCHAINS.find(([name]) => name.test(tool.name)) ?? [];
  return { toolchain, tool, flags: toolchain.executes ? withOwnLibraries(tool, flags) : flags };
}

export async function findPipeline(
  [first, ...rest]: Chain["commands"],
  lookup: ToolLookup,
): Promise<Pipeline> {
  const stageFor = async ({ program, env, flags, streams }: Command): Promise<Stage> =>
    stageOf({ ...(await findTool(program, lookup)), env }, flags, streams);
  return [await stageFor(first), ...(await Promise.all(rest.map(stageFor)))];
}
