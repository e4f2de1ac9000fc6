/** Installs packages from PyPI. */

import { realpathSync } from "node:fs";
import { rm } from "node:fs/promises";
import { join } from "node:path";
import { EnvironmentError, UsageError, type Notify } from "../system/errors.ts";
import { isExecutable, isFile, which } from "../system/files.ts";
import { runHelper } from "../system/helper.ts";
import type { ProcessResult } from "../system/process.ts";
import type { Scope } from "../system/scope.ts";
import { cached, cacheFolder } from "./cache.ts";

/** An install runs within the budget and the limits of `scope`, and tells the user what it is doing. */
export interface InstallContext {
  readonly scope: Scope;
  readonly notify: Notify;
}

/** Runs pip. Debian's Python comes without pip, so a virtual environment, which brings its own, is the fallback. */
export async function pip(args: readonly string[], context: InstallContext): Promise<ProcessResult> {
  const result = await pipOf(findPython(), args, context);
  if (!result.output.includes("No module named pip")) return result;
  return pipOf(await cachedVenv("pip", () => [], context), args, context);
}

/**
 * Returns the Python of a virtual environment in the cache. `packagesToInstall` is called only if the environment has
 * to be made. The folder is renamed once it is complete, which breaks the environment's launchers but not its Python.
 */
export async function cachedVenv(
  name: string,
  packagesToInstall: () => readonly string[],
  context: InstallContext,
): Promise<string> {
  const build = async (folder: string): Promise<void> => {
    const packages = packagesToInstall();
    // An environment links to the Python that made it, so the real path is used and not a link that may disappear.
    const made = await runHelper(context.scope, realpathSync(findPython()), ["-m", "venv", folder]);
    assertSucceeded(made, "make a virtual environment");
    if (packages.length === 0) return;
    const installed = await pipOf(pythonIn(folder), ["install", "--only-binary=:all:", ...packages], context);
    assertSucceeded(installed, `install ${packages.join(" and ")}`);
  };
  // An environment is useless once the Python that it links to has been removed or upgraded.
  const folder = join(cacheFolder(), name);
  if (isFile(join(folder, "pyvenv.cfg")) && !isExecutable(pythonIn(folder)))
    await rm(folder, { recursive: true, force: true });
  return pythonIn(await cached(name, build));
}

export const pythonIn = (venv: string): string => join(venv, "bin/python");

export function assertSucceeded(result: ProcessResult, goal: string): void {
  if (result.exitCode === 0) return;
  throw new EnvironmentError(`Could not ${goal}:\n${result.output.trim().split("\n").slice(-4).join("\n")}`);
}

function pipOf(
  python: string,
  args: readonly string[],
  { scope, notify }: InstallContext,
): Promise<ProcessResult> {
  const onLine = (line: string): void => {
    if (/^\s*Downloading \S+\.whl /.test(line)) notify(line.trim().replace(/\S*\//, ""));
  };
  return runHelper(scope, python, ["-m", "pip", "--disable-pip-version-check", ...args], { onLine });
}

function findPython(): string {
  const path = which("python3") ?? which("python");
  if (!path)
    throw new UsageError(
      "Installing packages takes Python with pip, and there is no python3 on PATH. Install Python, or name what you have with --iree or --python.",
    );
  return path;
}
