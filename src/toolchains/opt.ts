import { runProcess } from "../system/process.ts";
import { generic } from "./generic.ts";
import type { Toolchain } from "./toolchain.ts";

/** In `--help`, passes are the flags that are indented by six spaces. */
const PASS_IN_HELP = /^ {6}--([\w-]+)/;

/** `mlir-opt`, `iree-opt` and the like: they run the passes that their flags name, and print the program. */
export const opt: Toolchain = {
  ...generic,
  findPrinters: (tool) => Promise.resolve([tool]),
  async listPasses({ path }, signal) {
    const passes = new Set<string>();
    const onLine = (line: string): void => {
      const name = PASS_IN_HELP.exec(line)?.[1];
      if (name !== undefined) passes.add(name);
    };
    await runProcess(path, ["--help"], { onLine, signal, seconds: 30 });
    return passes;
  },
};
