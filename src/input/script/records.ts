/** Reads what `python/capture` has recorded, and makes each record a compile that can be repeated. */
import { existsSync, readdirSync, readFileSync, statSync } from "node:fs";
import { cp, mkdir } from "node:fs/promises";
import { basename, dirname, join, relative, resolve } from "node:path";
import { glob } from "tinyglobby";
import { hashFile, isDirectory, isFile, readHead, replaceFile } from "../../system/files.ts";
import { parseFlags, wordsOf } from "../../system/flags.ts";
import { hashOf } from "../../system/hash.ts";
import type { Variables } from "../../system/process.ts";
import { commandOf, variableWords } from "../../toolchains/command.ts";
import { mapPaths, namesExisting, pathsIn } from "../../toolchains/paths.ts";
import { isBytecode } from "../file.ts";
import { labelOf, type Compile } from "./compile.ts";

export interface CompileRecord {
  readonly folder: string;
  /** A compile that is still `running` after the script has ended was killed, or crashed the interpreter. */
  readonly state: "running" | "passed" | "failed";
  readonly name: string;
  readonly command: readonly string[];
  readonly cwd: string;
  /** The whole environment of the compile. */
  readonly env: Variables;
  /** The process that runs the compile. */
  readonly pid: number;
  /** The ids of the example inputs that the compile's program is known to have been exported with. */
  readonly examples: readonly string[];
}

/** Reads the records in a folder, oldest first. A record whose own folder is in `skipped` is not read. */
export function recordsIn(records: string, skipped: ReadonlySet<string> = new Set()): CompileRecord[] {
  const folders = readdirSync(records)
    .sort()
    .map((name) => join(records, name));
  return folders
    .filter((folder) => !skipped.has(folder) && isFile(join(folder, "state")))
    .map((folder) => ({
      ...(JSON.parse(readFileSync(join(folder, "compile.json"), "utf8")) as CompileRecord),
      state: readFileSync(join(folder, "state"), "utf8") as CompileRecord["state"],
      folder,
    }));
}

/** Whether a compile makes a module that can be run. */
export const makesModule = ({ command: [program = "", ...words] }: CompileRecord): boolean =>
  basename(program) === "iree-compile" &&
  !words.some((word) =>
    /^--?(compile-to|compile-mode|output-format)\b(?!=(end|std|vm-bytecode)$)/.test(word),
  );

/**
 * Turns a record into a compile that can be repeated, or returns undefined if the compile had no input. Any file that
 * it needs and that has since changed or been deleted is copied into `store`. The copy is named by a hash of its
 * contents, so that the same script gives the same command each time.
 */
export async function compileOf(record: CompileRecord, store: string): Promise<Compile | undefined> {
  const cwd = isDirectory(record.cwd) ? record.cwd : await keep(savedPlaceOf(record, "."), store);
  const words: string[] = [];
  for (const word of record.command) words.push(await withLastingPaths(word, record, store));

  const module = join(record.folder, "module");
  const isPiped = isFile(module);
  const { program, flags, input: named = "" } = commandOf({ words, isPiped }, cwd);
  const name = isPiped && isBytecode(await readHead(module, 4)) ? "module.mlirbc" : "module.mlir";
  const input = isPiped ? await keep(module, store, name) : resolve(cwd, named);
  if (!isFile(input) || statSync(input).size === 0) return undefined;
  const command = [...variableWords(changesIn(record.env)), program, "{}", ...wordsOf(flags)];
  const provenance = { label: labelOf(record.name) };
  return { name: record.name, input, command, cwd, hasFailed: record.state !== "passed", provenance };
}

const savedPlaceOf = ({ folder, cwd }: CompileRecord, path: string): string =>
  join(folder, "files", resolve(cwd, path));

/** Rewrites a word of the command so that each path in it leads to the contents it had during the compile. */
async function withLastingPaths(word: string, record: CompileRecord, store: string): Promise<string> {
  const [given] = parseFlags([word === "/dev/stdin" ? "-" : word]);
  if (!given) return word;
  const places = new Map<string, string>();
  for (const path of pathsIn(
    given,
    (text) => namesExisting(savedPlaceOf(record, text), given, "/") && text !== "",
  )) {
    const [saved, original] = [savedPlaceOf(record, path), resolve(record.cwd, path)];
    const isIntact = isDirectory(saved) ? isDirectory(original) : isUnchanged(original, saved);
    if (!isIntact) places.set(path, await keep(saved, store));
    else if (!isDirectory(record.cwd)) places.set(path, original);
  }
  return mapPaths(
    given,
    (path) => places.has(path),
    (path) => places.get(path) ?? path,
  ).words.join();
}

function isUnchanged(original: string, copy: string): boolean {
  const [now, then] = [statSync(original, { throwIfNoEntry: false }), statSync(copy)];
  return now?.size === then.size && now.mtimeMs === then.mtimeMs;
}

/** Copies a file or folder into the store. A folder that was not saved becomes an empty one. */
export async function keep(
  path: string,
  store: string,
  name = isFile(path) ? basename(path) : "folder",
): Promise<string> {
  if (!isFile(path)) await mkdir(path, { recursive: true });
  const files = isFile(path) ? [path] : (await glob("**", { cwd: path, absolute: true, dot: true })).sort();
  const parts: string[] = [];
  for (const file of files) parts.push(relative(path, file), await hashFile(file));
  const place = join(store, hashOf(...parts).slice(0, 16), name);
  if (!existsSync(place)) {
    await mkdir(dirname(place), { recursive: true });
    await replaceFile(place, (partial) => cp(path, partial, { recursive: true, verbatimSymlinks: true }));
  }
  return place;
}

/** Shells, Python and its version managers set these variables for their own use. A compiler ignores them. */
const BOOKKEEPING =
  /^(_|PWD|OLDPWD|SHLVL|TMPDIR|LC_CTYPE|PYTEST_\w+|_?PYENV_\w+|MAKEFLAGS|MAKELEVEL|MFLAGS)$/;

/** Returns how a compile's environment differs from this process's, which a repeat of the compile inherits. */
function changesIn(env: Variables): Variables {
  const names = Object.keys({ ...process.env, ...env }).filter(
    (name) => /^[A-Za-z_]\w*$/.test(name) && !BOOKKEEPING.test(name) && env[name] !== process.env[name],
  );
  return Object.fromEntries(names.sort().map((name) => [name, env[name]]));
}
