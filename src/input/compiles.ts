/** Finds the compiles of someone who never typed one: by running their Python, or in a folder of `IREE_SAVE_TEMPS`. */
import { fstatSync, readFileSync } from "node:fs";
import { readdir, readFile, rename } from "node:fs/promises";
import { basename, delimiter, dirname, join, relative, resolve } from "node:path";
import { glob } from "tinyglobby";
import type { ShrinkOptions } from "../options.ts";
import { NothingFailsError, UsageError } from "../system/errors.ts";
import { isDirectory, isFile, readHead, which } from "../system/files.ts";
import { runProcess } from "../system/process.ts";
import { pythonFile } from "../system/python.ts";
import type { Scope } from "../system/scope.ts";
import { decodeText, plural } from "../system/text.ts";
import { parseCommand, shellTextOf } from "../toolchains/command-line.ts";
import { PROGRAM_FILE, takeAssignments } from "../toolchains/command.ts";
import { TAKES_MLIR } from "./run-lines.ts";

export interface Compile {
  /** The test or the line that started it. */
  readonly name: string;
  readonly input: string;
  /** With `{}` for the input. */
  readonly command: readonly string[];
  readonly cwd: string;
}

/** What `python/capture` writes about a compile. Its command has `-` for the input. */
interface Recorded extends Omit<Compile, "input"> {
  readonly fileName: string;
}

const PYTHON = /^(python[\d.]*|ipython\d?|pytest|py\.test|uv|poetry|tox|nox|conda|jupyter|torchrun)$/;

const TRACEBACK_LINES = 60;

/** Whether the command is one to watch for compiles, and not a compiler with its input. */
export async function isScriptCommand({ command, input, cwd = "." }: ShrinkOptions): Promise<boolean> {
  if (!command || input !== undefined) return false;
  const words = shellTextOf(command, cwd)
    ?.split(/[\s'";]+/)
    .map((word) => basename(word));
  if (words && !PYTHON.test(words[0] ?? "") && words.some((word) => TAKES_MLIR.test(word))) return false;
  // Other text for a shell is run as it is, whatever its syntax.
  if (words?.some((word) => PYTHON.test(word))) return true;
  if (words && command.length > 1 && !words.some((word) => PROGRAM_FILE.test(word))) return true;
  const { program, input: named } = parseCommand(command, cwd);
  if (PYTHON.test(basename(program))) return true;
  if (TAKES_MLIR.test(basename(program)) || named === "-" || PROGRAM_FILE.test(named ?? "")) return false;
  // A compiler that names no input reads a pipe or a file.
  if (named === undefined) return program.endsWith(".py") || fstatSync(0).isCharacterDevice();
  const path = resolve(cwd, named);
  return !isFile(path) || /\.(py|sh)$/.test(path) || (await readHead(path, 2)).toString() === "#!";
}

/** Runs the command once. Returns the compiles that fail, or all of them if their results are to be checked. */
export async function captureCompiles(
  { command = [], cwd = ".", run, against, onEvent }: ShrinkOptions,
  { scratch, signal }: Scope,
): Promise<Compile[]> {
  const [only = ""] = command;
  const isPasted = command.length === 1 && shellTextOf(command, cwd) !== undefined;
  const words = isPasted ? ["sh", "-c", only] : [...command];
  const own = takeAssignments(words);
  const [program = "", ...args] = words;
  const path = which(program, cwd);
  if (!path)
    throw new UsageError(`The program ${program} is not on PATH. Correct it, or activate its environment.`);

  const folder = await scratch.folder();
  const wantsAll = (run ?? against) !== undefined;
  const env = {
    ...own,
    PYTHONPATH: [pythonFile("capture"), own.PYTHONPATH ?? process.env.PYTHONPATH]
      .filter(Boolean)
      .join(delimiter),
    MLIR_SHRINK_CAPTURE: folder,
    ...(wantsAll && { MLIR_SHRINK_CAPTURE_ALL: "1" }),
  };
  onEvent?.({ type: "notice", message: `Running ${basename(program)} once, to catch its compiles` });
  const onLine = (message: string): void => onEvent?.({ type: "detail", message });
  const result = await runProcess(path, args, { cwd, env, signal, onLine });

  const records = (await readdir(folder)).sort().map((name) => join(folder, name));
  const wanted = records.filter(
    (record) => isFile(join(record, "module")) && (wantsAll || !isFile(join(record, "passed"))),
  );
  if (wanted.length > 0) return Promise.all(wanted.map(readRecord));
  const compiled =
    records.length > 0
      ? `Its ${plural(records.length, "compile")} with IREE succeeded.`
      : "It compiled nothing with IREE from Python.";
  const advice =
    records.length > 0
      ? " To compare their results with the framework's, give --against torch, jax or onnxruntime."
      : "";
  if (result.exitCode === 0)
    throw new NothingFailsError(`Nothing fails: the command succeeds. ${compiled}${advice}`);
  const tail = result.output.trimEnd().split("\n").slice(-TRACEBACK_LINES).join("\n");
  throw new UsageError(
    `The command fails by itself (${result.signal ?? `status ${result.exitCode}`}). ${compiled}${advice}\n${tail}`,
  );
}

async function readRecord(folder: string): Promise<Compile> {
  const { name, command, cwd, fileName } = JSON.parse(
    await readFile(join(folder, "compile.json"), "utf8"),
  ) as Recorded;
  const input = join(folder, fileName);
  await rename(join(folder, "module"), input);
  return { name, input, cwd, command: command.with(command.indexOf("-"), "{}") };
}

/** Empty unless `IREE_SAVE_TEMPS` wrote the folder. */
export async function savedCompiles(folder: string, cwd: string): Promise<Compile[]> {
  if (!isDirectory(folder)) return [];
  const paths = await glob("**/core-command-line*.txt", { cwd: folder, absolute: true, deep: 3 });
  return paths.sort().map((path) => {
    // The words were joined without quotes. The flag for a crash reproducer is not the user's, and changes how a crash ends.
    const [tool = "", named = "", ...flags] = decodeText(readFileSync(path))
      .trim()
      .split(/ (?=-)|(?<=iree-compile) /);
    const saved = join(dirname(path), basename(path).replace(/command-line(.*)\.txt/, "input$1.mlir"));
    return {
      name: relative(folder, path),
      input: named === "-" ? saved : resolve(cwd, named),
      command: [
        isFile(tool) ? tool : basename(tool),
        "{}",
        ...flags.filter((word) => !word.includes("-crash-reproducer=")),
      ],
      cwd,
    };
  });
}
