/** Works out how to start one stage so that it sees the user's files, but only their copies in the mirror. */
import { resolve } from "node:path";
import type { Flag } from "../system/flags.ts";
import type { ProcessOptions } from "../system/process.ts";
import { inMirror, withAbsolutePaths } from "./paths.ts";
import type { Stage } from "./pipeline.ts";
import { pathToStart, type ToolLookup } from "./tools.ts";

export interface StageFiles {
  readonly input: string;
  readonly output: string;
  /** The folder for the stage's temporary files. */
  readonly folder: string;
}

export interface Invocation extends Pick<ProcessOptions, "cwd" | "env" | "stdin" | "stdout"> {
  readonly program: string;
  readonly args: readonly string[];
}

/** With a `cwd`, the stage runs in that folder of our own, and its flags name only files that are there. */
export function invocationOf(
  { tool, toolchain, flags }: Stage,
  { input, output }: StageFiles,
  { cwd: ownFolder, isUncounted }: { readonly cwd?: string; readonly isUncounted?: boolean },
  user: Pick<ToolLookup, "scope" | "cwd">,
): Invocation {
  const { mirror } = user.scope;
  const cwd = ownFolder ?? mirror.pathOf(user.cwd);
  const mirrored = (each: Flag): Flag =>
    toolchain.onlyReads?.(each) ? withAbsolutePaths(each, user.cwd) : inMirror(each, mirror, user.cwd);
  const inputFile = (): string => {
    // A printer writes the input's path into the program's locations, which must name the user's own file.
    if (ownFolder !== undefined || isUncounted) return input;
    return toolchain.onlyReadsInput ? mirror.readOnlyPathOf(input) : mirror.pathOf(input);
  };
  const { readsStdin, writesStdout } = toolchain;
  return {
    program: pathToStart(tool, user.scope),
    args: toolchain.argumentsFor(
      ownFolder === undefined ? flags.map(mirrored) : flags,
      readsStdin ? undefined : inputFile(),
      writesStdout ? undefined : output,
    ),
    cwd,
    env: mirror.variablesFor(user.cwd, tool.env),
    stdin: readsStdin ? resolve(cwd, input) : undefined,
    stdout: writesStdout ? output : undefined,
  };
}
