import { parseCommand } from "../toolchains/command.ts";
import { findTool, stampsOf, versionOf, type Tool, type ToolLookup } from "../toolchains/tools.ts";
import type { BatchJob } from "./job.ts";

export interface Compiler {
  readonly tool: Tool;
  readonly version: string;
  /** Changes with a rebuild that the version does not show. */
  readonly stamp: string;
}

/** Finds the compiler of each job, once for all the jobs that share it. */
export class Compilers {
  private readonly found = new Map<string, Promise<Compiler>>();

  constructor(private readonly lookup: Omit<ToolLookup, "cwd" | "iree">) {}

  async of({
    command = ["iree-compile"],
    iree,
    cwd,
  }: Pick<BatchJob, "command" | "iree" | "cwd">): Promise<Compiler> {
    const { program, env } = parseCommand(command, cwd);
    const key = JSON.stringify([program, env, iree, cwd]);
    const lookup = { ...this.lookup, iree, cwd };
    const compiler =
      this.found.get(key) ??
      findTool(program, lookup).then(async (tool) => ({
        tool: { ...tool, env },
        version: await versionOf(tool, lookup),
        stamp: stampsOf(tool).join(),
      }));
    this.found.set(key, compiler);
    return compiler;
  }
}
