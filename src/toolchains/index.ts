import type { Flag } from "../system/flags.ts";
import { generic } from "./generic.ts";
import { ireeCompile } from "./iree/compile.ts";
import { opt } from "./opt.ts";
import type { Stage } from "./pipeline.ts";
import type { Toolchain } from "./toolchain.ts";
import type { Tool } from "./tools.ts";

/** By the name of the program. The first that matches is used. */
const TOOLCHAINS: readonly (readonly [RegExp, Toolchain])[] = [
  [/^(iree-compile|ireec)/, ireeCompile],
  [/-opt(-\d+)?$/, opt],
];

export function stageOf(tool: Tool, flags: readonly Flag[]): Stage {
  const [, toolchain = generic] = TOOLCHAINS.find(([name]) => name.test(tool.name)) ?? [];
  return { toolchain, tool, flags };
}
