/**
 * Distinguishes result folders that the user's own runs made from folders that came from someone else. A folder lists a
 * mark for each command that such a run stored in it. A mark is a hash of the command with the inode and birth time of
 * the folder's `state.json`. No archive or checkout can set those two, so nobody else can forge a mark, and the marks
 * in a copied folder are invalid.
 */
import { readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import { z } from "zod";
import { isFile, writeAtomically } from "../system/files.ts";
import { hashOf } from "../system/hash.ts";
import { STATE_FOLDER, stateFileIn } from "./folder.ts";

const marksFile = z.object({ format: z.literal(1), marks: z.array(z.string()) });

const pathIn = (folder: string): string => join(folder, STATE_FOLDER, "own.json");

/** Whether the result folder has `own.json`, which lists the commands that are the user's own. Older ones lack it. */
export const hasMarks = (folder: string): boolean => isFile(pathIn(folder));

export const isOwn = (folder: string, command: string): boolean =>
  isFile(stateFileIn(folder)) && marksIn(folder).includes(markOf(folder, command));

/** Marks a stored command as the user's own. Calls for the same folder must not overlap. */
export async function markAsOwn(folder: string, command: string): Promise<void> {
  if (isOwn(folder, command)) return;
  const marks = [...marksIn(folder), markOf(folder, command)];
  await writeAtomically(pathIn(folder), JSON.stringify({ format: 1, marks }));
}

/** Returns a string that distinguishes a file or folder from any copy, and cannot be known on another machine. */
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
