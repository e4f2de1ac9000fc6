import { parseCommand } from "../toolchains/command-line.ts";
import type { InstallContext } from "../toolchains/pip.ts";
import { findTool, stampsOf, versionOf, type Tool } from "../toolchains/tools.ts";
import type { BatchJob } from "./job.ts";

interface Compiler {
  readonly tool: Tool;
  readonly version: string;
  /** Changes with a rebuild that the version does not show. */
  readonly stamp: string;
}

export type CompilerFinder = (job: Pick<BatchJob, "command" | "iree" | "cwd">) => Promise<Compiler>;

/** It looks each compiler up once, for all the jobs that share it. */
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
