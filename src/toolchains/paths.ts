/** Finds and rewrites the paths of the files and folders that flags name. */
import { basename, dirname, isAbsolute, resolve } from "node:path";
import { isDirectory, isFile } from "../system/files.ts";
import type { Flag } from "../system/flags.ts";
import type { Mirror } from "../system/mirror.ts";
import { mapStages, type Pipeline } from "./pipeline.ts";

/** A path may follow a scope, as in `model=weights.irpa`, and come before a symbol, as in `spec.mlir@entry`. */
const ONE_PATH = /^(\w+=)?(.*?)(@\w+)?$/s;
const PATH_IN_LIST = /[^\s,:={}()]*[/.][^\s,:={}()]*/g;

/**
 * Applies `change` to each path in a flag's value. Most values are a single path, but search paths and the options of
 * passes can hold several.
 */
export function mapPaths(
  each: Flag,
  isPath: (text: string) => boolean,
  change: (path: string) => string,
): Flag {
  if (!each.value) return each;
  const [, prefix = "", path = "", suffix = ""] = ONE_PATH.exec(each.value) ?? [];
  const value = isPath(path)
    ? prefix + change(path) + suffix
    : each.value.replace(PATH_IN_LIST, (part) => (isPath(part) ? change(part) : part));
  if (value === each.value) return each;
  // The flag keeps its spelling, because a tool may take only one dash, or its value only as a word of its own.
  const last = (each.words.at(-1) ?? "").slice(0, -each.value.length) + value;
  return { ...each, value, words: each.words.with(-1, last) };
}

export function pathsIn(each: Flag, isPath: (text: string) => boolean): string[] {
  const paths: string[] = [];
  mapPaths(each, isPath, (path) => (paths.push(path), path));
  return paths;
}

/**
 * Whether text in a flag's value names an existing file or folder. A plain word such as `torch` or `vmvx` can be a
 * folder's name by chance, so a folder counts only if the text has a slash or the flag's name suggests a folder.
 */
export function namesExisting(text: string, { name }: Flag, cwd: string): boolean {
  const looksLikeFolder = /[^/]/.test(text) && (text.includes("/") || /(dir|path|folder|-to)s?$/.test(name));
  return isFile(resolve(cwd, text)) || (looksLikeFolder && isDirectory(resolve(cwd, text)));
}

export const withAbsolutePaths = (each: Flag, cwd: string): Flag =>
  mapPaths(
    each,
    (path) => namesExisting(path, each, cwd),
    (path) => resolve(cwd, path),
  );

/**
 * Restores the paths in stored flags. A stored flag names a file only by its base name, so it is replaced by the user's
 * matching flag, which says where the file is.
 */
export function withLocalPaths(stored: readonly Flag[], own: readonly Flag[]): Flag[] {
  const portable = (each: Flag): string | undefined =>
    mapPaths(each, (path) => path.includes("/"), basename).value;
  return stored.map(
    (each) => own.find((other) => other.name === each.name && portable(other) === each.value) ?? each,
  );
}

/** Whether the text is a path into an existing folder, where a tool could write a new file. */
export const canBeMade = (text: string, cwd: string): boolean =>
  /^[^,:]+\/[^,:]+$/.test(text) && !/^\/(dev|proc)\//.test(text) && isDirectory(dirname(resolve(cwd, text)));

/**
 * Makes every path in a flag lead to a temporary copy of the user's file. Any flag may name a file that the tool
 * writes, and the original must not change.
 */
export function inMirror(each: Flag, mirror: Mirror, cwd: string): Flag {
  return mapPaths(
    each,
    (path) => namesExisting(path, each, cwd) || canBeMade(path, cwd),
    (path) => {
      const place = mirror.pathOf(resolve(cwd, path));
      return isAbsolute(path) ? place : path;
    },
  );
}

/** Redirects the files that stages are known to write, including in the flags of later stages that read them. */
export function withOutputsAt(
  pipeline: Pipeline,
  cwd: string,
  placeFor: (name: string, path: string) => string,
): Pipeline {
  const written = pipeline.flatMap(({ toolchain, flags }) =>
    flags.flatMap((each) =>
      toolchain.writesFiles?.(each) ? resolve(cwd, ONE_PATH.exec(each.value ?? "")?.[2] ?? "") : [],
    ),
  );
  const move = (path: string): string => {
    const position = written.indexOf(resolve(cwd, path));
    const isNameTaken = written.slice(0, position).some((other) => basename(other) === basename(path));
    return placeFor(`${isNameTaken ? `${position}-` : ""}${basename(resolve(cwd, path))}`, path);
  };
  const isWritten = (path: string): boolean => path !== "" && written.includes(resolve(cwd, path));
  return mapStages(pipeline, (stage) => ({
    ...stage,
    flags: stage.flags.map((each) => mapPaths(each, isWritten, move)),
  }));
}
