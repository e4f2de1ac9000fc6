import { readFile } from "node:fs/promises";
import { LineSplitter } from "../../system/lines.ts";
import { decodeText } from "../../system/text.ts";
import { isSameFailure, withKind, type Failure } from "../failure.ts";
import { compareStacks } from "../kinds/crash.ts";
import { CrashReader } from "./crash.ts";
import { DiagnosticReader } from "./diagnostics.ts";

/** Matches the prefixes that CI systems, pytest and Markdown quotes put before each line of a log. */
const PREFIX =
  /^(?:[^\t]*\t[^\t]*\t(?=\uFEFF?\d{4}-))?\uFEFF?(?:\[?(?:\d{4}-\d\d-\d\d[T ])?\d\d:\d\d:\d\d(?:[.,]\d+)?(?:Z|[+-]\d\d:?\d\d)?\]? ?)?(?:##\[\w+\]|E {3,}|> (?!>))?/;

/**
 * Reads the errors and the crash from a saved or pasted log. A log seldom says which signal ended the tool, so the
 * crash's key names no signal.
 */
export async function failuresInLog(path: string): Promise<Failure[]> {
  const [reader, crashReader] = [new DiagnosticReader(), new CrashReader()];
  const lines = new LineSplitter((line) => {
    for (const each of [reader, crashReader]) each.line(line.replace(PREFIX, "").trimStart());
  });
  // Text copied from a web page has no-break spaces, and a truncated log can be padded with zero bytes.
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

/**
 * Whether a failure is the one in the log. A crash is matched by its message, because the stack of another build has
 * other addresses. Stacks are compared only if the logged crash has no message.
 */
export function isAsLogged(logged: Failure, seen: Failure): boolean {
  if (logged.kind !== "crash" || seen.kind !== "crash") return isSameFailure(logged, seen);
  const [said, says] = [logged, seen].map(({ key }) => key.replace(/^(a signal|SIG\w+) ?/, ""));
  if (said) return said === says;
  return !!logged.frames?.length && compareStacks(logged.frames, seen.frames) === "same";
}
