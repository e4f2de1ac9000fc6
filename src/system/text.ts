import { legacyHookDecode } from "@exodus/bytes/encoding-lite.js";

/** Decodes text as UTF-8, or in the encoding that its byte-order mark names, and converts line endings to `\n`. */
export const decodeText = (bytes: Uint8Array): string => legacyHookDecode(bytes).replace(/\r\n?/g, "\n");

export const plural = (count: number, noun: string): string =>
  `${count.toLocaleString("en-US")} ${noun}${count === 1 ? "" : "s"}`;

export const clip = (text: string, length: number): string =>
  text.length > length ? `${text.slice(0, length - 3)}...` : text;

/** Prints a number to two significant digits. The largest number stands for infinity, which JSON cannot store. */
export function rough(value: number): string {
  if (value >= Number.MAX_VALUE) return "inf";
  return value === 0 || (value >= 0.001 && value < 1e5)
    ? `${Number(value.toPrecision(2))}`
    : value.toExponential(1);
}

/** Prints a duration to two significant digits, in milliseconds if it rounds to under a second. */
export const roughTime = (seconds: number): string =>
  seconds < 0.995 ? `${rough(1000 * seconds)} ms` : `${rough(seconds)} s`;

/** Lays out a table as lines of text, with each column as wide as its widest cell. */
export function aligned(rows: readonly (readonly string[])[]): string[] {
  const widthOf = (column: number): number => Math.max(...rows.map((row) => row[column]?.length ?? 0));
  return rows.map((row) =>
    row
      .map((cell, i) => cell.padEnd(widthOf(i)))
      .join("  ")
      .trimEnd(),
  );
}

/** Clips and indents a tool's output, so that it stands out as a quotation within an mlir-shrink message. */
export const quoted = (text: string): string => clip(text.trim(), 800).replace(/^/gm, "  ");

/** Escapes control and text-direction characters, so that text from a file cannot hide part of itself when printed. */
export const printable = (text: string): string =>
  text.replace(/[\p{Cc}\p{Cf}]/gu, (character) => `\\u{${character.codePointAt(0)?.toString(16)}}`);
