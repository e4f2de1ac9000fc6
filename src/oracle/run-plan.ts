import type { Id } from "../mlir-edit/ir/ir.ts";
import { isText, type Module } from "../mlir-edit/module.ts";
import type { Case } from "../reduce/search/case.ts";
import type { Tolerance } from "../tensors/compare.ts";
import { callOf } from "./data/entry.ts";
import type { Call } from "./execute.ts";
import type { Reference } from "./reference.ts";
import type { TestRun } from "./test-run.ts";

/** How the input is run, and what its results are checked against. */
export interface RunPlan {
  /** The input's own call. That of a candidate is worked out from `entry`. */
  readonly call: Call;
  /** The function that is called. Absent when the program has no generic form. */
  readonly entry?: Id;
  readonly reference?: Reference;
  readonly tolerance: Tolerance;
}

/** The part of a test that is about running, for the input or any candidate. */
export function runPartOf(
  { call, entry, reference, tolerance }: RunPlan,
  { program, inputs }: Case<Module>,
): Pick<TestRun, "call" | "reference" | "tolerance"> {
  if (entry === undefined || isText(program)) return { call };
  return { call: callOf(program, entry, inputs), reference, tolerance };
}

/** The plan's reference, if it can also judge candidates that compute something else than the input. */
export const referenceForAnyProgram = (plan: RunPlan | undefined): Reference | undefined =>
  plan?.reference?.handlesAnyProgram ? plan.reference : undefined;
