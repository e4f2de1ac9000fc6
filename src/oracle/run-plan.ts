import { graphOf } from "../mlir-edit/ir/graph.ts";
import type { Id, Program } from "../mlir-edit/ir/ir.ts";
import { isText, type Module } from "../mlir-edit/module.ts";
import type { Case } from "../reduce/search/case.ts";
import type { Tolerance } from "../tensors/compare.ts";
import type { Tensor } from "../tensors/tensor.ts";
import { callOf, entryIn, feed, type Recall } from "./data/feed.ts";
import type { Call } from "./execute.ts";
import type { Setup } from "./runner.ts";
import type { TestRun } from "./test-run.ts";

/** How the input is run, and what its results are checked against. */
export interface RunPlan {
  readonly call: Call;
  /** The function that is called. Absent when the program has no generic form. */
  readonly entry?: Id;
  readonly reference?: Setup;
  /** By the id of the value that is returned. */
  readonly expected?: ReadonlyMap<Id, Tensor>;
  readonly tolerance: Tolerance;
}

/** The part of a trial that is about running, for any version of the program. */
export function runPart(
  { call, entry, reference, expected, tolerance }: RunPlan,
  { program, inputs }: Case<Module>,
): Omit<TestRun, "setup" | "source"> {
  if (entry === undefined || isText(program)) return { call };
  const fn = entryIn(program, entry);
  const returned = (fn && graphOf(program).soleReturn(fn)?.operands) ?? [];
  return {
    call: callOf(fn, inputs),
    reference,
    tolerance,
    expected: expected && returned.map(({ id }) => expected.get(id)),
  };
}

/** The candidate with data for all its arguments, or nothing if there is none to be had. */
export async function withInputs<P extends Module>(
  candidate: Case<P>,
  donors: readonly Case<P>[],
  { entry }: RunPlan,
  recall?: Recall,
): Promise<Case<P> | undefined> {
  if (entry === undefined || !recall || isText(candidate.program)) return candidate;
  const generic = (subject: Case<P>): Case<Program> => subject as Case<Program>;
  // Even a failure in an initializer keeps a function, or the reproducer would still fail once the bug is fixed.
  const fn = entryIn(candidate.program, entry);
  const inputs = fn && (await feed(generic(candidate), fn, donors.map(generic), recall));
  return inputs && { ...candidate, inputs };
}
