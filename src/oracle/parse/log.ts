import { readFile } from "node:fs/promises";
import { LineSplitter } from "../../system/lines.ts";
import { decodeText } from "../../system/text.ts";
import { withKind, type Failure } from "../failure.ts";
import { DiagnosticReader } from "./diagnostics.ts";

/** What CI systems, pytest and Markdown put before each line. */
const PREFIX =
  /^(?:[^\t]*\t[^\t]*\t(?=\uFEFF?\d{4}-))?\uFEFF?(?:\[?(?:\d{4}-\d\d-\d\d[T ])?\d\d:\d\d:\d\d(?:[.,]\d+)?(?:Z|[+-]\d\d:?\d\d)?\]? ?)?(?:##\[\w+\]|E {3,}|> (?!>))?/;

/** The errors in a saved or pasted log. Crashes and hangs point at no op, so they are not listed. */
export async function failuresInLog(path: string): Promise<Failure[]> {
  const reader = new DiagnosticReader();
  const lines = new LineSplitter((line) => reader.line(line.replace(PREFIX, "").trimStart()));
  // A copy from a web page has no-break spaces, and a log that was cut off can be padded with zeros.
  lines.write(
    Buffer.from(
      decodeText(await readFile(path))
        .replaceAll("\u00A0", " ")
        .replaceAll("\0", ""),
    ),
  );
  lines.end();
  const { diagnostics, linkErrors } = reader.finish();
  return [...withKind("linker", linkErrors), ...withKind("diagnostic", diagnostics)];
}
