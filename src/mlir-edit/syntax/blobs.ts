/**
 * This file keeps weights on disk instead of in memory. Reading a file replaces each large literal with the placeholder
 * `⟦start:end⟧`, and writing copies those bytes back. Files are read as Latin-1, which lacks these brackets, so no file
 * can contain them.
 */
import { open, type FileHandle } from "node:fs/promises";
import { LimitError, MAX_TEXT_BYTES } from "./limits.ts";

/** Text whose placeholders refer to `blobFile`. */
export interface Document {
  readonly text: string;
  readonly blobFile?: string;
}

const MIN_BLOB = 1024;
const CHUNK = 1 << 20;
const OVERLAP = MIN_BLOB + 16;
const PLACEHOLDER = /⟦(\d+):(\d+)⟧/g;
/** Each lookbehind is placed after a literal character, so that the regex engine can scan for that character. */
const BLOB_START = `0x(?<="0x)[0-9A-Fa-f]{${MIN_BLOB}}|\\[(?<=dense<\\[)[^>"]{${MIN_BLOB}}`;

export async function readDocument(path: string): Promise<Document> {
  const file = await open(path);
  try {
    return { text: await readWithoutBlobs(file), blobFile: path };
  } finally {
    await file.close();
  }
}

async function readWithoutBlobs(file: FileHandle): Promise<string> {
  const { size } = await file.stat();
  const buffer = Buffer.allocUnsafe(CHUNK);
  const parts: string[] = [];
  let kept = 0;
  let done = 0;
  while (done < size) {
    // Read from a few bytes before the first unprocessed offset, so that a large literal which begins exactly there is
    // still recognized by the quote or `dense<` in front of it.
    const base = Math.max(0, done - 8);
    const { bytesRead } = await file.read(buffer, 0, CHUNK, base);
    const window = buffer.toString("latin1", 0, bytesRead);
    const end = bytesRead < CHUNK ? base + bytesRead : base + CHUNK - OVERLAP;
    const blobStart = new RegExp(BLOB_START, "g");
    while (done < end) {
      blobStart.lastIndex = done - base;
      const match = blobStart.exec(window);
      const start = match ? base + match.index : end;
      // Copy the string, because a slice would keep the whole window in memory.
      parts.push(Buffer.from(window.slice(done - base, start - base), "latin1").toString("latin1"));
      kept += start - done;
      done = start;
      if (!match) break;
      const closer = match[0].startsWith("[") ? ">" : '"';
      const near = window.indexOf(closer, match.index);
      done = near >= 0 ? base + near : await find(file, buffer, closer, base + bytesRead);
      parts.push(`⟦${start}:${done}⟧`);
    }
    if (kept > MAX_TEXT_BYTES)
      throw new LimitError(`more than ${MAX_TEXT_BYTES >> 20} MiB besides its weights`);
    if (bytesRead < CHUNK) break;
  }
  return parts.join("");
}

/** Returns the offset of the next occurrence of `character`, or the size of the file if there is none. */
async function find(file: FileHandle, buffer: Buffer, character: string, from: number): Promise<number> {
  for (let at = from; ; at += CHUNK) {
    const { bytesRead } = await file.read(buffer, 0, CHUNK, at);
    const found = buffer.subarray(0, bytesRead).indexOf(character);
    if (found >= 0) return at + found;
    if (bytesRead < CHUNK) return at + bytesRead;
  }
}

export async function writeDocument(path: string, { text, blobFile }: Document): Promise<void> {
  const out = await open(path, "w");
  let blobs: FileHandle | undefined;
  try {
    const buffer = Buffer.allocUnsafe(hasBlob(text) ? CHUNK : 0);
    let done = 0;
    for (const match of text.matchAll(PLACEHOLDER)) {
      if (blobFile === undefined) throw new Error("a placeholder has no file to come from");
      blobs ??= await open(blobFile);
      await out.writeFile(text.slice(done, match.index), "latin1");
      for (let at = Number(match[1]), end = Number(match[2]); at < end;) {
        const { bytesRead } = await blobs.read(buffer, 0, Math.min(CHUNK, end - at), at);
        if (bytesRead === 0) throw new Error(`${blobFile} has become shorter since it was read`);
        await out.writeFile(buffer.subarray(0, bytesRead));
        at += bytesRead;
      }
      done = match.index + match[0].length;
    }
    await out.writeFile(text.slice(done), "latin1");
  } finally {
    await blobs?.close();
    await out.close();
  }
}

/** Returns the text for a person to read, with `...` in place of each blob. */
export const withoutBlobs = (text: string): string => text.replace(PLACEHOLDER, "...");

export const hasBlob = (text: string): boolean => text.includes("⟦");

/** Replaces each placeholder by the length of its literal, which stays the same when the file is edited elsewhere. */
export const withBlobLengths = (text: string): string =>
  text.replace(PLACEHOLDER, (_, start, end) => `⟦${Number(end) - Number(start)}⟧`);

/** Returns the size that `text` has when it is written, with each placeholder replaced by its literal. */
export function byteLength(text: string): number {
  let length = text.length;
  for (const match of text.matchAll(PLACEHOLDER)) {
    length += Number(match[2]) - Number(match[1]) - match[0].length;
  }
  return length;
}
