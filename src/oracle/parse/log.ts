import { readFile } from "node:fs/promises";
import { LineSplitter } from "../../system/lines.ts";
import { decodeText } from "../../system/text.ts";
import { isSameFailure, withKind, type Failure } from "../failure.ts";
import { compareStacks } from "../kinds/crash.ts";
import { CrashReader } from "./crash.ts";
import { DiagnosticReader } from "./diagnostics.ts";

/** What CI systems, pytest and Markdown put before each line. */
const PREFIX =
  /^(?:[^\t]*\t[^\t]*\t(?=\uFEFF?\d{4}-))?\uFEFF?(?:\[?(?:\d{4}-\d\d-\d\d[T ])?\d\d:\d\d:\d\d(?:[.,]\d+)?(?:Z|[+-]\d\d:?\d\d)?\]? ?)?(?:##\[\w+\]|E {3,}|> (?!>))?/;

/** The errors and the crash in a saved or pasted log. A log seldom says which signal it was, so the crash's key has none. */
export async function failuresInLog(path: string): Promise<Failure[]> {
  const [reader, crashReader] = [new DiagnosticReader(), new CrashReader()];
  const lines = new LineSplitter((line) => {
    for (const each of [reader, crashReader]) each.line(line.replace(PREFIX, "").trimStart());
  });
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
  const crash = crashReader.finish("compile", undefined);
  return [
    ...withKind("crash", crash ? [crash] : []),
    ...withKind("linker", linkErrors),
    ...withKind("diagnostic", diagnostics),
  ];
}

/** A logged crash is known by its stack, or by what it says: the stack of another build has other addresses. */
export function isAsLogged(logged: Failure, seen: Failure): boolean {
  if (logged.kind !== "crash" || seen.kind !== "crash") return isSameFailure(logged, seen);
  const [said, says] = [logged, seen].map(({ key }) => key.replace(/^(a signal|SIG\w+) ?/, ""));
  if (said) return said === says;
  return !!logged.frames?.length && compareStacks(logged.frames, seen.frames) === "same";
}
