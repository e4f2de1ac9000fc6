import { parseCommand } from "../toolchains/command.ts";
import { findTool, stampsOf, versionOf, type Tool, type ToolSearch } from "../toolchains/tools.ts";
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

  constructor(private readonly search: Omit<ToolSearch, "cwd" | "iree">) {}

  async of({
    command = ["iree-compile"],
    iree,
    cwd,
  }: Pick<BatchJob, "command" | "iree" | "cwd">): Promise<Compiler> {
    const { program } = parseCommand(command, cwd);
    const key = JSON.stringify([program, iree, cwd]);
    const search = { ...this.search, iree, cwd };
    const compiler =
      this.found.get(key) ??
      findTool(program, search).then(async (tool) => ({
        tool,
        version: await versionOf(tool, search),
        stamp: stampsOf(tool).join(),
      }));
    this.found.set(key, compiler);
    return compiler;
  }
}
