import { createReadStream, createWriteStream, statSync } from "node:fs";
import { access, constants } from "node:fs/promises";
import { basename, dirname, join, resolve } from "node:path";
import { pipeline } from "node:stream/promises";
import type { ShrinkOptions } from "../options.ts";
import type { RunOptions, Setup } from "../oracle/runner.ts";
import { fromFile, type Source } from "../oracle/source.ts";
import { refuseUnknownPasses } from "../reduce/passes/selection.ts";
import { UsageError } from "../system/errors.ts";
import { hashFile, isDirectory, isExecutable, isFile, readHead, which } from "../system/files.ts";
import { withoutFlags } from "../system/flags.ts";
import type { Scratch } from "../system/scratch.ts";
import { parseCommand, type Command } from "../toolchains/command.ts";
import type { RunCommand } from "../toolchains/iree/run-command.ts";
import { DEFAULT_TARGETS, targetOf, withTarget } from "../toolchains/iree/targets.ts";
import {
  findMlirOpt,
  findTool,
  isIreeCompile,
  releaseIn,
  toolAt,
  versionOf,
  type Tool,
  type ToolSearch,
} from "../toolchains/tools.ts";
import { reproducerFlags } from "./crash-reproducer.ts";
import { importOnnx } from "./onnx.ts";
import { referenceFor, runCommandOf, withRunner } from "./run.ts";
import { unwrap } from "./unwrap.ts";

export interface Target {
  /** The backend, or the tool's name where there is none. */
  readonly name: string;
  readonly setup: Setup;
  readonly reference?: Setup;
  readonly referenceRelease?: string;
}

/** The user's options, checked and resolved to files and tools. */
export interface Job {
  /** The input as the user named it. */
  readonly name: string;
  /** The MLIR file that tools get: the input itself, or what was made from it. */
  readonly path: string;
  readonly source: Source;
  readonly tool: Tool;
  /** What the tool says to `--version`, and the release in that. */
  readonly version: string;
  readonly release: string;
  readonly targets: readonly Target[];
  readonly run?: RunCommand;
  readonly conditions: RunOptions;
  readonly search: ToolSearch;
}

export async function prepareJob(
  options: ShrinkOptions,
  search: ToolSearch,
  scratch: Scratch,
  fillsElided = false,
): Promise<Job> {
  const { cwd } = search;
  if (options.test !== undefined && options.command)
    throw new UsageError("Give either --test or a command after '--', not both.");
  refuseUnknownPasses(options);
  const run = runCommandOf(options, cwd);
  if (run && options.test !== undefined)
    throw new UsageError("--run and --against have no effect with --test. Run the program in the script.");
  const typed = parseCommand(options.command ?? ["iree-compile"], cwd);
  const name = inputName(options, typed, cwd);
  const isOnnx = /\.onnx$/i.test(name);
  const splitsInput =
    options.test !== undefined || typed.flags.some((flag) => flag.name === "split-input-file");
  const saved = await localFile(name, cwd, scratch);
  const given = isOnnx
    ? saved
    : await unwrap(saved, { name, scratch, notify: search.notify, splitsInput, fillsElided });
  const replay = options.test === undefined ? await replayCommand(typed, given, options) : undefined;
  const command = replay ?? typed;

  const tool =
    options.test === undefined
      ? { ...(await findTool(command.program, search)), env: command.env }
      : await scriptAt(options.test, cwd);
  const version = options.test === undefined ? await versionOf(tool, search) : "";
  const release = releaseIn(version) ?? search.iree ?? "unknown";
  const path = isOnnx ? join(await scratch.folder(), `${basename(name).slice(0, -5)}.mlir`) : given;
  if (path !== given) await importOnnx(given, path, tool, release, search);
  await refuseOtherData(path, name);

  const source = fromFile(path, await hashFile(path));
  const conditions = {
    match: options.match,
    seconds: options.timeoutSeconds,
    maxBytes: options.maxMemoryBytes,
  };
  const compiling = targetsOf({ ...options, command: replay ? [] : options.command }, command, tool);
  const targets = run
    ? await Promise.all(compiling.map((target) => running(target, run, options, search)))
    : compiling;
  return {
    name,
    path,
    source,
    tool,
    version,
    release,
    targets,
    run,
    conditions,
    search,
  };
}

/** A crash reproducer says itself which passes to run. They become flags, so that they can be reduced. */
async function replayCommand(
  command: Command,
  path: string,
  { command: words, iree }: ShrinkOptions,
): Promise<Command | undefined> {
  const isAsked = !words || command.flags.some(({ name }) => name === "run-reproducer");
  const embedded = isAsked ? await reproducerFlags(path) : undefined;
  if (!embedded) return undefined;
  const isUpstream = iree === undefined && !which("iree-opt") && !embedded[0]?.value?.includes("iree-");
  const program = words ? command.program : ((isUpstream ? findMlirOpt() : undefined) ?? "iree-opt");
  return {
    ...command,
    program,
    flags: [
      ...withoutFlags(command.flags, "run-reproducer", ...embedded.map(({ name }) => name)),
      ...embedded,
    ],
  };
}

async function running(
  target: Target,
  run: RunCommand,
  options: ShrinkOptions,
  search: ToolSearch,
): Promise<Target> {
  const setup = await withRunner(
    target.setup,
    run,
    !options.command || options.targets !== undefined,
    search,
  );
  if (options.against === undefined) return { ...target, setup };
  const reference = await referenceFor(setup, run, options, search);
  const isOtherCompiler = reference.tool.path !== setup.tool.path;
  return {
    ...target,
    setup,
    reference,
    referenceRelease: isOtherCompiler
      ? (releaseIn(await versionOf(reference.tool, search)) ?? "unknown")
      : undefined,
  };
}

function inputName({ input, command: words }: ShrinkOptions, command: Command, cwd: string): string {
  const named = command.input === "{}" ? undefined : command.input;
  if (input !== undefined && named !== undefined && resolve(cwd, input) !== resolve(cwd, named)) {
    throw new UsageError(`There are two inputs, ${input} and ${named}. Name the model once, in the command.`);
  }
  const name = input ?? named ?? (words && !process.stdin.isTTY ? "-" : undefined);
  if (name === undefined)
    throw new UsageError("There is no input. Give a model, or the failing command after '--'. See --help.");
  return name;
}

/** Standard input and pipes can be read only once, so they are saved. */
async function localFile(name: string, cwd: string, scratch: Scratch): Promise<string> {
  const path = resolve(cwd, name);
  if (name !== "-" && isFile(path)) {
    await access(path, constants.R_OK).catch(() => {
      throw new UsageError(`${name} cannot be read. Check its permissions.`);
    });
    return path;
  }
  if (isDirectory(path))
    throw new UsageError(`${name} is a folder. Give one model, or use 'mlir-shrink batch' for many.`);
  if (name !== "-" && !statSync(path, { throwIfNoEntry: false }))
    throw new UsageError(`The input ${name} does not exist. Check its path.`);
  const copy = join(await scratch.folder(), "stdin.mlir");
  await pipeline(name === "-" ? process.stdin : createReadStream(path), createWriteStream(copy));
  return copy;
}

export const isBytecode = (head: Buffer): boolean => head.toString("latin1", 0, 4) === "ML\xefR";

async function refuseOtherData(path: string, name: string): Promise<void> {
  const what = name === "-" ? "Standard input" : name;
  const head = await readHead(path, 4096);
  if (head.length < 4096 && head.toString().trim() === "")
    throw new UsageError(`${what} is empty. Give the MLIR program that fails.`);
  if (head.includes(0) && !isBytecode(head)) {
    throw new UsageError(
      `${what} is not MLIR: it holds binary data. Give MLIR text, MLIR bytecode or a model named *.onnx.`,
    );
  }
}

async function scriptAt(script: string, cwd: string): Promise<Tool> {
  const path = resolve(cwd, script);
  if (!isFile(path)) throw new UsageError(`The test script ${script} does not exist. Check its path.`);
  if (!isExecutable(path))
    throw new UsageError(
      `The test script ${script} cannot be run: it is not executable. Run chmod +x on it.`,
    );
  const interpreter = /^#! *(\S+)/.exec((await readHead(path, 256)).toString().replace("\r", "^M"))?.[1];
  if (interpreter !== undefined && !isExecutable(interpreter)) {
    const advice = interpreter.endsWith("^M") ? "Save it with Unix line ends." : "Correct its first line.";
    throw new UsageError(
      `The test script ${script} cannot be run: its interpreter ${interpreter} does not exist. ${advice}`,
    );
  }
  return { ...(await toolAt(path)), folders: [dirname(path)] };
}

function targetsOf(
  { targets = [], command: words, test }: ShrinkOptions,
  { flags }: Command,
  tool: Tool,
): Target[] {
  if (test !== undefined && targets.length > 0)
    throw new UsageError("--target has no effect with --test. Choose the target in the script.");
  if (test !== undefined) return [{ name: "script", setup: { tool, flags: [], isScript: true } }];
  const names = targets.length === 0 && !words ? DEFAULT_TARGETS : [...new Set(targets)];
  if (names.length > 0)
    return names.map((name) => ({ name, setup: { tool, flags: withTarget(flags, name) } }));
  return [{ name: (isIreeCompile(tool) && targetOf(flags)) || tool.name, setup: { tool, flags } }];
}
