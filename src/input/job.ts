import { resolve } from "node:path";
import { FrameworkFinder } from "../frameworks/finder.ts";
import type { ShrinkOptions } from "../options.ts";
import type { Limits } from "../oracle/outcome.ts";
import type { Reference } from "../oracle/reference.ts";
import type { PassSelection } from "../reduce/passes/selection.ts";
import { referenceFor } from "../references/index.ts";
import { UsageError } from "../system/errors.ts";
import { hashFile } from "../system/files.ts";
import { valueOf } from "../system/flags.ts";
import type { Scope } from "../system/scope.ts";
import { parseCommand, type Command } from "../toolchains/command.ts";
import { stageOf } from "../toolchains/index.ts";
import { withRunStage } from "../toolchains/iree/run-module.ts";
import { DEFAULT_TARGETS } from "../toolchains/iree/targets.ts";
import { onTarget, targetIn, type Pipeline, type Stage } from "../toolchains/pipeline.ts";
import { scriptStage } from "../toolchains/script.ts";
import { findTool, releaseIn, versionOf, type ToolLookup } from "../toolchains/tools.ts";
import { embeddedCommand } from "./crash-reproducer.ts";
import { inputFile, localFile, type InputFile } from "./file.ts";
import { importOnnx } from "./onnx.ts";
import { runRequestOf, type RunRequest } from "./run.ts";
import { unwrap } from "./unwrap.ts";

export interface Target {
  /** The backend, or the tool's name where there is none. */
  readonly name: string;
  readonly pipeline: Pipeline;
  readonly reference?: Reference;
}

/** The user's options, resolved to files and tools. */
export interface Job {
  readonly input: InputFile;
  /** Tells whether a result folder is this input's. */
  readonly inputKey: string;
  /** The first command as the user gave it, before any target is chosen. */
  readonly compiler: Stage;
  /** The compiler's `--version` output, and the release number in it. */
  readonly version: string;
  readonly release: string;
  readonly targets: readonly Target[];
  readonly run?: RunRequest;
  readonly limits: Limits;
  readonly match?: RegExp;
  /** The log's path as the user gave it. */
  readonly log?: string;
  /** Whether to go on past the failures that the input shows. */
  readonly all?: boolean;
  readonly passes: PassSelection;
  readonly lookup: ToolLookup;
  readonly frameworks: FrameworkFinder;
}

/** The stages of all targets, and of their references. */
export const allStages = ({ targets }: Job): Stage[] =>
  targets.flatMap(({ pipeline, reference }) => [...pipeline, ...(reference?.pipeline ?? [])]);

export async function prepare(options: ShrinkOptions, scope: Scope): Promise<Job> {
  const { scratch, signal } = scope;
  const { test, iree, match, log, keep, only, skip } = options;
  const cwd = resolve(options.cwd ?? ".");
  const notify = (message: string): void => options.onEvent?.({ type: "notice", message });
  const lookup = { iree, cwd, notify, signal };
  const run = runRequestOf(options, cwd);

  const command = parseCommand(options.command ?? ["iree-compile"], cwd);
  const name = inputName(options, command, cwd);
  const isOnnx = /\.onnx$/i.test(name);
  const splitsInput = test !== undefined || valueOf(command.flags, "split-input-file") !== undefined;
  const saved = await localFile(name, cwd, scratch);
  const file = isOnnx ? saved : await unwrap(saved, { name, scratch, notify, splitsInput });

  const embedded =
    test === undefined ? await embeddedCommand(file, options.command && command, iree) : undefined;
  const compiler =
    test === undefined ? await stageFor(embedded ?? command, lookup) : await scriptStage(test, cwd);
  const version = test === undefined ? await versionOf(compiler.tool, lookup) : "";
  const release = releaseIn(version) ?? iree ?? "unknown";
  const { path, asGiven } = isOnnx
    ? await importOnnx(file, options.opset, { compiler: compiler.tool, release, lookup, scratch })
    : { path: file, asGiven: file };
  const input = { ...(await inputFile(name, path)), nodeNames: isOnnx ? `${path}.names` : undefined };
  const inputKey = asGiven === path ? input.source.key : await hashFile(asGiven);

  const frameworks = new FrameworkFinder(
    { ...lookup, python: options.python, compiler: compiler.tool },
    scope,
  );

  const hasCommand = (options.command ?? test ?? embedded) !== undefined;
  const backends = options.targets?.length
    ? [...new Set(options.targets)]
    : hasCommand
      ? []
      : DEFAULT_TARGETS;
  const compiling = targetsOf(compiler, backends);
  const isRetargeted = !options.command || options.targets !== undefined;
  const targets = run
    ? await Promise.all(compiling.map((target) => withRun(target, run, isRetargeted, { lookup, frameworks })))
    : compiling;
  const limits = { seconds: options.timeoutSeconds, maxBytes: options.maxMemoryBytes };
  return {
    input,
    inputKey,
    compiler,
    version,
    release,
    targets,
    run,
    limits,
    match,
    log,
    all: options.all,
    passes: { keep, only, skip },
    lookup,
    frameworks,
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

const stageFor = async ({ program, env, flags }: Command, lookup: ToolLookup): Promise<Stage> =>
  stageOf({ ...(await findTool(program, lookup)), env }, flags);

/** With no backends, the one target is the command as it is. */
function targetsOf(compiler: Stage, backends: readonly string[]): Target[] {
  if (backends.length > 0) return backends.map((name) => ({ name, pipeline: onTarget([compiler], name) }));
  const name = compiler.toolchain.isTestScript ? "script" : (targetIn([compiler]) ?? compiler.tool.name);
  return [{ name, pipeline: [compiler] }];
}

async function withRun(
  target: Target,
  { command, against, againstRun }: RunRequest,
  isRetargeted: boolean,
  { lookup, frameworks }: Pick<Job, "lookup" | "frameworks">,
): Promise<Target> {
  const pipeline = await withRunStage(target.pipeline[0], command, isRetargeted, lookup);
  const request = { pipeline, run: command, againstRun, lookup, frameworks };
  return {
    ...target,
    pipeline,
    reference: against === undefined ? undefined : await referenceFor(against, request),
  };
}
