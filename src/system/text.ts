import { legacyHookDecode } from "@exodus/bytes/encoding-lite.js";

/** UTF-8, or the encoding that a byte-order mark names, with plain line ends. */
export const decodeText = (bytes: Uint8Array): string => legacyHookDecode(bytes).replace(/\r\n?/g, "\n");

export const plural = (count: number, noun: string): string =>
  `${count.toLocaleString("en-US")} ${noun}${count === 1 ? "" : "s"}`;

export const clip = (text: string, length: number): string =>
  text.length > length ? `${text.slice(0, length - 3)}...` : text;

/** A tool's words, set off within one of our messages. */
export const quoted = (text: string): string => clip(text.trim(), 800).replace(/^/gm, "  ");

/** Shows control and direction characters as escapes, so that text from a file cannot hide a part of itself. */
export const printable = (text: string): string =>
  text.replace(/[\p{Cc}\p{Cf}]/gu, (character) => `\\u{${character.codePointAt(0)?.toString(16)}}`);
