import { resolve } from "node:path";
import { withTiming } from "../oracle/references/slowdown.ts";
import { FrameworkFinder } from "../toolchains/frameworks/finder.ts";
import type { ShrinkOptions } from "../options.ts";
import type { Limits } from "../oracle/outcome.ts";
import type { ValueReference } from "../oracle/references/values.ts";
import type { PassSelection } from "../reduce/passes/selection.ts";
import { referenceFor } from "../oracle/references/index.ts";
import { comparingOutput, printsResults } from "../oracle/references/printed-output.ts";
import { UsageError } from "../system/errors.ts";
import { hashFile } from "../system/files.ts";
import type { Scope } from "../system/scope.ts";
import { runLineOf, type Chain } from "../toolchains/command-line.ts";
import { ONNX_FILE, type Command } from "../toolchains/command.ts";
import { DEFAULT_TARGETS, findPipeline } from "../toolchains/index.ts";
import { lastStageOf, onTarget, targetIn, type Pipeline, type Stage } from "../toolchains/pipeline.ts";
import { withRunStage } from "../toolchains/running.ts";
import { scriptStage } from "../toolchains/script.ts";
import { releaseIn, versionOf, type ToolLookup } from "../toolchains/tools.ts";
import { commandsAndInput } from "./commands.ts";
import { inputFile, type InputFile } from "./file.ts";
import { filesNamedIn } from "./named-files.ts";
import { importOnnx } from "./onnx.ts";
import { runRequestOf, type RunRequest } from "./run.ts";
import type { Compile } from "./script/compile.ts";

export interface Target {
  /** The name of the backend that the commands compile for, or the first tool's name if they select no backend. */
  readonly name: string;
  readonly pipeline: Pipeline;
  readonly reference?: ValueReference;
  /** The `FileCheck` command that the pipeline's output was piped to. */
  readonly check?: Command;
  /** How a lit test expects the tools to fail. Such a failure is no bug. */
  readonly expects?: Command["expects"];
}

/** The user's options, with what is known about an input that the user did not name. */
export type JobOptions = ShrinkOptions & Pick<Compile, "provenance">;

/** The user's options, resolved to files and tools. */
export interface Job {
  readonly input: InputFile;
  /** How a message names the input to the user, such as `model.mlir` or "the compile at export.py:12". */
  readonly label: string;
  /** A hash of the input, which tells whether a result folder was made for this input. */
  readonly inputKey: string;
  /** The files that the input refers to, such as objects to link. */
  readonly namedFiles: readonly string[];
  /** The first command as the user gave it, before any target is chosen. */
  readonly compiler: Stage;
  /** The compiler's `--version` output, and the release number in it. */
  readonly version: string;
  readonly release: string;
  readonly targets: readonly Target[];
  readonly run?: RunRequest;
  /** The line that separates programs. The field is present only if the input may hold several programs. */
  readonly splitMarker?: string;
  readonly limits: Limits;
  readonly match?: RegExp;
  /** The log's path as the user gave it. */
  readonly log?: string;
  /** Whether to also look for the failures that the input's first failures hide (`--all`). */
  readonly all?: boolean;
  /** Whether to write a model that gets past the failures (`--patch`). */
  readonly patch?: boolean;
  /**
   * Whether a failure found in a small program made of some of the model's ops is enough, so that the run need not wait
   * for the whole model to compile (`--quick`).
   */
  readonly quick?: boolean;
  readonly passes: PassSelection;
  readonly lookup: ToolLookup;
  readonly frameworks: FrameworkFinder;
}

/** The stages of all targets, and of their references. */
export const allStages = ({ targets }: Job): Stage[] =>
  targets.flatMap(({ pipeline, reference }) => [
    ...pipeline,
    ...(reference?.pipeline ?? lastStageOf(pipeline).comparedWith ?? []),
  ]);

export async function prepare(options: JobOptions, scope: Scope): Promise<Job> {
  const { scratch } = scope;
  const { test, iree, match, log, keep, only, skip } = options;
  const cwd = resolve(options.cwd ?? ".");
  const notify = (message: string): void => options.onEvent?.({ type: "notice", message });
  const lookup = { iree, cwd, notify, scope };

  const { name, file, chains, splitMarker, isLitTest } = await commandsAndInput(options, lookup, scratch);
  const isOnnx = ONNX_FILE.test(name);
  const given: readonly [Target, ...Target[]] =
    test === undefined
      ? await targetsOf(chains ?? [DEFAULT_CHAIN], lookup, isLitTest)
      : [{ name: "script", pipeline: [await scriptStage(test, cwd)] } as const];
  const [compiler] = given[0].pipeline;
  if (options.patch && (given[0].pipeline.length > 1 || !compiler.toolchain.workarounds))
    throw new UsageError("--patch needs a command that is one call of iree-compile.");
  const comparesOutput = options.run === undefined && printsResults(given[0].pipeline);
  const endsInOpt = !!lastStageOf(given[0].pipeline).toolchain.listPasses;
  if (options.slower !== undefined && (comparesOutput || endsInOpt))
    throw new UsageError(
      "--slower needs a command that compiles with IREE, because IREE's benchmark does the timing.",
    );
  const run = comparesOutput
    ? undefined
    : runRequestOf({ ...options, run: options.run ?? (chains && runLineOf(chains[0])) }, cwd);
  const version = test === undefined ? await versionOf(compiler.tool, lookup) : "";
  const release = releaseIn(version) ?? iree ?? "unknown";
  const { path, asGiven, onnxModel } = isOnnx
    ? await importOnnx(file, options.opset, { compiler: compiler.tool, release, lookup })
    : { path: file, asGiven: file, onnxModel: undefined };
  // An ONNX model needs no search for named files, because the import has put its external data into the text.
  const [loaded, namedFiles] = await Promise.all([
    inputFile(name, path),
    isOnnx ? [] : filesNamedIn(path, cwd),
  ]);
  const input = { ...loaded, onnxModel, nodeNames: isOnnx ? `${path}.names` : undefined };
  const inputKey = asGiven === path ? input.source.key : await hashFile(asGiven);

  const frameworks = new FrameworkFinder({ ...lookup, python: options.python, compiler: compiler.tool });

  const hasCommand = (chains ?? test) !== undefined;
  const backends = options.targets?.length
    ? [...new Set(options.targets)]
    : hasCommand
      ? []
      : DEFAULT_TARGETS;
  const compiling =
    backends.length > 0
      ? backends.map((name) => ({ name, pipeline: onTarget(given[0].pipeline, name) }))
      : given;
  const isRetargeted = !chains || options.targets !== undefined;
  const withChecks = async (target: Target): Promise<Target> => {
    if (run) return withRun(target, run, isRetargeted, { lookup, frameworks });
    if (options.against === undefined) return target;
    return { ...target, pipeline: await comparingOutput(target.pipeline, options.against, lookup) };
  };
  const targets = await Promise.all(compiling.map(withChecks));
  const limits = { seconds: options.timeoutSeconds, maxBytes: options.maxMemoryBytes };
  return {
    input,
    label: options.provenance?.label ?? (name === "-" ? "standard input" : name),
    inputKey,
    namedFiles,
    compiler,
    version,
    release,
    targets,
    run,
    splitMarker,
    limits,
    match,
    log,
    all: options.patch || options.all,
    patch: options.patch,
    quick: options.quick,
    passes: { keep, only, skip },
    lookup,
    frameworks,
  };
}

const DEFAULT_CHAIN: Chain = { commands: [{ program: "iree-compile", flags: [], env: {} }] };

/** Turns each chain of piped commands into a target, which is a named sequence of tools to run on the input. */
async function targetsOf(
  chains: readonly [Chain, ...Chain[]],
  lookup: ToolLookup,
  isLitTest = false,
): Promise<[Target, ...Target[]]> {
  const targetOf = async ({ commands, check }: Chain, suffix: string): Promise<Target> => {
    const pipeline = await findPipeline(commands, lookup);
    const expects = isLitTest ? commands.find((each) => each.expects)?.expects : undefined;
    return {
      name: (targetIn([lastStageOf(pipeline)]) ?? pipeline[0].tool.name) + suffix,
      pipeline,
      check,
      expects,
    };
  };
  const [first, ...rest] = chains;
  return [
    await targetOf(first, ""),
    ...(await Promise.all(rest.map((each, i) => targetOf(each, ` (${i + 2})`)))),
  ];
}

async function withRun(
  target: Target,
  { command, against, againstRun, slower }: RunRequest,
  isRetargeted: boolean,
  { lookup, frameworks }: Pick<Job, "lookup" | "frameworks">,
): Promise<Target> {
  const pipeline = await withRunStage(target.pipeline, command, isRetargeted, lookup);
  const request = { pipeline, run: command, againstRun, isTimed: slower !== undefined, lookup, frameworks };
  return {
    ...target,
    pipeline,
    reference: against === undefined ? undefined : withTiming(await referenceFor(against, request), slower),
  };
}
