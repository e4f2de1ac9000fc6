import { readHead } from "../../system/files.ts";
import { clip } from "../../system/text.ts";

const READ_BYTES = 1 << 20;
const SHOWN_CHARACTERS = 8000;
/** Lines are cut off at this length, because only literal data makes a line so long. */
const LINE_CHARACTERS = 1000;

/** Returns as much of a program as fits in a terminal. */
export async function previewOf(path: string): Promise<string> {
  const head = await readHead(path, READ_BYTES);
  const lines = head.toString().trimEnd().split("\n");
  const text = lines.map((line) => clip(line, LINE_CHARACTERS)).join("\n");
  const isWhole = head.length < READ_BYTES && text.length <= SHOWN_CHARACTERS;
  return isWhole ? text : `${text.slice(0, SHOWN_CHARACTERS)}\n[...]`;
}
