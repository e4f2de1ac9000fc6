/** Installs IREE's wheels into the user's cache. The native tools in them need no Python, so they are only unpacked. */
import { existsSync } from "node:fs";
import { chmod, mkdir, mkdtemp, readdir, rename, rm, stat } from "node:fs/promises";
import { homedir } from "node:os";
import { join } from "node:path";
import { codeOf, EnvironmentError, explainFileFault, UsageError, type Notify } from "../../system/errors.ts";
import { isDirectory, which } from "../../system/files.ts";
import { runHelper } from "../../system/helper.ts";
import type { ProcessResult } from "../../system/process.ts";
import type { Scope } from "../../system/scope.ts";

export const DEFAULT_RELEASE = "3.14.0";

/** Where wheels keep the native tools. */
export const WHEEL_FOLDERS = ["iree/compiler/_mlir_libs", "iree/_runtime_libs"];

/** Releases have wheels for different versions of Python; any of them holds the same tools. */
const WHEEL_PYTHONS = ["3.11", "3.12", "3.10", "3.13"];
const ABANDONED_MS = 6 * 3600 * 1000;

/** An install runs within the budget and the limits of `scope`, and tells the user what it is doing. */
export interface InstallContext {
  readonly scope: Scope;
  readonly notify: Notify;
}

export const cacheFolder = (): string =>
  join(process.env.XDG_CACHE_HOME || join(homedir(), ".cache"), "mlir-shrink");

const isDated = (release: string): boolean => /^20\d{6}/.test(release);

/** The packages were renamed after the last release that was numbered by its date. */
export const packageOf = (release: string, part: "compiler" | "runtime"): string =>
  isDated(release) ? `iree-${part}` : `iree-base-${part}`;

export function installRelease(release: string, context: InstallContext): Promise<string> {
  const { scope, notify } = context;
  return cached(`iree-${release}`, async (folder) => {
    notify(`Installing IREE ${release} into ${cacheFolder()}. This happens once.`);
    const wheels = join(folder, "wheels");
    await download(release, wheels, context);
    for (const wheel of await readdir(wheels)) {
      notify(`Unpacking ${wheel}`);
      assertSucceeded(
        await python(["-m", "zipfile", "-e", join(wheels, wheel), folder], scope),
        `unpack ${wheel}`,
      );
    }
    await rm(wheels, { recursive: true });
    // Python's zipfile drops the permission to execute.
    for (const tools of WHEEL_FOLDERS.map((each) => join(folder, each))) {
      const names = isDirectory(tools) ? await readdir(tools) : [];
      for (const name of names.filter((each) => each.startsWith("iree")))
        await chmod(join(tools, name), 0o755);
    }
  });
}

/** Oldest first. Those that are numbered by date came before 3.0. */
export function compareReleases(a: string, b: string): number {
  // The suffix puts a release after its nightly builds, such as 3.14.0rc20261001.
  return Number(isDated(b)) - Number(isDated(a)) || `${a}z`.localeCompare(`${b}z`, "en", { numeric: true });
}

export async function listReleases(scope: Scope): Promise<string[]> {
  const releases: string[] = [];
  for (const name of ["iree-compiler", "iree-base-compiler"]) {
    const result = await pip(
      ["index", "versions", name, "--only-binary=:all:", `--python-version=${WHEEL_PYTHONS[0]}`],
      scope,
    );
    assertSucceeded(result, `list the releases of ${name}`);
    const versions = /Available versions: (.*)/.exec(result.output)?.[1]?.split(", ") ?? [];
    releases.push(...versions.filter((release) => packageOf(release, "compiler") === name));
  }
  return releases.sort(compareReleases);
}

async function download(release: string, folder: string, { scope, notify }: InstallContext): Promise<void> {
  const wanted = (["compiler", "runtime"] as const).map((part) => `${packageOf(release, part)}==${release}`);
  const onLine = showingDownloads(notify);
  let output = "";
  for (const version of WHEEL_PYTHONS) {
    const options = ["--no-deps", "--only-binary=:all:", `--python-version=${version}`, "--dest", folder];
    const result = await pip(["download", ...options, ...wanted], scope, onLine);
    if (result.exitCode === 0) return;
    output = result.output;
    if (!output.includes("No matching distribution") || output.includes("Retrying"))
      assertSucceeded(result, `download IREE ${release}`);
  }
  const known = /from versions: (.*)\)/.exec(output)?.[1] ?? "none";
  throw new UsageError(`PyPI has no IREE ${release} for this machine. It has: ${known}.`);
}

/** Debian's Python comes without pip, but a virtual environment brings its own. */
async function pip(
  args: readonly string[],
  scope: Scope,
  onLine?: (line: string) => void,
): Promise<ProcessResult> {
  const words = ["-m", "pip", "--disable-pip-version-check", ...args];
  const result = await runHelper(scope, findPython(), words, { onLine });
  if (!result.output.includes("No module named pip")) return result;
  const venv = await cached("pip", (folder) => makeVenv(folder, scope));
  return runHelper(scope, join(venv, "bin/python"), words, { onLine });
}

const showingDownloads =
  (notify: Notify) =>
  (line: string): void =>
    void (/^\s*Downloading \S+\.whl /.test(line) && notify(line.trim().replace(/\S*\//, "")));

/** In the cache the folder is moved afterwards, which breaks the environment's launchers but not its Python. */
export async function installInVenv(
  folder: string,
  packages: readonly string[],
  { scope, notify }: InstallContext,
): Promise<void> {
  await makeVenv(folder, scope);
  const args = ["-m", "pip", "install", "--only-binary=:all:", ...packages];
  const result = await runHelper(scope, join(folder, "bin/python"), args, {
    onLine: showingDownloads(notify),
  });
  assertSucceeded(result, `install ${packages.join(" and ")}`);
}

const makeVenv = async (folder: string, scope: Scope): Promise<void> =>
  assertSucceeded(await python(["-m", "venv", folder], scope), "make a virtual environment");

const python = (args: readonly string[], scope: Scope): Promise<ProcessResult> =>
  runHelper(scope, findPython(), args);

function findPython(): string {
  const path = which("python3") ?? which("python");
  if (!path)
    throw new UsageError(
      "Installing packages takes Python with pip, and there is no python3 on PATH. Install Python, or name what you have with --iree or --python.",
    );
  return path;
}

function assertSucceeded(result: ProcessResult, goal: string): void {
  if (result.exitCode === 0) return;
  throw new EnvironmentError(`Could not ${goal}:\n${result.output.trim().split("\n").slice(-4).join("\n")}`);
}

/** A folder of the cache, built on first use. It is built under another name and then renamed, so two runs can race. */
export async function cached(name: string, build: (folder: string) => Promise<void>): Promise<string> {
  const cache = cacheFolder();
  const folder = join(cache, name);
  if (existsSync(folder)) return folder;
  const partial = await mkdir(cache, { recursive: true })
    .then(() => mkdtemp(join(cache, ".partial-")))
    .catch((error: unknown) => {
      throw new EnvironmentError(
        `Cannot install into ${cache} (${codeOf(error)}). Set XDG_CACHE_HOME to a folder that you can write to.`,
      );
    });
  await removeAbandoned(cache);
  try {
    await build(partial);
    await rename(partial, folder);
  } catch (error) {
    if (!["ENOTEMPTY", "EEXIST"].includes(codeOf(error) ?? "")) throw explainFileFault(error);
  } finally {
    await rm(partial, { recursive: true, force: true });
  }
  return folder;
}

async function removeAbandoned(cache: string): Promise<void> {
  for (const name of (await readdir(cache)).filter((each) => each.startsWith(".partial-"))) {
    const path = join(cache, name);
    const changed = (await stat(path).catch(() => undefined))?.mtimeMs ?? Date.now();
    if (Date.now() - changed > ABANDONED_MS) await rm(path, { recursive: true, force: true });
  }
}
