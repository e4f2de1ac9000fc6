/** Runs the user's script once, with `python/capture` loaded into every Python that it starts. */
import { cp, mkdir, readFile, writeFile } from "node:fs/promises";
import { basename, delimiter, dirname, join, resolve } from "node:path";
import { glob } from "tinyglobby";
import type { ShrinkOptions } from "../../options.ts";
import { EnvironmentError, NothingFailsError, UsageError } from "../../system/errors.ts";
import { isFile, isInside, realPathOf, stampsOfFiles, which, type Stamps } from "../../system/files.ts";
import { helperLimits, whyStopped } from "../../system/helper.ts";
import { runProcess, type ProcessResult } from "../../system/process.ts";
import { pythonFile } from "../../system/python.ts";
import type { Scope } from "../../system/scope.ts";
import { plural } from "../../system/text.ts";
import { shellTextOf } from "../../toolchains/command-line.ts";
import { takeVariables } from "../../toolchains/command.ts";
import { withCalls, type Captured } from "./calls.ts";
import type { Compile } from "./compile.ts";
import { compileOf, makesModule, recordsIn, type CompileRecord } from "./records.ts";
import { stopSlowCompiles } from "./slow-compiles.ts";

export interface Capture {
  /** The compiles that failed. If results are to be checked, every compile that makes a module is included too. */
  readonly compiles: readonly Compile[];
  /**
   * The files that the user's script is known to have read, each with a string that changes when the file does. A later
   * run compares the strings to tell whether the script has to be run again.
   */
  readonly stamps: Stamps;
}

const TRACEBACK_LINES = 60;

export const checksResults = ({ run, against, slower }: ShrinkOptions): boolean =>
  (run ?? against ?? slower) !== undefined;

/**
 * Runs the script and returns its compiles. Any file that a compile needs and that would not outlast the script is
 * copied into `store`. Rejects if there is no compile to work on.
 */
export async function captureCompiles(options: ShrinkOptions, store: string, scope: Scope): Promise<Capture> {
  const cwd = resolve(options.cwd ?? ".");
  const hook = await scope.scratch.folder();
  await cp(pythonFile("capture"), hook, { recursive: true });
  await mkdir(join(hook, "records"));
  await writeFile(join(hook, "start-folder"), realPathOf(cwd) ?? cwd);
  if (checksResults(options)) await writeFile(join(hook, "keep-passing"), "");

  const result = await runScript(options, cwd, hook, scope);
  const records = recordsIn(join(hook, "records"));
  const captured: Captured[] = [];
  for (const record of records) {
    const isWanted = record.state !== "passed" || (checksResults(options) && makesModule(record));
    const compile = isWanted ? await compileOf(record, store) : undefined;
    if (compile) captured.push({ record, compile });
  }
  const compiles = await withCalls(captured, hook, store);
  if (compiles.length === 0) throw nothingCaught(result, records, scope);
  if (result.exceeded)
    options.onEvent?.({
      type: "warning",
      message: `The command ${whyStopped(result.exceeded, scope)}. Only the compiles before that were caught.`,
    });
  const named = [...(options.command ?? []), ...records.flatMap(({ command }) => command)].flatMap((word) =>
    word.split(/[\s=]/).map((part) => resolve(cwd, part)),
  );
  const read = [...named, ...(await filesRead(hook, cwd))].filter(
    (path) => !isInside(path, scope.scratch.root),
  );
  return { compiles, stamps: stampsOfFiles(read.filter(isFile)) };
}

async function runScript(
  { command = [], onEvent }: ShrinkOptions,
  cwd: string,
  hook: string,
  scope: Scope,
): Promise<ProcessResult> {
  const [only = ""] = command;
  const isPasted = command.length === 1 && shellTextOf(command, cwd) !== undefined;
  const words = isPasted ? ["sh", "-c", only] : [...command];
  const own = takeVariables(words);
  const [program = "", ...args] = words;
  const path = which(program, cwd);
  if (!path)
    throw new UsageError(`The program ${program} is not on PATH. Correct it, or activate its environment.`);

  const pythonPath = { ...process.env, ...own }.PYTHONPATH;
  const env = { ...own, PYTHONPATH: pythonPath === undefined ? hook : `${hook}${delimiter}${pythonPath}` };
  const notify = (message: string): void => onEvent?.({ type: "notice", message });
  const onLine = (message: string): void => onEvent?.({ type: "detail", message });
  const ended = new AbortController();
  const onStart = (pid: number): void =>
    stopSlowCompiles(pid, join(hook, "records"), scope.limits.seconds, notify, ended.signal);
  notify(`Running ${basename(program)} once, to catch its compiles`);
  try {
    return await runProcess(path, args, {
      ...helperLimits(scope),
      cwd,
      env,
      signal: scope.deadline,
      onLine,
      onStart,
    });
  } catch (error) {
    if (scope.signal.aborted || !scope.deadline.aborted) throw error;
    throw new EnvironmentError(
      "The budget ran out while the command was still running. Raise --budget, or give --timeout if a compile in it hangs.",
    );
  } finally {
    ended.abort();
  }
}

/**
 * Lists the files that the script has read. Python reports the files that it opens, but native code reads weights
 * unnoticed, so weights and models beside the script are assumed to have been read too.
 */
async function filesRead(hook: string, cwd: string): Promise<string[]> {
  const opened = (await readFile(join(hook, "files-read"), "utf8").catch(() => "")).split("\0");
  // Python reads a module's cached bytecode in place of its source.
  const sources = opened.map((path) => path.replace(/__pycache__\/([^/.]+)\.[^/]*pyc$/, "$1.py"));
  const own = sources.filter((path) => isInside(path, cwd) && !path.includes("-packages/"));
  const weights = [...new Set([cwd, ...own.map((path) => dirname(path))])].map((folder) =>
    glob("{Makefile,*.{safetensors,gguf,irpa,onnx,mlir,mlirbc}}", { cwd: folder, absolute: true }),
  );
  return [
    ...sources.filter((path) => !/^\/(proc|sys|dev)\//.test(path)),
    ...(await Promise.all(weights)).flat(),
  ];
}

function nothingCaught(result: ProcessResult, records: readonly CompileRecord[], scope: Scope): Error {
  const { exceeded, exitCode, signal, output } = result;
  const failed = records.filter(({ state }) => state !== "passed").length;
  const compiles = records.filter(makesModule).length;
  const found =
    failed > 0
      ? `Its ${plural(failed, "failed compile")} had no program to read.`
      : compiles > 0
        ? `Its ${plural(compiles, "compile")} with IREE succeeded. To compare their results with the framework's, give --against torch, jax or onnxruntime.`
        : "It compiled nothing with IREE from Python. If it starts the compiler in another way, give the compiler's own command after '--', with - for a program on standard input.";
  if (exitCode === 0 && failed === 0)
    return new NothingFailsError(`Nothing fails: the command succeeds. ${found}`);
  const tail = output.trimEnd().split("\n").slice(-TRACEBACK_LINES).join("\n");
  if (exceeded) return new EnvironmentError(`The command ${whyStopped(exceeded, scope)}. ${found}\n${tail}`);
  const ending = exitCode === 0 ? "succeeds" : `fails by itself (${signal ?? `status ${exitCode}`})`;
  return new UsageError(`The command ${ending}. ${found}\n${tail}`);
}
