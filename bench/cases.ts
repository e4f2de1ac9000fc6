import { execFileSync } from "node:child_process";
import { existsSync, openSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { cached, packageOf } from "../src/toolchains/iree/install.ts";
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
  model?: object;
}

/** The newest release that the corpus uses. */
export const NEWEST = "3.14.0";

const allCases = (): Case[] => readdirSync(CORPUS).sort().map(readCase);

export const caseNames = (): string[] =>
  allCases().flatMap(({ name, reference }) => (reference?.framework ? [] : name));

/** Those whose right values come from a framework. They have a benchmark of their own. */
export const frameworkCases = (): Case[] => allCases().filter(({ reference }) => reference?.framework);

export const readCase = (name: string): Case => ({
  name,
  ...JSON.parse(readFileSync(join(CORPUS, name, "case.json"), "utf8")),
});

export const toolOf = async (release: string, name: string): Promise<string> =>
  (await findTool(name, { iree: release, cwd: ROOT, notify: console.error })).path;

export const compileFlags = ({ compile }: Case, { target }: Bug): string[] => [
  ...compile,
  ...(target ? [`--iree-hal-target-backends=${target}`] : []),
];

export const onDevice = (flags: Flags, device: string): Flags => ({
  ...flags,
  run: flags.run?.map((flag) => flag.replace(/(?<=^--device=).*/, device)),
});

/** Generated and downloaded inputs are made once, in the user's cache. */
export async function inputOf({ name, release, generate, model }: Case): Promise<string> {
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
    else
      execFileSync(
        await importer(release),
        [join(ROOT, "bench/import_model.py"), JSON.stringify(model), output],
        { stdio: ["ignore", 2, 2] },
      );
  });
  return join(folder, "input.mlir");
}

async function importer(release: string): Promise<string> {
  const venv = await cached(`bench-importer-${release}`, async (partial) => {
    execFileSync("python3", ["-m", "venv", partial]);
    const packages = [`${packageOf(release, "compiler")}==${release}`, "onnx==1.17.0", "huggingface_hub"];
    execFileSync(join(partial, "bin/python"), ["-m", "pip", "install", "--quiet", ...packages], {
      stdio: ["ignore", 2, 2],
    });
  });
  return join(venv, "bin/python");
}
