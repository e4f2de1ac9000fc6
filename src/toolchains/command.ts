import { readFileSync } from "node:fs";
import { basename, resolve } from "node:path";
import { UsageError } from "../system/errors.ts";
import { isFile, which } from "../system/files.ts";
import { parseFlags, withoutFlags, type Flag } from "../system/flags.ts";
import { splitWords, validateNoShellSyntax } from "../system/shell.ts";
import { decodeText } from "../system/text.ts";

/** A compiler's command line, taken apart. */
export interface Command {
  readonly program: string;
  /** Absent when the command names none; `-` is standard input. */
  readonly input?: string;
  readonly flags: readonly Flag[];
  /** From `NAME=value` words before the program. */
  readonly env: Readonly<Record<string, string>>;
}

export const PROGRAM_FILE = /\.(mlir|mlirbc|onnx|mlir\.txt)$/i;
const MAX_RESPONSE_DEPTH = 16;
/** These take the next word as a value even when it names a program. */
const TAKES_FILE = /^--?(o|[\w-]*(library|spec-path|spec-filename|reproducer|-to|-file))$/;

/** The command may have been pasted as one word. */
export function wordsOfCommand(line: readonly string[], cwd: string): string[] {
  const [only = ""] = line;
  const pasted = line.length === 1 && /\s/.test(only) && !which(only, cwd);
  const words = pasted ? splitWords(only, "the command") : [...line];
  validateNoShellSyntax(words, "command");
  return words;
}

export function parseCommand(line: readonly string[], cwd: string): Command {
  const words = wordsOfCommand(line, cwd);
  const env = takeAssignments(words);
  // The exceptions of `iree.compiler` give the tool's name before its path.
  if (words[0] === "iree-compile" && basename(words[1] ?? "") === words[0]) words.shift();
  const [program, ...rest] = words;
  if (program === undefined)
    throw new UsageError("There is no command after '--'. Paste the one that fails there.");

  const args = expandResponseFiles(rest, cwd, 0);
  const position = inputPosition(args, cwd);
  const flags = parseFlags(args.filter((_, i) => i !== position));
  return {
    program,
    input: args[position],
    flags: withoutFlags(flags, "o"),
    env,
  };
}

export function takeAssignments(words: string[]): Record<string, string> {
  const env: Record<string, string> = {};
  for (let match; (match = /^([A-Za-z_]\w*)=(.*)$/s.exec(words[0] ?? "")); words.shift())
    env[match[1] ?? ""] = match[2] ?? "";
  return env;
}

function expandResponseFiles(words: readonly string[], cwd: string, depth: number): string[] {
  return words.flatMap((word) => {
    if (!word.startsWith("@")) return [word];
    const path = resolve(cwd, word.slice(1));
    if (!isFile(path))
      throw new UsageError(`The response file ${word.slice(1)} does not exist. Check its path.`);
    if (depth > MAX_RESPONSE_DEPTH)
      throw new UsageError(`The response file ${word.slice(1)} includes itself.`);
    return expandResponseFiles(splitWords(decodeText(readFileSync(path)), word), cwd, depth + 1);
  });
}

/** A bare word is the input or the value of the flag before it. Only the compiler knows which, so the likeliest is taken. */
function inputPosition(args: readonly string[], cwd: string): number {
  const scores = args.map((word, i) => {
    const before = args[i - 1] ?? "";
    if ((word.startsWith("-") && word !== "-") || TAKES_FILE.test(before)) return 0;
    const standsAlone = !before.startsWith("-") || before.includes("=");
    const looksRight = word === "-" || word === "{}" || PROGRAM_FILE.test(word);
    return 4 * Number(looksRight) + 2 * Number(standsAlone) + Number(isFile(resolve(cwd, word)));
  });
  const best = Math.max(0, ...scores);
  return best > 0 ? scores.indexOf(best) : -1;
}
