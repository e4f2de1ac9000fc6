/**
 * Works out the arguments, folder and environment with which to start one command. The command is pointed at temporary
 * copies of the user's files (the mirror), so that it can read them without changing the originals.
 */
import { resolve } from "node:path";
import type { Flag } from "../system/flags.ts";
import type { ProcessOptions } from "../system/process.ts";
import type { Scope } from "../system/scope.ts";
import { inMirror, withAbsolutePaths } from "./paths.ts";
import type { Stage } from "./pipeline.ts";
import { pathToStart } from "./tools.ts";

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

export interface StagePlace {
  readonly scope: Scope;
  /** The user's working folder. The tool runs in a temporary copy of this folder, unless `ownFolder` is given. */
  readonly cwd: string;
  /** A temporary folder to run in, which has all the files that the stage's flags name. */
  readonly ownFolder?: string;
  /**
   * Whether the tool gets the real path of its input, and not the path of a temporary copy. A tool that prints the
   * program needs the real path, because it writes that path into the ops' source locations.
   */
  readonly needsRealInput?: boolean;
}

export function invocationOf(
  { tool, toolchain, flags }: Stage,
  { input, output }: StageFiles,
  { ownFolder, needsRealInput, ...user }: StagePlace,
): Invocation {
  const { mirror } = user.scope;
  const cwd = ownFolder ?? mirror.pathOf(user.cwd);
  const mirrored = (each: Flag): Flag =>
    toolchain.onlyReads?.(each) ? withAbsolutePaths(each, user.cwd) : inMirror(each, mirror, user.cwd);
  const inputFile = (): string => {
    if (ownFolder !== undefined || needsRealInput) return input;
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
