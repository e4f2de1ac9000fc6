import type { Id, Program } from "../mlir-edit/ir/ir.ts";
import { isText, printModule, type Module } from "../mlir-edit/module.ts";
import type { Style } from "../mlir-edit/syntax/print.ts";
import type { Blame, Case } from "../reduce/search/case.ts";
import type { Tolerance } from "../tensors/tolerance.ts";
import type { Pipeline } from "../toolchains/pipeline.ts";
import { callOf } from "./data/entry.ts";
import type { OpError, Recorder } from "./data/recorder.ts";
import type { Call } from "./execute.ts";
import type { Failure } from "./failure.ts";
import type { Printer } from "./printer.ts";
import type { ValueReference } from "./references/values.ts";
import type { RunOptions } from "./runner.ts";
import { fromDocument, type Source } from "./source.ts";
import type { Test } from "./test.ts";
import type { OpTime } from "./timing/profile.ts";

/** How the input is run, and what its results are checked against. */
export interface RunPlan {
  /**
   * The function and the arguments with which the original program is run. For an edited program, the call is worked
   * out again from the function that `entry` identifies.
   */
  readonly call: Call;
  /** The id of the function that is run. The field is absent when the program has no generic form. */
  readonly entry?: Id;
  readonly reference?: ValueReference;
  readonly tolerance: Tolerance;
  /**
   * Where the inputs of `call` come from: the `--input` flags, the script's own run of the compiled module, the example
   * inputs of the script's export, or mlir-shrink's generator.
   */
  readonly inputsFrom: "flags" | "script-call" | "script-example" | "made-up";
}

/** Returns the fields of a test that say how to run the program, for the input or for any candidate. */
export function runPartOf(
  { call, entry, reference, tolerance }: RunPlan,
  { program, inputs }: Case<Module>,
): Pick<Test, "call" | "reference" | "tolerance"> {
  if (entry === undefined || isText(program)) return { call };
  return { call: callOf(program, entry, inputs), reference, tolerance };
}

/**
 * Returns the source of expected results, provided that it can evaluate edited programs too. A framework or another
 * target can do that, but a fixed list of expected outputs cannot.
 */
export const referenceForAnyProgram = (plan: RunPlan | undefined): ValueReference | undefined =>
  plan?.reference?.handlesAnyProgram ? plan.reference : undefined;

/** Returns the plan with which to look for a failure. Only a slowdown needs the reference to be timed. */
export const planFor = (failure: Failure | undefined, plan: RunPlan | undefined): RunPlan | undefined =>
  plan?.reference?.timed && !failure?.timing ? { ...plan, reference: plan.reference.timed.values } : plan;

/** A distinct failure of the input, and how to make it show. */
export interface Finding {
  readonly failure: Failure;
  /** If a flag makes every kernel fail this way, this sentence says so. No op of the model is to blame then. */
  readonly flagNote?: string;
  /** The targets on which the failure shows. The failure is reduced on the first, and `pipeline` is for that target. */
  readonly targets: readonly string[];
  readonly pipeline: Pipeline;
  /** How long the input took to fail, and how much of that was the run stage. */
  readonly seconds: number;
  readonly runSeconds?: number;
  /** How the program is run. The field is present only for a failure at run time. */
  readonly plan?: RunPlan;
  readonly inputs?: Case["inputs"];
  /** The part of the input in which the failure was found, if it was found in a part. The reduction starts there. */
  readonly part?: { readonly program: Program; readonly blame: Blame };
  /** Whether the failure has been seen to stay at its op when most of the model is gone, so that its cause is near. */
  readonly isLocal?: boolean;
  /** Whether the reduction starts from the best case of an earlier run, in place of the program that showed the failure. */
  readonly isResumed?: boolean;
  /**
   * What has shown the failure: a run of the whole `input`, a `log` of such a run, a `piece` of the model, the
   * `remainder` of the model without its earlier failures, or a program that is `derived` from a reproducer.
   */
  readonly origin: "input" | "log" | "piece" | "remainder" | "derived";
}

export const isSeenInInput = ({ origin }: Finding): boolean => origin === "input" || origin === "log";

/** How candidates are tested for one failure. */
export interface OracleConfig {
  readonly wanted: Failure;
  /** The case that the reduction starts from. */
  readonly start: Case<Module>;
  /** How long the input took to fail. */
  readonly inputSeconds: number;
  readonly pipeline: Pipeline;
  readonly style: Style;
  readonly printer?: Printer;
  /** The default limits and abort signal of every call. */
  readonly options: RunOptions;
  /** Whether a candidate's verdict may come from the verdict cache. The checks of a result never do. */
  readonly mayRecall?: boolean;
  /**
   * The time limit for running an edited program with the failing commands. The limit is shorter than for the commands
   * that only check the program's validity, because edits often make a program wait for ever.
   */
  readonly candidateRunSeconds?: number;
  /** A healthy program, on which the pipeline must still pass after flags or stages have been removed. */
  readonly healthy?: Source;
  /** Asks the program's framework whether it accepts a case. The answer is no if the framework cannot tell. */
  readonly frameworkAccepts?: (testCase: Case<Module>, signal: AbortSignal) => Promise<boolean>;
  /** How the program is run. The field is present only for a failure at run time. */
  readonly plan?: RunPlan;
  readonly recorder?: Recorder;
  /** For wrong values, this has the error after each op of the starting case. */
  readonly errors?: readonly OpError[];
  /** For a slowdown, this has the times of the starting case's distinct ops. */
  readonly profile?: readonly OpTime[];
}

/** The pipeline with the case's flags, and without the stages that the case has dropped. */
export function pipelineOf([first, ...rest]: Pipeline, { flags, laterFlags = [] }: Case<Module>): Pipeline {
  const later = rest.flatMap((stage, i) => {
    const own = i < laterFlags.length ? laterFlags[i] : stage.flags;
    return own ? { ...stage, flags: own } : [];
  });
  return [{ ...first, flags }, ...later];
}

export function testOf({ pipeline, style, plan }: OracleConfig, testCase: Case<Module>): Test {
  return {
    pipeline: pipelineOf(pipeline, testCase),
    source: fromDocument(printModule(testCase.program, style)),
    ...(plan && runPartOf(plan, testCase)),
  };
}
