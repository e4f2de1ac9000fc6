import { parseCommand } from "../toolchains/command-line.ts";
import type { InstallContext } from "../toolchains/pip.ts";
import { findTool, stampsOf, versionOf, type Tool } from "../toolchains/tools.ts";
import type { BatchJob } from "./job.ts";

interface Compiler {
  readonly tool: Tool;
  readonly version: string;
  /** The stamp of the tool's files. It changes when the tool is rebuilt, even if the version stays the same. */
  readonly stamp: string;
}

export type CompilerFinder = (job: Pick<BatchJob, "command" | "iree" | "cwd">) => Promise<Compiler>;

/** Returns a finder that looks each compiler up only once, however many jobs share it. */
export function compilerFinder(context: InstallContext): CompilerFinder {
  const found = new Map<string, Promise<Compiler>>();
  return async ({ command = ["iree-compile"], iree, cwd }) => {
    const { program, env } = parseCommand(command, cwd);
    const find = async (): Promise<Compiler> => {
      const lookup = { ...context, iree, cwd };
      const tool = await findTool(program, lookup);
      return { tool: { ...tool, env }, version: await versionOf(tool, lookup), stamp: stampsOf(tool).join() };
    };
    const key = JSON.stringify([program, env, iree, cwd]);
    const compiler = found.get(key) ?? find();
    found.set(key, compiler);
    return compiler;
  };
}
