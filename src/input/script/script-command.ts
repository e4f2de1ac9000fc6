import { basename, resolve } from "node:path";
import type { ShrinkOptions } from "../../options.ts";
import { isFile, readHead } from "../../system/files.ts";
import { parseCommand, shellTextOf } from "../../toolchains/command-line.ts";
import { PROGRAM_FILE } from "../../toolchains/command.ts";
import { TAKES_MLIR } from "../run-lines.ts";

const PYTHON = /^(python[\d.]*|ipython\d?|pytest|py\.test|uv|poetry|tox|nox|conda|jupyter|torchrun)$/;

/**
 * Whether the command is a script to watch for compiles, rather than a compiler with its input. The command is not run
 * to find out.
 */
export async function isScriptCommand({ command, input, cwd = "." }: ShrinkOptions): Promise<boolean> {
  if (!command || input !== undefined) return false;
  const words = shellTextOf(command, cwd)
    ?.split(/[\s'";]+/)
    .map((word) => basename(word));
  if (words && !PYTHON.test(words[0] ?? "") && words.some((word) => TAKES_MLIR.test(word))) return false;
  // A command line that starts Python, or that names no MLIR file, is treated as a script that may launch compiles.
  // Such a line is run by a shell, so it may use any shell syntax.
  if (words?.some((word) => PYTHON.test(word))) return true;
  if (words && command.length > 1 && !words.some((word) => PROGRAM_FILE.test(word))) return true;
  const { program, input: named } = parseCommand(command, cwd);
  if (PYTHON.test(basename(program))) return true;
  if (TAKES_MLIR.test(basename(program)) || named === "-" || PROGRAM_FILE.test(named ?? "")) return false;
  if (named === undefined) return true;
  const path = resolve(cwd, named);
  return !isFile(path) || /\.(py|sh)$/.test(path) || (await readHead(path, 2)).toString() === "#!";
}
