/** Finds a Python that has a framework, or makes one. */
import { dirname, join } from "node:path";
import { isExecutable, which } from "../../system/files.ts";
import { runHelper } from "../../system/helper.ts";
import type { Scope } from "../../system/scope.ts";
import { cacheFolder } from "../cache.ts";
import { cachedVenv, pythonIn } from "../pip.ts";
import { DEFAULT_RELEASE, packageOf } from "../releases.ts";
import type { Tool, ToolLookup } from "../tools.ts";
import type { Framework } from "./frameworks.ts";

export interface PythonLookup extends ToolLookup {
  /** The value of `--python`. If it is given, no other Python is tried. */
  readonly python?: string;
  readonly compiler: Tool;
}

const HAS_MODULES =
  "import importlib.util, sys; sys.exit(not all(map(importlib.util.find_spec, sys.argv[1:])))";

const cacheName = ({ name }: Framework): string => `framework-${name}`;

/** The Python of the environment whose wheel holds this tool, if it is in one. */
export function pythonBeside({ path }: Tool): string | undefined {
  const prefix = /^(.*)\/lib\/python[^/]*\/(site|dist)-packages\//.exec(path)?.[1];
  return [join(prefix ?? dirname(dirname(path)), "bin/python")].find(isExecutable);
}

export async function hasModules(python: string, modules: readonly string[], scope: Scope): Promise<boolean> {
  // Python runs in the root folder, where a `torch.py` of the user's cannot hide the real module.
  return (await runHelper(scope, python, ["-c", HAS_MODULES, ...modules], { cwd: "/" })).exitCode === 0;
}

/** Looks for a Python that has the framework already. Nothing is installed. */
export async function findPython(
  framework: Framework,
  { python, compiler, cwd, scope }: PythonLookup,
): Promise<string | undefined> {
  const inCache = pythonIn(join(cacheFolder(), cacheName(framework)));
  for (const each of new Set(
    python ? [which(python, cwd)] : [pythonBeside(compiler), which("python3"), inCache],
  ))
    if (each && isExecutable(each) && (await hasModules(each, framework.packages, scope))) return each;
  return undefined;
}

export function installFramework(framework: Framework, lookup: ToolLookup): Promise<string> {
  const { title, packages, megabytes } = framework;
  const size = megabytes < 1000 ? `${megabytes} MB` : `${megabytes / 1000} GB`;
  const announce = (): string[] => {
    lookup.notify(
      `Installing ${title} into ${cacheFolder()}, which takes about ${size}. This happens once. To use your own, give --python.`,
    );
    // IREE's runtime package is installed too, because it is needed to read parameter files.
    return [...packages, packageOf(DEFAULT_RELEASE, "runtime")];
  };
  return cachedVenv(cacheName(framework), announce, lookup);
}
