import { createReadStream } from "node:fs";
import { readHead } from "../../system/files.ts";
import { LineSplitter } from "../../system/lines.ts";
import { encodingOf } from "../../system/text.ts";
import type { Failure } from "../failure.ts";
import { DiagnosticReader } from "./diagnostics.ts";

/** What CI systems, pytest and Markdown put before each line. */
const PREFIX =
  /^(?:[^\t]*\t[^\t]*\t(?=\uFEFF?\d{4}-))?\uFEFF?(?:\[?(?:\d{4}-\d\d-\d\d[T ])?\d\d:\d\d:\d\d(?:[.,]\d+)?(?:Z|[+-]\d\d:?\d\d)?\]? ?)?(?:##\[\w+\]|E {3,}|> (?!>))?/;

/** Terminals end lines with a bare return, and a copy from a web page has no-break spaces. */
const plain = (text: string): string =>
  text
    .replace(/\r(?=[^\r\n])/g, "\n")
    .replaceAll("\u00A0", " ")
    .replaceAll("\0", "");

/** The errors in a saved or pasted log. A crash or a hang leaves nothing there to start from, so neither is listed. */
export async function failuresInLog(path: string): Promise<Failure[]> {
  const reader = new DiagnosticReader();
  const lines = new LineSplitter((line) => reader.line(line.replace(PREFIX, "").trimStart()));
  const decoder = new TextDecoder(encodingOf(await readHead(path, 4)));
  for await (const chunk of createReadStream(path))
    lines.write(Buffer.from(plain(decoder.decode(chunk as Buffer, { stream: true }))));
  lines.end();
  return reader.finish();
}
