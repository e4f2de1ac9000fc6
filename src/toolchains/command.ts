import { readFileSync } from "node:fs";
import { basename, resolve } from "node:path";
import { UsageError } from "../system/errors.ts";
import { isFile } from "../system/files.ts";
import { parseFlags, valueOf, withoutFlags, wordsOf, type Flag } from "../system/flags.ts";
import type { Variables } from "../system/process.ts";
import type { ShellCommand } from "../system/shell-line.ts";
import { quoteWords, splitWords } from "../system/shell.ts";
import { decodeText } from "../system/text.ts";
import type { Streams } from "./toolchain.ts";

/** A parsed command line of a compiler. */
export interface Command {
  readonly program: string;
  /** The input file, where `-` is standard input. The field is absent when the command names no input. */
  readonly input?: string;
  /** The output file, as named by `-o` or `>`. */
  readonly output?: string;
  readonly flags: readonly Flag[];
  /** The environment variables that `NAME=value` words before the program set. */
  readonly env: Variables;
  /** Whether the command reads its program from standard input, and writes its result to standard output. */
  readonly streams?: Streams;
  /** How the command is expected to end, if it starts with lit's `not` or `not --crash`. */
  readonly expects?: "error" | "crash";
}

export const PROGRAM_FILE = /\.(mlir|mlirbc|onnx|mlir\.txt)$/i;
export const ONNX_FILE = /\.onnx$/i;
const MAX_RESPONSE_DEPTH = 16;
/**
 * Matches flags that may take a file. The word after such a flag is more likely its value than the input, but the flag
 * may also be a switch.
 */
const MAY_TAKE_FILE = /^--?[\w-]*(library|spec-path|spec-filename|reproducer|-to|-file)$/;
/** Matches words that only run the rest of the command. `not` and its `--crash` come from lit tests. */
const PREFIX = /^(env|exec|time|not|--crash)$/;

/** Parses one command. `known` is the file that the command is expected to read, if there is one. */
export function commandOf(
  { words: all, isPiped, stdin, stdout }: ShellCommand,
  cwd: string,
  known?: string,
): Command {
  const words = [...all];
  const env = takeVariables(words);
  const prefix = all.slice(0, all.length - words.length);
  // The exceptions of `iree.compiler` give the tool's name before its path.
  if (words[0] === "iree-compile" && basename(words[1] ?? "") === words[0]) words.shift();
  const [program, ...rest] = words;
  if (program === undefined)
    throw new UsageError("There is no command after '--'. Paste the one that fails there.");

  const args = expandResponseFiles(rest, cwd, 0);
  const readsStdin = isPiped || stdin !== undefined;
  const isDash = (word: string, i: number): boolean => word === "-" && !isOutputFlag(args[i - 1]);
  const position = readsStdin ? args.findIndex(isDash) : inputPosition(args, cwd, known);
  const flags = parseFlags(args.filter((_, i) => i !== position));
  const output = valueOf(flags, "o");
  return {
    program,
    input: stdin ?? args[position],
    output: output === undefined || output === "-" ? stdout : output,
    flags: withoutFlags(flags, "o"),
    env,
    expects: prefix.includes("--crash") ? "crash" : prefix.includes("not") ? "error" : undefined,
    streams: { readsStdin: readsStdin && position < 0, writesStdout: output === undefined },
  };
}

/** A command as a person would type it, with lit's `%s` for the file under test. */
export function lineOf({ env, program, input, flags }: Command): string {
  const file = input === undefined ? [] : [input === "{}" ? "%s" : input];
  return quoteWords([...variableWords(env), program, ...file, ...wordsOf(flags)]);
}

const isOutputFlag = (word: string | undefined): boolean => word === "-o" || word === "--o";

/** Removes the words before the program's name, and returns the variables that they set or unset. */
export function takeVariables(words: string[]): Variables {
  const env: Record<string, string | undefined> = takeAssignments(words);
  while (PREFIX.test(words[0] ?? "")) {
    const isEnv = words.shift() === "env";
    while (isEnv && words[0] === "-u") env[words.splice(0, 2)[1] ?? ""] = undefined;
    Object.assign(env, takeAssignments(words));
  }
  return env;
}

/** The words that give a command these variables. */
export function variableWords(env: Variables = {}): string[] {
  const entries = Object.entries(env);
  const unset = entries.flatMap(([name, value]) => (value === undefined ? ["-u", name] : []));
  const set = entries.flatMap(([name, value]) => (value === undefined ? [] : `${name}=${value}`));
  return unset.length > 0 ? ["env", ...unset, ...set] : set;
}

function takeAssignments(words: string[]): Record<string, string> {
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

/**
 * Returns the index of the input among the arguments, or -1. A bare word can be the input or the value of the flag
 * before it, so the word that looks most like a program's file is chosen.
 */
function inputPosition(args: readonly string[], cwd: string, known: string | undefined): number {
  const scores = args.map((word, i) => {
    const before = args[i - 1] ?? "";
    if ((word.startsWith("-") && word !== "-") || isOutputFlag(before)) return 0;
    if (word === "{}" || (known !== undefined && resolve(cwd, word) === resolve(cwd, known))) return 8;
    const exists = isFile(resolve(cwd, word));
    if (MAY_TAKE_FILE.test(before)) return known === undefined && exists && PROGRAM_FILE.test(word) ? 0.5 : 0;
    const standsAlone = !before.startsWith("-") || before.includes("=");
    return 4 * Number(word === "-" || PROGRAM_FILE.test(word)) + 2 * Number(standsAlone) + Number(exists);
  });
  const best = Math.max(0, ...scores);
  return best > 0 ? scores.indexOf(best) : -1;
}
