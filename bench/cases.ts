import { execFileSync } from "node:child_process";
import { existsSync, openSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { withScope } from "../src/system/scope.ts";
import { cached } from "../src/toolchains/cache.ts";
import { cachedVenv } from "../src/toolchains/pip.ts";
import { packageOf } from "../src/toolchains/releases.ts";
import { findTool } from "../src/toolchains/tools.ts";

export const ROOT = fileURLToPath(new URL("..", import.meta.url));
const CORPUS = join(ROOT, "bench/corpus");

export interface Flags {
  compile: readonly string[];
  run?: readonly string[];
}

/** How an independent check knows a bug. mlir-shrink is told none of this but the target. */
export interface Bug {
  kind: string;
  /** An exit status, a signal or `timeout`. */
  exit: string;
  match?: string;
  needs?: string[];
  passes_on?: string;
  target?: string;
  /** The most ops that a reproducer may have. */
  ops: number;
}

/** `case.json` */
export interface Case extends Flags {
  name: string;
  release: string;
  reference?: Flags & { release?: string; framework?: string };
  timeout?: number;
  bugs: Bug[];
  generate?: string[];
  /** For `import_model.py`. */
  model?: object;
  /** For `export_model.py`. */
  torchModel?: object;
  /** No change to mlir-shrink has been tried on it. Such cases are reported apart. */
  untuned?: boolean;
}

/** The newest release that the corpus uses. */
export const NEWEST = "3.14.0";

const allCases = (): Case[] => readdirSync(CORPUS).sort().map(readCase);

/** The cases that are named, or else the tuned or the untuned ones. */
export function chosenCases(names: string[], { untuned }: Pick<Case, "untuned"> = {}): string[] {
  const known = allCases().filter(({ reference }) => !reference?.framework);
  const unknown = names.find((name) => !known.some((each) => each.name === name));
  if (unknown) throw new Error(`There is no case ${unknown} in bench/corpus.`);
  return names.length > 0 ? names : known.flatMap((each) => (each.untuned === untuned ? each.name : []));
}

/** Those whose right values come from a framework. They have a benchmark of their own. */
export const frameworkCases = (): Case[] => allCases().filter(({ reference }) => reference?.framework);

export const readCase = (name: string): Case => ({
  name,
  ...JSON.parse(readFileSync(join(CORPUS, name, "case.json"), "utf8")),
});

export const toolOf = async (release: string, name: string): Promise<string> =>
  (await withScope({}, (scope) => findTool(name, { iree: release, cwd: ROOT, scope, notify: console.error })))
    .path;

export const compileFlags = ({ compile }: Case, { target }: Bug): string[] => [
  ...compile,
  ...(target ? [`--iree-hal-target-backends=${target}`] : []),
];

export const onDevice = (flags: Flags, device: string): Flags => ({
  ...flags,
  run: flags.run?.map((flag) => flag.replace(/(?<=^--device=).*/, device)),
});

/** Generated and downloaded inputs are made once, in the user's cache. */
export async function inputOf({ name, release, generate, model, torchModel }: Case): Promise<string> {
  if (existsSync(join(CORPUS, name, "input.mlir"))) return join(CORPUS, name, "input.mlir");
  const folder = await cached(`bench-${name}`, async (partial) => {
    const output = join(partial, "input.mlir");
    if (generate)
      execFileSync(
        join(ROOT, "node_modules/.bin/tsx"),
        [join(ROOT, "scripts", generate[0]), ...generate.slice(1)],
        {
          stdio: ["ignore", openSync(output, "w"), 2],
        },
      );
    else if (torchModel) writeModel(await torchPython(), "export_model.py", torchModel, output);
    else writeModel(await onnxPython(release), "import_model.py", model, output);
  });
  return join(folder, "input.mlir");
}

export function writeModel(python: string, script: string, model: object | undefined, output: string): void {
  execFileSync(python, [join(ROOT, "bench", script), JSON.stringify(model), output], {
    stdio: ["ignore", 2, 2],
  });
}

export const pythonWith = (name: string, packages: readonly string[]): Promise<string> =>
  withScope({}, (scope) => cachedVenv(`bench-${name}`, () => packages, { scope, notify: console.error }));

export const onnxPython = (release: string): Promise<string> =>
  pythonWith(`importer-${release}`, [
    `${packageOf(release, "compiler")}==${release}`,
    "onnx==1.17.0",
    "huggingface_hub",
  ]);

export const torchPython = (): Promise<string> =>
  pythonWith("exporter", [
    `iree-base-compiler==${NEWEST}`,
    "iree-turbine==3.9.0",
    "torch==2.16.0",
    "transformers==5.27.1",
  ]);
