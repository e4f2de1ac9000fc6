/** The two ways to reduce a failure: in the generic form, or failing that, in the text as it is. */
import { isBytecode } from "../input/job.ts";
import type { Loaded } from "../input/load.ts";
import type { Program } from "../mlir-edit/ir/ir.ts";
import { readDocument } from "../mlir-edit/syntax/blobs.ts";
import { parseText, type TextModule } from "../mlir-edit/text/text-module.ts";
import type { ObservedFailure } from "../observe/observe.ts";
import { blameIn } from "../oracle/blame.ts";
import { isFeedable } from "../oracle/data/feed.ts";
import { Recorder } from "../oracle/data/recorder.ts";
import { isHang } from "../oracle/failure.ts";
import type { OracleConfig } from "../oracle/probe.ts";
import type { Setup } from "../oracle/runner.ts";
import type { Context } from "../session/context.ts";
import { EnvironmentError } from "../system/errors.ts";
import { readHead } from "../system/files.ts";
import { isEssential, settingFor } from "./pass-context.ts";
import { PASSES, TEXT_PASSES } from "./passes/index.ts";
import { chosenPasses } from "./passes/selection.ts";
import type { Course } from "./reduction.ts";

export interface Approach<P> {
  readonly brief: OracleConfig<P>;
  readonly course: Pick<Course<P>, "schedule" | "context" | "blame">;
  /** What the user should know about the result. */
  readonly notes: readonly string[];
}

/** A candidate may take this many times as long as the whole input did, and at least the minimum. */
const TIMES_INPUT = 5;
const MIN_SECONDS = 30;
const MIN_RUN_SECONDS = 0.5;
/** Another target may be much slower to start than the one that fails. */
const MIN_CONTROL_RUN_SECONDS = 2;
/** A run that hangs is mostly stuck for good, so the search believes it early. Only the result has to outlast the timeout. */
const MIN_HANG_SECONDS = 2;

/** With only stored results to compare with, these are the passes that cannot change what a result should be. */
const RESULT_PRESERVING = ["results", "arguments", "flags", "names"];

export async function inGenericForm(
  context: Context,
  sighting: ObservedFailure,
  program: Program,
  { style, printer }: Loaded,
): Promise<Approach<Program>> {
  const { lab, options } = context;
  const { failure: wanted, plan, inputs } = sighting;
  const setup = setupFor(sighting);
  const limits = limitsFor(context, sighting);
  const start = { program, flags: setup.flags, inputs };
  const recorder =
    plan?.entry === undefined
      ? undefined
      : new Recorder(lab, plan.entry, plan.reference ?? setup, {
          ...limits.conditions,
          runSeconds: undefined,
        });

  const located = blameIn(wanted, program, "as-written");
  const wrong =
    wanted.kind === "numerics" && plan?.reference
      ? await recorder?.firstWrong(start, setup, plan.tolerance)
      : undefined;
  const only = plan?.expected && RESULT_PRESERVING.filter((name) => options.only?.includes(name) ?? true);
  const notes = only
    ? [
        "No target gives the expected values, so there is no reference, and all that computes the wrong result had to stay. With --against it can be smaller.",
      ]
    : [];
  return {
    brief: { wanted, start, setup, ...limits, style, printer, plan, recorder },
    course: {
      schedule: chosenPasses(PASSES, { ...options, only: only ?? options.only }),
      context: { ...(await settingFor(context)), ...(plan && { canPass: isFeedable }) },
      blame: { ...located, ops: wrong ?? located.ops },
    },
    notes,
  };
}

export async function asText(context: Context, sighting: ObservedFailure): Promise<Approach<TextModule>> {
  const { job, options } = context;
  if (isBytecode(await readHead(job.path, 4)) || sighting.failure.kind === "numerics") {
    throw new EnvironmentError(
      `${job.name} has no generic form that fails the same way, and this failure cannot be reduced without one. Check that the iree-opt beside the compiler is of the same release.`,
    );
  }
  const setup = setupFor(sighting);
  const start = { program: parseText(await readDocument(job.path)), flags: setup.flags };
  return {
    brief: {
      wanted: sighting.failure,
      start,
      setup,
      ...limitsFor(context, sighting),
      style: "as-written",
      plan: sighting.plan,
    },
    course: {
      schedule: chosenPasses(TEXT_PASSES, options),
      context: { isEssential },
      blame: { ops: [], words: [] },
    },
    notes: [
      "No tool here prints a generic form that fails the same way, so the text was reduced as it is. Shapes and names are unchanged.",
    ],
  };
}

const setupFor = ({ target, plan }: ObservedFailure): Setup =>
  plan ? target.setup : { ...target.setup, runner: undefined };

function limitsFor(
  { job, deadline: signal }: Context,
  { failure, seconds, runSeconds = 0 }: ObservedFailure,
): Pick<OracleConfig<unknown>, "conditions" | "candidateRunSeconds"> {
  const { seconds: timeout = Infinity } = job.conditions;
  if (isHang(failure)) {
    const candidateRunSeconds =
      failure.stage === "run"
        ? Math.min(timeout, Math.max(MIN_HANG_SECONDS, timeout / TIMES_INPUT))
        : undefined;
    return { conditions: { ...job.conditions, signal }, candidateRunSeconds };
  }
  const within = (least: number, took: number): number =>
    Math.min(Math.max(least, TIMES_INPUT * took), timeout);
  return {
    conditions: {
      ...job.conditions,
      signal,
      seconds: within(MIN_SECONDS, seconds),
      runSeconds: within(MIN_CONTROL_RUN_SECONDS, runSeconds),
    },
    candidateRunSeconds: within(MIN_RUN_SECONDS, runSeconds),
  };
}
