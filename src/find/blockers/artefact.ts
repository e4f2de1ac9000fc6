/**
 * Removing ops from a model can cause a failure that the model itself does not have. This module detects those
 * failures, which are called artefacts.
 */
import { isolateWithShapes, withShapeOps } from "../../mlir-edit/edits/isolate.ts";
import { graphOf } from "../../mlir-edit/ir/graph.ts";
import type { Op, Program, Value } from "../../mlir-edit/ir/ir.ts";
import { mayBeShape } from "../../mlir-edit/ir/settings.ts";
import { isConstant } from "../../mlir-edit/ir/traits.ts";
import { allOps } from "../../mlir-edit/ir/walk.ts";
import { FailureOracle, NO_RETRIES } from "../../oracle/oracle.ts";
import type { ReductionConfig } from "../../reduce/config.ts";
import { around } from "../../reduce/passes/slice.ts";
import type { Verdict } from "../../reduce/search/case.ts";
import { idsOf } from "../../reduce/search/pass.ts";
import type { Session } from "../../session/session.ts";
import type { Pattern } from "./pattern.ts";

/** A place test runs some ops of a program on their own, and says whether they show the failure under reduction. */
export type PlaceTest = (program: Program, ops: readonly Op[]) => Promise<Verdict["kind"]>;

export function placeTestOf(config: ReductionConfig<Program>, { runner, scope }: Session): PlaceTest {
  const oracle = new FailureOracle(runner, config);
  const request = { parent: config.start, needsControl: false, signal: scope.deadline };
  return async (whole, ops) => {
    const program = isolateWithShapes(whole, ops, config.context);
    return program ? (await oracle.test({ ...config.start, program }, request, NO_RETRIES)).kind : "invalid";
  };
}

export interface Surroundings {
  readonly model: Program;
  /** The part of the model that has shown the failure. */
  readonly part: Program;
  /** If the failing program is a small excerpt that was compiled on its own, this is the program it was taken from. */
  readonly around?: Program;
}

export async function isArtefact(
  pattern: Pattern,
  surroundings: Surroundings,
  test: PlaceTest,
): Promise<boolean> {
  const { model, part, around: whole } = surroundings;
  if (isChangedByCuts(pattern, model, part)) return true;
  return whole ? passesInContext(pattern, whole, test) : usesBrokenShape(pattern, model, part);
}

/**
 * Returns whether any step in computing a shape for the failing ops has been removed. This is asked only of a failure
 * that no small excerpt has shown. Ops like the failing ones have then compiled with their shapes intact.
 */
function usesBrokenShape({ ops }: Pattern, model: Program, part: Program): boolean {
  return withShapeOps(graphOf(model), ops).some((op) => !isConstant(op) && !graphOf(part).op(op.id));
}

/** Returns whether the failure goes away when its ops are tested together with their neighbours in the model. */
async function passesInContext({ ops }: Pattern, model: Program, test: PlaceTest): Promise<boolean> {
  const graph = graphOf(model);
  return (await test(model, around(graph, graph.find(idsOf(ops)), 2, 1))) === "passes";
}

/**
 * Returns whether cutting the model down to `part` changed what the failing ops receive, which could itself cause a
 * failure. Such a change gives one of those ops a different operand, or removes the op that computes a shape for it.
 */
function isChangedByCuts({ ops }: Pattern, model: Program, part: Program): boolean {
  const [before, after] = [graphOf(model), graphOf(part)];
  const isLostShape = (value: Value): boolean =>
    mayBeShape(value.type) && !!before.producer(value) && !after.producer(value);
  return allOps(ops).some(({ id, operands }) =>
    after.op(id)?.operands.some((value, i) => value.id !== operands[i]?.id || isLostShape(value)),
  );
}
