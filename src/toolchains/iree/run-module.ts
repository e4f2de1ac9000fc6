import { flag, valueOf, withoutFlags, wordsOf, type Flag } from "../../system/flags.ts";
import { lastStageOf, type Pipeline, type Stage } from "../pipeline.ts";
import type { Toolchain } from "../toolchain.ts";
import { askTool, findTool, siblingOf, type Tool, type ToolLookup } from "../tools.ts";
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
  async describeDevice(tool, flags, lookup) {
    const [driver = "local", place] = (valueOf(flags, "device") ?? "").split("://");
    if (driver.startsWith("local") || driver === "") return undefined;
    // The dump has a heading for each device, followed by a line with its name and its driver's.
    const { output } = await askTool(tool, ["--dump_devices"], lookup, { seconds: 30 });
    const devices = [...output.matchAll(/^# --device=(\w+):\/\/(\S*)\n# +(.+)/gm)].filter(
      (each) => each[1] === driver,
    );
    return (devices.find((each) => each[2] === place) ?? devices[Number(place ?? 0)])?.[3];
  },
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
