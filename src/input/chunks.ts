import escapeRegExp from "escape-string-regexp";
import { basename, join } from "node:path";
import { readDocument, writeDocument } from "../mlir-edit/syntax/blobs.ts";
import { fromDocument, fromFile, type Source } from "../oracle/source.ts";
import { Scratch } from "../system/scratch.ts";
import type { InputFile } from "./file.ts";
/** The line that separates the programs of a split test file, which a tool handles one by one. */

export const DEFAULT_MARKER = "// -----";

export interface Chunk {
  readonly source: Source;
  /** The line of the file at which the chunk starts. */
  readonly line: number;
  /**
   * Writes the chunk to a file, after blank lines for all that comes before it, so that errors keep their line numbers.
   */
  save(): Promise<InputFile>;
}

/** Splits a file into its programs at each marker line. The list is empty if the file has no marker. */
export async function chunksOf(whole: InputFile, marker: string, scratch: Scratch): Promise<Chunk[]> {
  const document = await readDocument(whole.path);
  const parts = document.text.split(new RegExp(`^${escapeRegExp(marker)}(?![-/]).*$`, "m"));
  const chunkAt = (line: number, text: string): Chunk => ({
    source: fromDocument({ ...document, text }),
    line,
    async save() {
      const path = join(await scratch.folder(), basename(whole.path));
      await writeDocument(path, { ...document, text: "\n".repeat(line - 1) + text });
      return { ...whole, path, source: await fromFile(path) };
    },
  });
  const chunks: Chunk[] = [];
  let line = 1;
  for (const part of parts.length > 1 ? parts : []) {
    if (/^\s*[^\s/]/m.test(part)) chunks.push(chunkAt(line, part));
    line += part.split("\n").length - 1;
  }
  return chunks;
}
