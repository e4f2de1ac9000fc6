import { resolve } from "node:path";
import { UsageError } from "../system/errors.ts";
import { isExecutable, isFile, readHead } from "../system/files.ts";
import type { Stage } from "./pipeline.ts";
import type { Toolchain } from "./toolchain.ts";
import { findOptTools, toolAt, type Tool } from "./tools.ts";

/** The user's `--test` script. */
const testScript: Toolchain = {
  stageKind: "compile",
  argumentsFor: (_, input = "-") => [input],
  findPrinters: (_, lookup) => findOptTools(lookup),
  isTestScript: true,
};

export async function scriptStage(script: string, cwd: string): Promise<Stage> {
  const path = resolve(cwd, script);
  if (!isFile(path)) throw new UsageError(`The test script ${script} does not exist. Check its path.`);
  if (!isExecutable(path))
    throw new UsageError(
      `The test script ${script} cannot be run: it is not executable. Run chmod +x on it.`,
    );
  const interpreter = /^#! *(\S+)/.exec((await readHead(path, 256)).toString().replace("\r", "^M"))?.[1];
  if (interpreter !== undefined && !isExecutable(interpreter)) {
    const advice = interpreter.endsWith("^M") ? "Save it with Unix line ends." : "Correct its first line.";
    throw new UsageError(
      `The test script ${script} cannot be run: its interpreter ${interpreter} does not exist. ${advice}`,
    );
  }
  return testScriptStage(await toolAt(path));
}

export const testScriptStage = (tool: Tool): Stage => ({ toolchain: testScript, tool, flags: [] });
