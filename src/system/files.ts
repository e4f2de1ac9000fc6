import { createHash, randomUUID } from "node:crypto";
import { accessSync, constants, createReadStream, statSync } from "node:fs";
import { readdir, rename, rm, writeFile } from "node:fs/promises";
import { basename, delimiter, dirname, join, resolve } from "node:path";
import { buffer } from "node:stream/consumers";

/** A new name beside `path`, for contents that are still being written. */
export const partialPathFor = (path: string): string =>
  join(dirname(path), `.${basename(path)}.${randomUUID()}.partial`);

/** Removes what a killed run had only half written. Nothing may be writing in the folder. */
export async function removePartials(folder: string): Promise<void> {
  for (const name of await readdir(folder))
    if (/^\..+\.partial$/.test(name)) await rm(join(folder, name), { recursive: true, force: true });
}

/** Whoever reads `path`, even after a crash, sees the old contents or the new, never a part. */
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

/** Changes when a file does, without reading it. Empty if there is no such file. */
export function fileStamp(path: string): string {
  const stats = statOf(path);
  return stats?.isFile() ? `${stats.size} ${stats.mtimeMs}` : "";
}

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

/** Finds a program as a shell would. */
export function which(name: string, cwd = "."): string | undefined {
  const folders = name.includes("/") ? [cwd] : (process.env.PATH ?? "").split(delimiter).filter(Boolean);
  return folders.map((folder) => resolve(folder, name)).find(isExecutable);
}
