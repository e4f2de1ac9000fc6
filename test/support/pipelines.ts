import { parseFlags } from "../../src/system/flags.ts";
import { stageOf } from "../../src/toolchains/index.ts";
import { runStageOf } from "../../src/toolchains/iree/run-module.ts";

/** The stages for commands such as "iree-compile --a=1", with no look at the disk. */
export const pipelineOf = (...commands) =>
  commands.map((command) => {
    const [name, ...words] = command.split(" ");
    const tool = { name, path: `/tools/${name}`, folders: [] };
    return (name === "iree-run-module" ? runStageOf : stageOf)(tool, parseFlags(words));
  });
