import { legacyHookDecode } from "@exodus/bytes/encoding-lite.js";

/** Decodes text as UTF-8, or in the encoding that its byte-order mark names, and converts line endings to `\n`. */
export const decodeText = (bytes: Uint8Array): string => legacyHookDecode(bytes).replace(/\r\n?/g, "\n");

export const plural = (count: number, noun: string): string =>
  `${count.toLocaleString("en-US")} ${noun}${count === 1 ? "" : "s"}`;

export const clip = (text: string, length: number): string =>
  text.length > length ? `${text.slice(0, length - 3)}...` : text;

/** Clips and indents a tool's output, so that it stands out as a quotation within an mlir-shrink message. */
export const quoted = (text: string): string => clip(text.trim(), 800).replace(/^/gm, "  ");

/** Escapes control and text-direction characters, so that text from a file cannot hide part of itself when printed. */
export const printable = (text: string): string =>
  text.replace(/[\p{Cc}\p{Cf}]/gu, (character) => `\\u{${character.codePointAt(0)?.toString(16)}}`);
