/**
 * Tells the result folders that were made here from those that were received. A folder lists a mark for each stored
 * command that a run here wrote. A mark is a hash of the command with the inode and birth time of the folder's
 * `state.json`. No archive or checkout can set those two, so nobody else can make a mark, and a copy has none.
 */
import { readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import { z } from "zod";
import { isFile, writeAtomically } from "../system/files.ts";
import { hashOf } from "../system/hash.ts";
import { STATE_FOLDER, stateFileIn } from "./folder.ts";

const marksFile = z.object({ format: z.literal(1), marks: z.array(z.string()) });

const pathIn = (folder: string): string => join(folder, STATE_FOLDER, "own.json");

/** False for a folder from a release that made no marks. */
export const hasMarks = (folder: string): boolean => isFile(pathIn(folder));

export const isOwn = (folder: string, command: string): boolean =>
  isFile(stateFileIn(folder)) && marksIn(folder).includes(markOf(folder, command));

/** Calls for one folder must not overlap. */
export async function markAsOwn(folder: string, command: string): Promise<void> {
  if (isOwn(folder, command)) return;
  const marks = [...marksIn(folder), markOf(folder, command)];
  await writeAtomically(pathIn(folder), JSON.stringify({ format: 1, marks }));
}

/** What tells a file or folder from any copy of it, and cannot be known on another machine. */
export function identityOf(path: string): string {
  const { ino, birthtimeNs, ctimeNs } = statSync(path, { bigint: true });
  return `${ino} ${birthtimeNs || ctimeNs}`;
}

const markOf = (folder: string, command: string): string => hashOf(identityOf(stateFileIn(folder)), command);

function marksIn(folder: string): string[] {
  try {
    return marksFile.parse(JSON.parse(readFileSync(pathIn(folder), "utf8"))).marks;
  } catch {
    return [];
  }
}
