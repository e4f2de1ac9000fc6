import { argumentsOf } from "../mlir-edit/edits/signature.ts";
import type { Program } from "../mlir-edit/ir/ir.ts";
import { builtinTensor, isFloat, tensorType } from "../mlir-edit/ir/types.ts";
import type { Module } from "../mlir-edit/module.ts";
import type { OracleConfig } from "../oracle/config.ts";
import { entryIn } from "../oracle/data/entry.ts";
import type { Case } from "../reduce/search/case.ts";
import { seededTensor } from "../tensors/seeded.ts";
import { countOf, elementReader, isPlain, numbersOf, tensorOf } from "../tensors/tensor.ts";
import { narrowedTypes } from "../toolchains/running.ts";

/**
 * Makes a case with inputs that fit the changed program. The reproducer's data is repeated to fill other shapes,
 * because the failure may need those values. `startOf` chooses the element with which the repetition starts.
 */
export function withFittingInputs(
  { plan }: OracleConfig,
  start: Case<Module>,
  program: Program,
  startOf: (values: Float64Array) => number = () => 0,
): Case | undefined {
  const testCase = { ...start, program };
  const entry = plan?.entry !== undefined && entryIn(program, plan.entry);
  if (!entry) return plan ? undefined : testCase;
  const inputs = argumentsOf(entry).flatMap(({ id, type }, position) => {
    const old = start.inputs?.get(id);
    const blank = seededTensor(type, position, narrowedTypes(start.flags));
    if (!old || !blank || !isPlain(old.element) || old.isScalar)
      return [old ?? blank].flatMap((each) => (each ? [[id, each] as const] : []));
    const shape = tensorType(type)?.shape.map((size, axis) => size ?? old.shape[axis] ?? 2) ?? [];
    const [valueAt, first] = [elementReader(old), startOf(numbersOf(old))];
    return [[id, tensorOf(shape, blank.element, (i) => valueAt((first + i) % countOf(old.shape)))] as const];
  });
  return inputs.length === argumentsOf(entry).length ? { ...testCase, inputs: new Map(inputs) } : undefined;
}

/** Replaces the floats of a case by made-up ones. Repeated data hides a read from the wrong place, and these do not. */
export function withFreshFloats(testCase: Case): Case {
  const inputs = [...(testCase.inputs ?? [])].map(([id, old], position) => {
    const isFloatData = isFloat(old.element) && !old.isScalar;
    return [id, (isFloatData && seededTensor(builtinTensor(old), position, new Map())) || old] as const;
  });
  return { ...testCase, inputs: new Map(inputs) };
}
