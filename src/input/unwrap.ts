/**
 * People save IR from terminals, chats and issues. The text around the IR is removed, so that a parse error in that
 * text is not mistaken for the bug.
 */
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
import { PROGRAM_FILE } from "../toolchains/command.ts";
import { startsAsCode, validateNotSplit, withoutProse } from "./prose.ts";

export interface UnwrapOptions {
  readonly name: string;
  readonly scratch: Scratch;
  readonly notify: (message: string) => void;
  /** Whether the tool accepts a file that holds several programs. */
  readonly splitsInput: boolean;
}

/**
 * Nobody pastes more than this many bytes, so a larger file is searched for surrounding text only if it does not start
 * as code.
 */
const PASTED_BYTES = 16 << 20;
const SCRIPT_FILE = /\.(py|ipynb|sh)$/i;
/** Matches text that is typical of MLIR: a value's definition, a generic op, a module, or an op with a symbol. */
const SIGN_OF_MLIR = /^\s*(%\S+.*=|"[\w$]+\.[\w$.]+"\s*\(|module\b.*\{|\w+\.\w+ .*@)/m;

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
    notify(`${name} has a title, a log or a Markdown fence around the IR. Using a copy without it.`);
  if (!options.splitsInput) validateNotSplit(bare, name);
  const isOtherText =
    !options.splitsInput && !PROGRAM_FILE.test(path) && bare.trim() && !SIGN_OF_MLIR.test(bare);
  if (isOtherText || SCRIPT_FILE.test(path))
    throw new UsageError(`${name} is not MLIR. Save the program that the compiler gets, and give that.`);

  if (bare === document.text) return path;
  const clean = await copy();
  await writeDocument(clean, { ...document, text: bare });
  return clean;
}
