import { readdirSync, realpathSync } from "node:fs";
import { basename, dirname, join, resolve } from "node:path";
import { UsageError } from "../system/errors.ts";
import { fileStamp, isDirectory, isExecutable, isNativeProgram, readHead, which } from "../system/files.ts";
import { runHelper } from "../system/helper.ts";
import type { ProcessOptions, ProcessResult, Variables } from "../system/process.ts";
import type { Scope } from "../system/scope.ts";
import type { InstallContext } from "./pip.ts";
import { DEFAULT_RELEASE, installRelease, WHEEL_FOLDERS } from "./releases.ts";

export interface Tool {
  /** The tool's name, as a user would type it with the toolchain on PATH. */
  readonly name: string;
  readonly path: string;
  /** The folders that may hold the other tools of the same build. */
  readonly folders: readonly string[];
  readonly env?: Variables;
}

export interface ToolLookup extends InstallContext {
  /** A release, or a folder that holds a toolchain. */
  readonly iree?: string;
  readonly cwd: string;
}

export const isIreeTool = (name: string): boolean => /^iree-[\w-]+$/.test(name);

/**
 * Finds a tool. A path is used as it is. An IREE tool's name is looked up in `--iree` if that is given, and otherwise
 * on PATH and then in the default release. Any other name is looked up on PATH.
 */
export async function findTool(program: string, lookup: ToolLookup): Promise<Tool> {
  const isIree = isIreeTool(program);
  if (isIree && lookup.iree !== undefined) return findIn(lookup.iree, program, lookup);
  const path = which(program, lookup.cwd);
  if (path) return toolAt(path);
  if (isIree) return findIn(DEFAULT_RELEASE, program, lookup);
  const problem = program.includes("/") ? "does not exist or is not executable" : "is not on PATH";
  throw new UsageError(
    `The program ${program} ${problem}. Correct it${program.includes("iree") ? ", or write plain iree-compile to have IREE installed" : ""}.`,
  );
}

export const isRelease = (text: string): boolean => /^\d+(\.\d+)+(rc\d+)?$/.test(text);

async function findIn(toolchain: string, name: string, lookup: ToolLookup): Promise<Tool> {
  const folder = resolve(lookup.cwd, toolchain);
  if (!isDirectory(folder) && !isRelease(toolchain)) {
    throw new UsageError(`--iree ${toolchain} is neither a folder nor a release such as ${DEFAULT_RELEASE}.`);
  }
  const root = isDirectory(folder) ? folder : await installRelease(toolchain, lookup);
  const path = toolFoldersIn(root)
    .map((each) => join(each, name))
    .find(isExecutable);
  if (!path)
    throw new UsageError(`There is no ${name} in ${toolchain}. Give the folder that holds it, or a release.`);
  return toolAt(path);
}

/** `root` is a build tree, an install prefix, a virtual environment, unpacked wheels, or a wheel's own tool folder. */
function toolFoldersIn(root: string): string[] {
  const wheels = [root, resolve(root, "../../.."), ...sitePackages(root)];
  return [
    root,
    join(root, "bin"),
    join(root, "tools"),
    ...wheels.flatMap((site) => WHEEL_FOLDERS.map((each) => join(site, each))),
  ];
}

function sitePackages(prefix: string): string[] {
  const lib = join(prefix, "lib");
  const pythons = isDirectory(lib) ? readdirSync(lib).filter((name) => name.startsWith("python")) : [];
  return pythons.flatMap((python) =>
    ["site-packages", "dist-packages"].map((site) => join(lib, python, site)),
  );
}

export async function toolAt(path: string): Promise<Tool> {
  const native = (await nativeProgramOf(path)) ?? path;
  const folders = [dirname(native), dirname(realpathSync(native)), dirname(path)].flatMap(toolFoldersIn);
  return { name: basename(path), path: native, folders: [...new Set(folders)] };
}

/**
 * Returns the native program that a wheel's Python launcher starts. The launcher is bypassed because it adds 100 ms to
 * each call and hides signals.
 */
async function nativeProgramOf(path: string): Promise<string | undefined> {
  const head = (await readHead(path, 1024).catch(() => "")).toString();
  if (!head.startsWith("#!") || !/^from iree\.(compiler|_runtime|runtime)\b\S* import/m.test(head))
    return undefined;
  const real = realpathSync(path);
  const interpreter = /^#!\s*(\S+)/.exec(head)?.[1] ?? real;
  const sites = [real, interpreter].flatMap((each) => sitePackages(resolve(each, "../..")));
  return sites
    .flatMap((site) => WHEEL_FOLDERS.map((each) => join(site, each, basename(real))))
    .find(isExecutable);
}

/** Another tool of the same build or release. */
export async function siblingOf(tool: Tool, name: string): Promise<Tool | undefined> {
  const path = tool.folders.map((folder) => join(folder, name)).find(isExecutable);
  return path === undefined ? undefined : toolAt(path);
}

/** The `opt` tool in `--iree`, or else those on PATH. */
export async function findOptTools(lookup: ToolLookup): Promise<Tool[]> {
  if (lookup.iree !== undefined) return [await findIn(lookup.iree, "iree-opt", lookup)];
  const paths = [which("iree-opt"), findMlirOpt()];
  return Promise.all(paths.filter((path) => path !== undefined).map(toolAt));
}

/** Finds one of LLVM's tools on PATH. Names such as `llc-19` follow, the newest first, because Debian adds the version. */
export function llvmToolsNamed(name: string): string[] {
  const versioned = Array.from({ length: 16 }, (_, i) => `${name}-${30 - i}`);
  return [name, ...versioned].flatMap((each) => which(each) ?? []);
}

export const findMlirOpt = (): string | undefined => llvmToolsNamed("mlir-opt")[0];

/**
 * Returns the path by which a tool is started. A script often writes files into its own folder, so a temporary copy of
 * the script is run, which leaves the user's folder unchanged.
 */
export const pathToStart = ({ path }: Tool, { mirror }: Scope): string =>
  isExecutable(path) && !isNativeProgram(path) ? mirror.pathOf(path) : path;

/**
 * Runs a tool to query it, as with `--help`. The tool runs in a temporary copy of the user's working folder, because a
 * wrapper script may write files whatever its arguments are.
 */
export function askTool(
  tool: Tool,
  args: readonly string[],
  { scope, cwd }: Pick<ToolLookup, "scope" | "cwd">,
  options: Pick<ProcessOptions, "seconds" | "onLine">,
): Promise<ProcessResult> {
  const [path, folder] = [pathToStart(tool, scope), scope.mirror.pathOf(cwd)];
  const env = scope.mirror.variablesFor(cwd, tool.env);
  return scope.mirror.run(scope.deadline, (signal) =>
    runHelper(scope, path, args, { ...options, cwd: folder, env, signal }),
  );
}

export async function versionOf(tool: Tool, lookup: ToolLookup): Promise<string> {
  const { exitCode, output } = await askTool(tool, ["--version"], lookup, { seconds: 10 });
  return exitCode === 0 ? lookup.scope.mirror.withOriginalPaths(output.trim()) : "";
}

/**
 * Extracts the release from `--version` output, as PyPI names it where possible. The `rc` suffix is dropped, because
 * the wheels of 3.14.0 call themselves 3.14.0rc20261115.
 */
export function releaseIn(versionText: string): string | undefined {
  const version = /IREE compiler version (\S+)/.exec(versionText) ?? /LLVM version (\S+)/.exec(versionText);
  return version?.[1]?.replace(/rc\d+$/, "");
}

/** The version of an IREE wheel with its date, which tells a nightly build from the release of the same number. */
export const buildIn = (versionText: string): string | undefined =>
  /IREE compiler version ([\d.]+rc\d+)/.exec(versionText)?.[1];

/** The commit that an IREE build names in its `--version` output. A build from source may name none. */
export const commitIn = (versionText: string): string | undefined =>
  /IREE compiler version \S+ @ ([\da-f]+)$/m.exec(versionText)?.[1];

/**
 * Returns file stamps that change when a tool is rebuilt. IREE's tools are stubs over one shared library, so that
 * library is stamped too.
 */
export const stampsOf = ({ path }: Tool): string[] =>
  [path, ...[".", "../lib"].map((folder) => join(dirname(path), folder, "libIREECompiler.so"))].map(
    fileStamp,
  );
