import escapeRegExp from "escape-string-regexp";
import { basename, join } from "node:path";
import { readDocument, writeDocument } from "../mlir-edit/syntax/blobs.ts";
import { fromFile } from "../oracle/source.ts";
import { Scratch } from "../system/scratch.ts";
import type { InputFile } from "./file.ts";
/** A split test file holds several programs, which a tool handles one by one. */

export const DEFAULT_MARKER = "// -----";

export interface Chunk {
  readonly input: InputFile;
  /** Where it starts in the file. */
  readonly line: number;
}

/** Each chunk in a file of its own. Blank lines stand for what comes before it, so errors keep their line numbers. */
export async function chunksOf(whole: InputFile, marker: string, scratch: Scratch): Promise<Chunk[]> {
  const document = await readDocument(whole.path);
  const parts = document.text.split(new RegExp(`^${escapeRegExp(marker)}(?![-/]).*$`, "m"));
  const chunks: Chunk[] = [];
  let before = "";
  for (const part of parts.length > 1 ? parts : []) {
    if (/^\s*[^\s/]/m.test(part)) {
      const path = join(await scratch.folder(), basename(whole.path));
      await writeDocument(path, { ...document, text: before + part });
      chunks.push({ input: { ...whole, path, source: await fromFile(path) }, line: before.length + 1 });
    }
    before += part.replace(/[^\n]/g, "");
  }
  return chunks;
}
