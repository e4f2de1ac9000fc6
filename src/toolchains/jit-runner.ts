import { realpathSync } from "node:fs";
import { basename, join, resolve } from "node:path";
import { isFile } from "../system/files.ts";
import type { Flag } from "../system/flags.ts";
import { generic } from "./generic.ts";
import { mapPaths } from "./paths.ts";
import type { Toolchain } from "./toolchain.ts";
import type { Tool } from "./tools.ts";

/**
 * The toolchain of `mlir-runner` and `lli`, which compile a program and run it at once. The stage's output is whatever
 * the program prints.
 */
export const jitRunner: Toolchain = {
  ...generic,
  executes: true,
  writesStdout: true,
  onlyReads: ({ name }) => name === "shared-libs",
  isEssential: ({ name }) => /^(e|entry-point-result)$/.test(name),
};

/** Returns the folder of the runtime libraries that came with a tool. */
export const libraryFolderOf = ({ path }: Pick<Tool, "path">): string =>
  resolve(realpathSync(path), "../../lib");

/** Names the runner's own libraries by their place in its installation, so that a reproducer need not carry them. */
export const withOwnLibraries = (tool: Tool, flags: readonly Flag[]): Flag[] =>
  flags.map((each) => {
    const own = (path: string): string => join(libraryFolderOf(tool), basename(path));
    const isOwn = (path: string): boolean =>
      isFile(path) && isFile(own(path)) && realpathSync(path) === realpathSync(own(path));
    return mapPaths(each, isOwn, own);
  });
