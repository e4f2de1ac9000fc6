import { quoteWords } from "../../system/shell.ts";
import type { FailureSummary } from "../summary.ts";

/** Says what `backend.ll` is. `mark` formats names and commands. */
export function llvmIrLines({ llvmIr }: FailureSummary, mark = (text: string): string => text): string[] {
  if (!llvmIr) return [];
  const { command, version, isReduced } = llvmIr;
  const file = `The failure is in LLVM's back end. ${mark("backend.ll")} is the IR that it gets${isReduced ? `, reduced by ${mark("llvm-reduce")}` : ""}.`;
  return [
    command
      ? `${file} LLVM ${version} fails the same way on it: ${mark(quoteWords(command))}`
      : `${file} No ${mark("llc")} on PATH fails the same way on it. One that is older than the compiler's LLVM may not even read it.`,
  ];
}

/** Matches a comment or a string, with the text of an array that is a C string as its group. Other arrays are data. */
const TEXT = /^;.*|\bc"((?:[^"\\]|\\[^01])*)\\00"|c?"[^"]*"/gm;

/** An escaped byte is set aside as one private character, so that its backslash is not taken for part of a path. */
const PRIVATE = 0xe000;

const unescaped = (text: string): string =>
  text.replace(/\\(\\|[\dA-F]{2})/g, (_, hex: string) =>
    String.fromCharCode(PRIVATE + parseInt(hex === "\\" ? "5C" : hex, 16)),
  );

const escaped = (text: string): string =>
  text.replace(/[\ue000-\ue0ff]/g, (byte) => `\\${byte.charCodeAt(0).toString(16).slice(2).toUpperCase()}`);

/** Redacts the text in LLVM IR. An array's type gives its length, so a C string that gets shorter is padded. */
export const redactedIr = (ir: string, redact: (text: string) => string): string =>
  ir.replace(TEXT, (whole, text: string | undefined) => {
    if (text === undefined) return whole.startsWith("c") ? whole : escaped(redact(unescaped(whole)));
    const long = unescaped(text);
    const short = redact(long);
    return `c"${escaped(short)}${"\\00".repeat(1 + long.length - short.length)}"`;
  });
