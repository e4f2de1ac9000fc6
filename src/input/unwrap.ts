/** People save IR from terminals, chats and issues. What is around it is removed, so that it is not taken for the bug. */
import { createReadStream, statSync } from "node:fs";
import { writeFile } from "node:fs/promises";
import { basename, join } from "node:path";
import { Readable } from "node:stream";
import { TextDecoderStream } from "node:stream/web";
import { getBOMEncoding } from "@exodus/bytes/encoding-lite.js";
import { readDocument, writeDocument } from "../mlir-edit/syntax/blobs.ts";
import { UsageError } from "../system/errors.ts";
import { readHead } from "../system/files.ts";
import type { Scratch } from "../system/scratch.ts";

export interface UnwrapOptions {
  readonly name: string;
  readonly scratch: Scratch;
  readonly notify: (message: string) => void;
  /** The tool reads a file of several programs. */
  readonly splitsInput: boolean;
}

/** Nobody pastes more than this, so a larger file is searched only if it does not start as code. */
const PASTED_BYTES = 16 << 20;
const FENCED = /^[ \t]*(```+|~~~+)[^\n]*\n([^]*?)^[ \t]*\1/gm;
const PROGRAM_START =
  /^[ \t]*(?:[#!][\w$.]+ = |"?(?:builtin\.)?module\b"?[ ({]|"?(?:func|util|hal|flow|stream|vm|llvm)\.[a-z_.]+"?[ (])/m;
const LOOKS_LIKE_CODE =
  /^\s*(?:\/\/.*\n\s*)*(?:[#!][\w$.]+\s*=|%|"[\w.]+"\s*\(|module\b\s*[@{a]|[a-z_]\w*\.[\w.]+\s+[^\s-]|\{-#|\/\/|$)/;
const SEPARATOR = /^\/\/ -{5}(?:\/\/ IR Dump.*|\s*)$/m;

/** Returns `path` itself if there is nothing to remove, and else a clean copy. */
export async function unwrap(path: string, options: UnwrapOptions): Promise<string> {
  const { name, scratch, notify } = options;
  const copy = async (): Promise<string> => join(await scratch.folder(), basename(path));
  const head = await readHead(path, 4096);
  const encoding = getBOMEncoding(head);
  if (encoding) {
    notify(
      `${name} ${encoding === "utf-8" ? "starts with a byte-order mark" : "is in UTF-16"}, which MLIR does not read. Using a plain copy.`,
    );
    const plain = await copy();
    await writeFile(
      plain,
      Readable.toWeb(createReadStream(path)).pipeThrough(new TextDecoderStream(encoding)),
    );
    return unwrap(plain, options);
  }
  if (head.includes(0) || (statSync(path).size > PASTED_BYTES && startsAsCode(head.toString("latin1"))))
    return path;

  const document = await readDocument(path);
  const bare = withoutProse(document.text, name);
  if (bare !== document.text)
    notify(`${name} has a title or a Markdown fence around the IR. Using a copy without it.`);
  if (!options.splitsInput)
    validateOneProgram(bare.split(SEPARATOR).filter((part) => PROGRAM_START.test(part)).length, name);

  if (bare === document.text) return path;
  const clean = await copy();
  await writeDocument(clean, { ...document, text: bare });
  return clean;
}

const startsAsCode = (text: string): boolean =>
  LOOKS_LIKE_CODE.test(text.slice(0, 4096).replace(/^(\s*\/\/.*\r?\n)+/, ""));

/** The text before the program is replaced by its line breaks, so that line numbers in a log still match. */
function withoutProse(text: string, name: string): string {
  const keeping = (start: number, end: number): string =>
    text.slice(0, start).replace(/[^\n]/g, "") + text.slice(start, end);
  const blocks = [...text.matchAll(FENCED)].filter(([, , body = ""]) => PROGRAM_START.test(body));
  validateOneProgram(blocks.length, name);
  const [block] = blocks;
  const start = text.indexOf("\n", block?.index) + 1;
  if (block?.[2]) return keeping(start, start + block[2].length);
  return startsAsCode(text) ? text : keeping(Math.max(0, text.search(PROGRAM_START)), text.length);
}

function validateOneProgram(count: number, name: string): void {
  if (count > 1)
    throw new UsageError(
      `${name} holds ${count} programs, as a dump of several passes or a split test file does. Save the one that fails on its own.`,
    );
}
