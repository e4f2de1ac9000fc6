/**
 * This file builds the configuration for reducing a failure. The reduction works on the program parsed from MLIR's
 * generic form if possible, and otherwise on the original text.
 */

import { passes } from "../oracle/check.ts";
import { CLEARLY_WRONG } from "../oracle/kinds/numerics.ts";
import { excessOf, mainRatioIn, profileOf } from "../oracle/timing/profile.ts";
import { beforeDeadline } from "../system/scope.ts";
import { FrameworkFinder } from "../toolchains/frameworks/finder.ts";
import { isBytecode, type InputFile } from "../input/file.ts";
import type { Job } from "../input/job.ts";
import { loadWith, type ParsedInput } from "../input/load.ts";
import { cut } from "../mlir-edit/edits/cut.ts";
import { argumentsOf } from "../mlir-edit/edits/signature.ts";
import { graphOf } from "../mlir-edit/ir/graph.ts";
import type { Id, Op, Program } from "../mlir-edit/ir/ir.ts";
import { hasSignature } from "../mlir-edit/ir/traits.ts";
import type { Module } from "../mlir-edit/module.ts";
import { readDocument } from "../mlir-edit/syntax/blobs.ts";
import { print } from "../mlir-edit/syntax/print.ts";
import { parseText, type TextModule } from "../mlir-edit/text/text-module.ts";
import { blameIn } from "../oracle/blame.ts";
import { limitsToShow } from "../oracle/candidate-limits.ts";
import { referenceForAnyProgram, type Finding, type OracleConfig } from "../oracle/config.ts";
import { isFeedable } from "../oracle/data/feed.ts";
import { Recorder, type OpError } from "../oracle/data/recorder.ts";
import { isHang, needsReference } from "../oracle/failure.ts";
import { rulesOf } from "../oracle/kinds/index.ts";
import type { Limits } from "../oracle/outcome.ts";
import { Printer } from "../oracle/printer.ts";
import type { Runner, RunOptions } from "../oracle/runner.ts";
import { fromDocument, type Source } from "../oracle/source.ts";
import { pipelineReference } from "../oracle/references/pipeline.ts";
import { sharedFlags } from "../oracle/references/printed-output.ts";
import type { Session } from "../session/session.ts";
import { EnvironmentError } from "../system/errors.ts";
import { readHead } from "../system/files.ts";
import { isNotLowered } from "../toolchains/messages.ts";
import { withoutRunStage, type Pipeline, type Stage } from "../toolchains/pipeline.ts";
import { PASSES, TEXT_PASSES } from "./passes/index.ts";
import { sample } from "./passes/sample.ts";
import { selectPasses } from "./passes/selection.ts";
import { NO_BLAME, type Blame, type Case } from "./search/case.ts";
import { idsOf, type PassContext } from "./search/pass.ts";
import type { Schedule } from "./search/schedule.ts";

export interface ReductionConfig<P extends Module> extends OracleConfig {
  readonly start: Case<P>;
  readonly blame: Blame;
  readonly schedule: Schedule<P>;
  readonly context: PassContext;
  readonly frameworks: FrameworkFinder;
  /** What the user should know about the result. */
  readonly notes: readonly string[];
}

export type Settings = Pick<Job, "limits" | "passes" | "frameworks">;

/**
 * The time limit for testing a reduced program is this many times the time that the original input took, subject to a
 * fixed minimum.
 */
const TIMES_INPUT = 5;
const MIN_SECONDS = 30;
const MIN_RUN_SECONDS = 0.5;
/**
 * The minimum time limit for running a program on a second target, which checks that an edit kept the program valid.
 * The limit is generous because that target may be much slower to start than the one that fails.
 */
const MIN_CONTROL_RUN_SECONDS = 2;

/**
 * These reduction passes never change the values that a program computes. Only they are used when the expected outputs
 * are fixed data, which cannot be recomputed for an edited program.
 */
const RESULT_PRESERVING = ["results", "arguments", "flags", "names"];

const NO_REFERENCE =
  "No target or framework gives the expected values, so there is no reference, and all that computes the wrong result had to stay. With --against it can be smaller.";
const AS_TEXT =
  "No tool here prints a generic form that fails the same way, so the text was reduced as it is. Shapes and names are unchanged.";

export async function genericConfig(
  { limits, passes: selection, frameworks }: Settings,
  { runner, recordings, scope, notify }: Session,
  finding: Finding,
  { program: whole, style, printer }: Pick<ParsedInput, "program" | "style" | "printer">,
): Promise<ReductionConfig<Program>> {
  const { failure, pipeline, plan, inputs, part } = finding;
  const program = part?.program ?? whole;
  const common = commonConfig(finding, limits, scope.deadline);
  const start = { program, ...flagsOf(pipeline), inputs };
  const [reference, failing] = [referenceForAnyProgram(plan), pipelineReference(pipeline)];
  const options = { ...common.options, runSeconds: undefined };
  const recorder =
    plan?.entry === undefined
      ? undefined
      : new Recorder({ runner, recordings, entry: plan.entry, reference: reference ?? failing, options });

  // The framework is started in the background. If starting fails, the first step that needs it gets the error.
  scope.track(frameworks.of(program)).catch(() => undefined);

  const located = part?.blame ?? blameIn(failure, program, "as-written");
  const hasWrongValues = rulesOf(failure).comparesResults && plan && reference;
  const errors = hasWrongValues ? await recorder?.errorsAlong(start, failing, plan.tolerance) : undefined;
  const { isTimed } = rulesOf(failure);
  const isOfModel = finding.origin !== "derived" && !finding.isResumed;
  const profiling = isTimed &&
    isOfModel &&
    recorder &&
    plan?.entry !== undefined && { recorder, entry: plan.entry };
  if (profiling) notify("Timing the model's ops one by one, on both sides");
  const profile = profiling
    ? await beforeDeadline(scope, () =>
        profileOf(start, { ...profiling, runner, pipeline, reference, options }),
      )
    : undefined;
  const suspects = errors
    ? firstWrong(errors)
    : profile?.filter((each) => excessOf(each) > 0).map(({ op }) => op.id);
  const mustKeepResults = plan?.reference !== undefined && !reference;
  const only = mustKeepResults
    ? RESULT_PRESERVING.filter((name) => selection.only?.includes(name) ?? true)
    : selection.only;
  // A sample of the whole program could only lead away from a cause that is known to be near the error.
  const skip = finding.isLocal ? [...(selection.skip ?? []), sample.name] : selection.skip;
  return {
    ...common,
    wanted:
      profile && failure.timing ? { ...failure, opRatio: mainRatioIn(profile, failure.timing) } : failure,
    start,
    style,
    printer,
    recorder,
    healthy: await healthyProgram(runner, finding, program, options),
    frameworks,
    blame: { ...located, ops: suspects ?? located.ops },
    errors,
    profile,
    schedule: selectPasses(PASSES, { ...selection, only, skip }),
    context: {
      ...common.context,
      ...(isTimed && { isEssential: () => true }),
      canBeArgument: isExecuted(pipeline, program) ? () => false : plan && isFeedable,
      opt: await passRunnerOf(pipeline[0], runner, scope.deadline),
    },
    notes: [mustKeepResults ? NO_REFERENCE : [], plan?.reference?.note ?? []].flat(),
  };
}

/** A slight error may be a flip that rounding has caused, so the first clear one is preferred. */
function firstWrong(errors: readonly OpError[]): Id[] {
  const first =
    errors.find(({ severity }) => severity >= CLEARLY_WRONG) ?? errors.find(({ severity }) => severity > 0);
  return first ? [first.op.id] : [];
}

export async function textConfig(
  { limits, passes: selection, frameworks }: Settings,
  { scope }: Session,
  finding: Finding,
  { name, path }: InputFile,
): Promise<ReductionConfig<TextModule>> {
  if (isBytecode(await readHead(path, 4)) || needsReference(finding.failure)) {
    throw new EnvironmentError(
      `${name} has no generic form that fails the same way, and this failure cannot be reduced without one. Check that the iree-opt beside the compiler is of the same release.`,
    );
  }
  return {
    ...commonConfig(finding, limits, scope.deadline),
    start: { program: parseText(await readDocument(path)), ...flagsOf(finding.pipeline) },
    style: "as-written",
    frameworks,
    blame: NO_BLAME,
    schedule: selectPasses(TEXT_PASSES, selection),
    notes: [AS_TEXT],
  };
}

function flagsOf(pipeline: Pipeline): Pick<Case, "flags" | "laterFlags"> {
  const [first, ...later] = withoutRunStage(pipeline);
  return { flags: first.flags, laterFlags: later.map(({ flags }) => flags) };
}

const PLAIN_FUNCTION = fromDocument({
  text: "func.func @f(%a: i32) -> i32 {\n  %b = arith.addi %a, %a : i32\n  return %b : i32\n}\n",
});

/**
 * Finds a program that compiles successfully, and that must still compile whenever the command's flags are reduced. If
 * the bug is that an op was not lowered, then dropping the lowering passes would give the same message even after the
 * bug is fixed. Requiring this program to compile prevents that. The program is the input without the op, or else a
 * trivial function.
 */
async function healthyProgram(
  runner: Runner,
  { failure, pipeline }: Finding,
  program: Program,
  options: RunOptions,
): Promise<Source | undefined> {
  if (!failure.position || !isNotLowered(failure.message)) return undefined;
  const named = graphOf(program).ops.filter(({ name }) => name === failure.op);
  const rest = fromDocument(print(cut(program, idsOf(named), { cutSupport: true }), "plain"));
  for (const source of [rest, PLAIN_FUNCTION])
    if (await passes(runner, { pipeline, source }, options)) return source;
  return undefined;
}

/**
 * Returns true if the commands may execute the program without passing it arguments. A user's test script is assumed to
 * do so if the program has a `main` function that takes none.
 */
function isExecuted(pipeline: Pipeline, program: Program): boolean {
  const isMain = (op: Op): boolean => hasSignature(op) && argumentsOf(op).length === 0;
  return pipeline.some(
    ({ toolchain }) =>
      toolchain.executes || (toolchain.isTestScript && graphOf(program).symbolsNamed("main").some(isMain)),
  );
}

function commonConfig(
  { failure: wanted, pipeline, plan, seconds, runSeconds = 0 }: Finding,
  limits: Limits,
  signal: AbortSignal,
): Pick<
  ReductionConfig<Module>,
  "wanted" | "inputSeconds" | "pipeline" | "plan" | "context" | "options" | "candidateRunSeconds"
> {
  const common = { wanted, inputSeconds: seconds, pipeline, plan, context: commandRules(pipeline) };
  const { seconds: timeout = Infinity } = limits;
  const clampSeconds = (min: number, wanted: number): number => Math.min(timeout, Math.max(min, wanted));
  if (isHang(wanted)) return { ...common, options: { ...limits, signal } };
  const options = {
    ...limitsToShow(wanted, limits),
    signal,
    seconds: clampSeconds(MIN_SECONDS, TIMES_INPUT * seconds),
    runSeconds: clampSeconds(MIN_CONTROL_RUN_SECONDS, TIMES_INPUT * runSeconds),
  };
  return {
    ...common,
    options,
    candidateRunSeconds: clampSeconds(MIN_RUN_SECONDS, TIMES_INPUT * runSeconds),
  };
}

/** Returns the rules for which flags and stages the passes must leave in place. */
function commandRules(pipeline: Pipeline): Pick<PassContext, "isEssential" | "canDropStage"> {
  const [stages, shared] = [withoutRunStage(pipeline), sharedFlags(pipeline)];
  return {
    isEssential(each) {
      const { toolchain } = stages.find(({ flags }) => flags.includes(each)) ?? stages[0];
      // The flag that turns threads off must stay if mlir-shrink added it to make a flaky failure reliable. Flags are
      // compared by object identity, so the same flag may still be dropped if the user supplied it.
      return each === toolchain.singleThreaded || shared.has(each) || !!toolchain.isEssential?.(each);
    },
    canDropStage: (position) =>
      position > 0 &&
      position < stages.length - 1 &&
      !stages[position]?.flags.some((each) => shared.has(each)),
  };
}

async function passRunnerOf(stage: Stage, runner: Runner, signal: AbortSignal): Promise<PassContext["opt"]> {
  const passes = await stage.toolchain.listPasses?.(stage.tool, runner.config);
  if (!passes) return undefined;
  return {
    isPass: ({ name }) => passes.has(name),
    async apply(program, flags) {
      const printer = new Printer(runner, { ...stage, flags });
      return (await loadWith(printer, fromDocument(print(program, "plain")), signal)).program;
    },
  };
}
