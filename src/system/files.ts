import { createHash, randomUUID } from "node:crypto";
import {
  accessSync,
  closeSync,
  constants,
  createReadStream,
  openSync,
  readSync,
  realpathSync,
  statSync,
} from "node:fs";
import { readdir, readFile, rename, rm, writeFile } from "node:fs/promises";
import { basename, delimiter, dirname, join, resolve } from "node:path";
import { buffer } from "node:stream/consumers";

/** Returns a unique temporary name in the folder of `path`, for contents that are still being written. */
export const partialPathFor = (path: string): string =>
  join(dirname(path), `.${basename(path)}.${randomUUID()}.partial`);

/** Removes the half-written files that a killed run left behind. No process may be writing to the folder. */
export async function removePartials(folder: string): Promise<void> {
  for (const name of await readdir(folder))
    if (/^\..+\.partial$/.test(name)) await rm(join(folder, name), { recursive: true, force: true });
}

/** Replaces a file atomically. Even after a crash, a reader sees either the old or the new contents in full. */
export async function replaceFile(path: string, write: (partial: string) => Promise<void>): Promise<void> {
  const partial = partialPathFor(path);
  try {
    await write(partial);
    await rename(partial, path);
  } catch (error) {
    await rm(partial, { force: true }).catch(() => undefined);
    throw error;
  }
}

export const writeAtomically = (path: string, data: string | Uint8Array, mode?: number): Promise<void> =>
  replaceFile(path, (partial) => writeFile(partial, data, { mode }));

/** Changes the text of a file, if there is such a file. */
export async function amendFile(path: string, change: (text: string) => string): Promise<void> {
  if (isFile(path)) await writeAtomically(path, change(await readFile(path, "utf8")));
}

export const readHead = (path: string, bytes: number): Promise<Buffer> =>
  buffer(createReadStream(path, { end: bytes - 1 }));

export async function hashFile(path: string): Promise<string> {
  const hash = createHash("sha256");
  for await (const chunk of createReadStream(path, { highWaterMark: 1 << 20 })) hash.update(chunk as Buffer);
  return hash.digest("hex");
}

function statOf(path: string): ReturnType<typeof statSync> {
  try {
    return statSync(path);
  } catch {
    return undefined;
  }
}

export const isFile = (path: string): boolean => statOf(path)?.isFile() ?? false;

export const isDirectory = (path: string): boolean => statOf(path)?.isDirectory() ?? false;

/** Returns a string that changes when the file does, without reading the file. It is empty if the file is missing. */
export function fileStamp(path: string): string {
  const stats = statOf(path);
  return stats?.isFile() ? `${stats.size} ${stats.mtimeMs}` : "";
}

/** Maps the path of each file to its `fileStamp`. */
export type Stamps = Readonly<Record<string, string>>;

export const stampsOfFiles = (paths: readonly string[]): Stamps =>
  Object.fromEntries(paths.map((path) => [path, fileStamp(path)]));

export const areUnchanged = (stamps: Stamps): boolean =>
  Object.entries(stamps).every(([path, stamp]) => fileStamp(path) === stamp);

function allows(path: string, mode: number): boolean {
  try {
    accessSync(path, mode);
    return true;
  } catch {
    return false;
  }
}

export const isReadable = (path: string): boolean => allows(path, constants.R_OK);

export const isExecutable = (path: string): boolean => allows(path, constants.X_OK) && isFile(path);

/** The first bytes of ELF and Mach-O files. */
const NATIVE_MAGIC = ["7f454c46", "cffaedfe", "cafebabe"];

export function isNativeProgram(path: string): boolean {
  if (!isExecutable(path) || !isReadable(path)) return false;
  const [file, head] = [openSync(path, "r"), Buffer.alloc(4)];
  readSync(file, head);
  closeSync(file);
  return NATIVE_MAGIC.includes(head.toString("hex"));
}

/** Returns the path with symbolic links resolved, or undefined if it does not exist. */
export function realPathOf(path: string): string | undefined {
  try {
    return realpathSync.native(path);
  } catch {
    return undefined;
  }
}

/** Returns true if the absolute `path` is `folder` itself, or is anywhere below it. */
export const isInside = (path: string, folder: string): boolean => `${path}/`.startsWith(join(folder, "/"));

/** Finds a program as a shell would. */
export function which(name: string, cwd = "."): string | undefined {
  const folders = name.includes("/") ? [cwd] : (process.env.PATH ?? "").split(delimiter).filter(Boolean);
  return folders.map((folder) => resolve(folder, name)).find(isExecutable);
}
