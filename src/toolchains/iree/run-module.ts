import { flag, valueOf, withoutFlags, wordsOf, type Flag } from "../../system/flags.ts";
import { lastStageOf, type Pipeline, type Stage } from "../pipeline.ts";
import type { Toolchain } from "../toolchain.ts";
import { findTool, siblingOf, type Tool, type ToolLookup } from "../tools.ts";
import type { RunCommand } from "./run-command.ts";
import { deviceFor, targetOf } from "./targets.ts";

export const describesCall = ({ name }: Flag): boolean => /^(function|input|output|expected_)/.test(name);

const withDevice = (flags: readonly Flag[], device: string): Flag[] => [
  flag("device", device),
  ...withoutFlags(flags, "device"),
];

const ireeRunModule: Toolchain = {
  stageKind: "run",
  // The compiled module must come after the modules that it depends on, which are among the flags.
  argumentsFor: (flags, input = "-") =>
    wordsOf([
      ...flags.filter((each) => !describesCall(each)),
      flag("module", input),
      ...flags.filter(describesCall),
    ]),
  onlyReads: ({ name }) => /^(parameters|module|input)$/.test(name),
  withTarget: (flags, target) => withDevice(flags, deviceFor(target)),
  controls: (flags) =>
    (valueOf(flags, "device") ?? "local-task").startsWith("local-task")
      ? [withDevice(flags, "local-sync")]
      : [],
};

/**
 * Adds the stage that runs what `compiling` writes. The device is the command's own, or else one that suits the
 * target. With `isRetargeted`, the command was written for another target, so a device that does not suit is replaced.
 */
export async function withRunStage(
  compiling: Pipeline,
  { program, flags, env }: RunCommand,
  isRetargeted: boolean,
  lookup: ToolLookup,
): Promise<Pipeline> {
  const compiler = lastStageOf(compiling);
  // The runner beside the compiler is preferred, because a module runs only on the runtime of its own release.
  const sibling = program.includes("/") ? undefined : await siblingOf(compiler.tool, program);
  const tool = { ...(sibling ?? (await findTool(program, lookup))), env };
  const [given, suited] = [valueOf(flags, "device"), deviceFor(targetOf(compiler.flags))];
  const driverOf = (device: string): string | undefined => /^\w+/.exec(device)?.[0];
  const keepsDevice = given !== undefined && (!isRetargeted || driverOf(given) === driverOf(suited));
  return [...compiling, runStageOf(tool, keepsDevice ? flags : withDevice(flags, suited))];
}

export const runStageOf = (tool: Tool, flags: readonly Flag[]): Stage => ({
  toolchain: ireeRunModule,
  tool,
  flags,
});
