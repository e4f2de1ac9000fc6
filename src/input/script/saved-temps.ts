import { readFileSync } from "node:fs";
import { basename, dirname, join, relative, resolve } from "node:path";
import { glob } from "tinyglobby";
import { isDirectory, isFile, realPathOf, which } from "../../system/files.ts";
import { decodeText } from "../../system/text.ts";
import { commandsIn, parseCommandLine } from "../../toolchains/command-line.ts";
import { toolAt, type ToolLookup } from "../../toolchains/tools.ts";
import { requireTrust, type Consent } from "../trust.ts";
import type { Compile } from "./compile.ts";

/** Returns the compiles in a folder that `IREE_SAVE_TEMPS` wrote. The list is empty for any other path. */
export async function savedCompiles(
  folder: string,
  consent: Consent,
  lookup: ToolLookup,
): Promise<Compile[]> {
  if (!isDirectory(folder)) return [];
  const paths = await glob("**/core-command-line*.txt", { cwd: folder, absolute: true, deep: 3 });
  const compiles: Compile[] = [];
  for (const path of paths.sort()) {
    const compile = { ...(await readCompile(path, lookup)), name: relative(folder, path) };
    const commands = parseCommandLine(compile.command, lookup.cwd).flatMap(commandsIn);
    await requireTrust(
      { source: `The command in ${compile.name}`, program: compile.input, commands },
      consent,
      lookup,
    );
    compiles.push({ ...compile, provenance: { label: `the compile in ${compile.name}` } });
  }
  return compiles;
}

async function readCompile(path: string, { cwd, iree }: ToolLookup): Promise<Omit<Compile, "name">> {
  // IREE joined the words without quoting them, so the line is split only before flags and after the tool.
  const [tool = "", named = "", ...flags] = decodeText(readFileSync(path))
    .trim()
    .split(/ (?=-)|(?<=iree-compile) /);
  const saved = join(dirname(path), basename(path).replace(/command-line(.*)\.txt/, "input$1.mlir"));
  // IREE's Python wrapper adds two flags itself, and both are dropped. The crash reproducer flag changes how a crash
  // ends, and the linker flag only names the default linker.
  const isAdded = (word: string): boolean =>
    word.includes("-crash-reproducer=") || /-linker-path=.*\/_mlir_libs\/iree-lld$/.test(word);
  const keepsPath = iree === undefined && isFile(tool) && !(await isOnPath(tool));
  return {
    input: named === "-" ? saved : resolve(cwd, named),
    command: [keepsPath ? tool : basename(tool), "{}", ...flags.filter((word) => !isAdded(word))],
    cwd,
  };
}

async function isOnPath(tool: string): Promise<boolean> {
  const own = which(basename(tool));
  return own !== undefined && realPathOf((await toolAt(own)).path) === realPathOf(tool);
}
