import type { Job } from "../input/job.ts";
import { culpritIn } from "../mlir-edit/culprit.ts";
import { privateNames } from "../mlir-edit/edits/names.ts";
import { kindOf } from "../mlir-edit/ir/traits.ts";
import { countOps, isText, printModule, significantKinds, type Module } from "../mlir-edit/module.ts";
import { hasBlob, type Document } from "../mlir-edit/syntax/blobs.ts";
import { triesFor } from "../oracle/check.ts";
import { testOf, type OracleConfig } from "../oracle/config.ts";
import type { Failure } from "../oracle/failure.ts";
import { NEAR_FRAMES } from "../oracle/kinds/crash.ts";
import { rulesOf } from "../oracle/kinds/index.ts";
import type { CheckFacts } from "../oracle/kinds/kind.ts";
import { sharedFlags } from "../oracle/references/printed-output.ts";
import { PASSES } from "../reduce/passes/index.ts";
import { selectPasses } from "../reduce/passes/selection.ts";
import type { ReductionState } from "../reduce/reduction.ts";
import type { FrameworkOpinion } from "../reduce/refinements/refinement.ts";
import { wordsOf } from "../system/flags.ts";
import { clip } from "../system/text.ts";
import { frameworkNamed, frameworkTitle } from "../toolchains/frameworks/frameworks.ts";
import {
  keyOfPipeline,
  lastStageOf,
  runStageIn,
  withoutRunStage,
  type Pipeline,
  type Stage,
} from "../toolchains/pipeline.ts";
import { tensorFlags } from "../toolchains/running.ts";
import { buildIn, commitIn } from "../toolchains/tools.ts";
import { holdsLocalPath } from "../verify/program-paths.ts";
import { linkedFolders, recipeFor, withRunLine, type Recipe } from "../verify/recipe.ts";
import type { Verified } from "../verify/verify.ts";
import { code } from "./render/markdown.ts";
import { slowdownOf } from "./slowdown.ts";
import type { FailureSummary } from "./summary.ts";

export interface ScriptFacts extends CheckFacts {
  readonly release: string;
  /** How many times the script tries a failure that does not always show. */
  readonly tries: number;
}

/** A `Reproducer` holds everything that a failure's files are rendered from, at any point of its reduction. */
export interface Reproducer {
  readonly summary: FailureSummary;
  readonly failure: Failure;
  readonly recipe: Recipe;
  readonly facts: ScriptFacts;
  /** The program, with its RUN line. */
  readonly document: Document;
  readonly output: string;
}

/** `FailureFacts` has what stays the same about a failure while it is reduced. */
export interface FailureFacts extends Pick<
  FailureSummary,
  "dir" | "targets" | "sites" | "modelSizes" | "seenInInput"
> {
  readonly opsBefore: number;
  readonly flagNote?: string;
  /** The budget has run out, so the search may not have tried to drop the flags. */
  readonly isCutShort: boolean;
}

const DATA_REMAINS =
  "Data from the model remains (weights, inputs or recorded values). Check that it may be shared.";
const NAMES_REMAIN = "Names or source locations from the model remain. Check that they may be shared.";
const PATH_REMAINS = "The program names a file by its full path. Check that the path may be shared.";
/** Matches a literal that is data: any list of floats, or more integers than a shape or a permutation has. */
const DATA_LITERAL = /dialect_resources|dense<(\[[^>]*\.|\[([^,>]*,){8}|"0x)/;

export function reproducerOf(
  { release, version, limits, passes, lookup, match, run }: Job,
  { dir, targets, opsBefore, flagNote, sites, modelSizes, seenInInput, isCutShort }: FailureFacts,
  { config, best, blame, notes, opinion, rate }: ReductionState,
  verified?: Verified,
): Reproducer {
  const { wanted, style, plan } = config;
  const { maxBytes } = config.options;
  const failure = verified?.failure ?? wanted;
  const expectations = verified?.outcome.expectations ?? [];
  const outputs = expectations.map((each) => each?.tensor);
  const expected = outputs.some(Boolean) ? tensorFlags(outputs, "expected") : undefined;
  const results = expected?.values.map((value, i) => {
    const { threshold = 0, excused = 0 } = expectations[i] ?? {};
    return { value, threshold, excused };
  });
  const inputsOnly = recipeFor(testOf(config, best), best.program, lookup.cwd);
  const recipe = {
    ...inputsOnly,
    attachments: new Map([...inputsOnly.attachments, ...(expected?.files ?? [])]),
  };
  const document = verified?.document ?? withRunLine(printModule(best.program, style), recipe);

  const runFlags = (pipeline: Pipeline): string[] =>
    wordsOf([...(runStageIn(pipeline)?.flags ?? []), ...recipe.call]);
  const { pipeline, reference } = recipe;
  const [{ toolchain, tool, flags }, ...later] = withoutRunStage(pipeline);
  const shared = sharedFlags(pipeline);
  const framework = plan?.reference?.framework;
  const kinds = significantKinds(best.program);
  const culprit = isText(best.program) ? undefined : culpritIn(best.program, blame.ops, failure.op);
  const op = culprit ? kindOf(culprit) : isText(best.program) && kinds.length <= 3 ? kinds.at(-1) : undefined;
  // The user has never typed a script's inputs, so even one value of them in the command counts as data.
  const isFromScript =
    plan?.inputsFrom !== "made-up" && !!run?.scriptCalls && run.command.inputs.length === 0;
  const keepsData =
    holdsData(document.text) ||
    (passesData(inputsOnly) && !areAllMadeUp(config)) ||
    (isFromScript && inputsOnly.call.some(({ name }) => name === "input"));
  const areFlagsReduced =
    verified &&
    !isCutShort &&
    !rulesOf(failure).isTimed &&
    selectPasses(PASSES, passes).polish.some(({ name }) => name === "flags");
  const summary = {
    dir,
    kind: failure.kind,
    message: failure.message,
    key: wanted.key,
    op: flagNote ? undefined : op,
    opKinds: kinds,
    sites,
    modelSizes,
    seenInInput,
    targets,
    ops: { before: opsBefore, after: countOps(best.program) },
    tool: tool.name,
    compiler: release,
    build: buildIn(version),
    commit: commitIn(version),
    compile: wordsOf(flags),
    laterStages: later.length > 0 ? later.map(stageWords) : undefined,
    comparedWith: lastStageOf(pipeline).comparedWith?.map(stageWords),
    run: plan && runFlags(pipeline),
    reference: reference
      ? {
          compiler: plan?.reference?.release ?? release,
          compile: wordsOf(reference[0].flags),
          run: runFlags(reference),
        }
      : framework && { ...framework, compiler: frameworkTitle(framework), compile: [], run: [] },
    acceptedBy: opinion?.objection === undefined ? opinion : undefined,
    expected: expected?.values,
    thresholds: results?.map(({ threshold }) => threshold),
    slowdown: slowdownOf(config, kinds, verified?.failure),
    match: match && { source: match.source, flags: match.flags },
    limits: { timeoutSeconds: limits.seconds, maxMemoryBytes: maxBytes, tolerance: plan?.tolerance },
    neededFlags: areFlagsReduced
      ? wordsOf(flags.filter((each) => !toolchain.isEssential?.(each) && !shared.has(each)))
      : undefined,
    rate,
    frames: rulesOf(failure).hasStack ? failure.frames?.slice(0, NEAR_FRAMES) : undefined,
    keepsData,
    verified: verified !== undefined,
    isCutShort: isCutShort || undefined,
    notes: [
      ...(flagNote ? [flagNote] : []),
      ...notes,
      ...(verified?.doubts ?? []),
      ...(opinion?.objection === undefined
        ? []
        : [
            `${judgeOf(opinion)} rejects this program, and the larger ones that were tried: ${code(clip(opinion.objection, 300))}`,
          ]),
      ...(rate
        ? [
            `It is flaky: it failed in ${rate.failed} of ${rate.runs} runs. A target that passes may do so by chance.`,
          ]
        : []),
      ...linkedFolders(recipe).map((name) => `A flag names the folder ${name}, which is not in repro.zip.`),
      ...(keepsData ? [DATA_REMAINS] : []),
      ...(holdsNames(document.text, best.program) ? [NAMES_REMAIN] : []),
      ...(holdsLocalPath(document) ? [PATH_REMAINS] : []),
    ],
  };
  const facts = {
    release,
    timeoutSeconds: limits.seconds,
    maxBytes,
    tries: triesFor({ rate }),
    expected: results,
  };
  return {
    summary,
    failure,
    recipe,
    facts,
    document,
    output: verified?.outcome.output || `${failure.details}\n`,
  };
}

const judgeOf = (opinion: FrameworkOpinion): string =>
  [frameworkTitle(opinion), frameworkNamed(opinion.framework)?.checker].filter(Boolean).join(" or ");

const stageWords = ({ tool, flags }: Stage): string[] => [tool.name, ...wordsOf(flags)];

const holdsData = (text: string): boolean => hasBlob(text) || DATA_LITERAL.test(text);

function passesData({ attachments, call }: Recipe): boolean {
  const hasDataFile = [...attachments.keys()].some((name) => /\.(npy|bin|irpa|gguf|safetensors)$/.test(name));
  return hasDataFile || call.some(({ name, value }) => name === "input" && value?.includes(" "));
}

/** A value that is recorded in a model with no weights, on made-up inputs, is none of the user's data. */
function areAllMadeUp({ plan, start, pipeline }: OracleConfig): boolean {
  if (plan?.inputsFrom !== "made-up") return false;
  const { text } = printModule(start.program, "plain");
  return !holdsData(text) && !/parameter/.test(text + keyOfPipeline(pipeline).join());
}

const holdsNames = (text: string, module: Module): boolean =>
  text.includes('loc("') || isText(module) || privateNames(module).length > 0;
