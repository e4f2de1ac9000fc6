import { argumentsOf } from "../../mlir-edit/edits/signature.ts";
import { attribute } from "../../mlir-edit/ir/attributes.ts";
import { graphOf } from "../../mlir-edit/ir/graph.ts";
import type { Id, Op, Program, Value } from "../../mlir-edit/ir/ir.ts";
import { indexesByData } from "../../mlir-edit/ir/semantics.ts";
import { isFunction, isPrivate, symbolName } from "../../mlir-edit/ir/traits.ts";
import { tensorType } from "../../mlir-edit/ir/types.ts";
import { parseFunctionType } from "../../mlir-edit/syntax/parse.ts";
import type { Case } from "../../reduce/search/case.ts";
import { runtimeElement, seededTensor } from "../../tensors/seeded.ts";
import { crop, isFloating, widthOf, type Tensor } from "../../tensors/tensor.ts";
import { narrowedTypes } from "../../toolchains/iree/run-command.ts";
import type { Call } from "../execute.ts";

/** Whether the runner can pass a value of this type. */
export function isFeedable(type: string): boolean {
  const tensor = tensorType(type);
  return tensor ? widthOf(runtimeElement(tensor.element)) !== undefined : /^(i32|i64|f32)$/.test(type);
}

export function publicFunctions(program: Program): Op[] {
  const graph = graphOf(program);
  return graph.ops.filter(
    (op) => isFunction(op) && graph.isTopLevel(op) && !isPrivate(op) && op.regions[0]?.length,
  );
}

/** The function to call in any version of a program: the user's while it is there, or the one that has replaced it. */
export function entryIn(program: Program, original: Id): Op | undefined {
  const functions = publicFunctions(program);
  return functions.find(({ id }) => id === original) ?? (functions.length === 1 ? functions[0] : undefined);
}

export function callOf(entry: Op | undefined, inputs: ReadonlyMap<Id, Tensor> | undefined): Call {
  if (!entry) return { inputs: [], results: [] };
  const { results } = parseFunctionType(attribute(entry, "function_type") ?? "() -> ()");
  return {
    function: symbolName(entry),
    inputs: argumentsOf(entry).flatMap(({ id }) => inputs?.get(id) ?? []),
    results,
  };
}

/** Looks up the data that values had in `donor`. Returns nothing if the part that computes them does not run. */
export type Recall = (donor: Case, values: readonly Value[]) => Promise<ReadonlyMap<Id, Tensor> | undefined>;

/**
 * Data for each argument of a candidate: what it was given, else what that value really held in one of `donors`.
 * Values that no run can show, from inside a loop say, get seeded data unless they could be indices.
 */
export async function feed(
  candidate: Case,
  entry: Op,
  donors: readonly Case[],
  recall: Recall,
): Promise<Map<Id, Tensor> | undefined> {
  const args = argumentsOf(entry);
  const known = new Map(candidate.inputs);
  for (const donor of donors) {
    const missing = args.filter(({ id }) => !known.has(id));
    const recalled = missing.length > 0 ? await recall(donor, missing) : [];
    if (!recalled) return undefined;
    for (const [id, tensor] of recalled) if (!known.has(id)) known.set(id, tensor);
  }

  const inputs = new Map<Id, Tensor>();
  for (const [position, { id, type }] of args.entries()) {
    const real = known.get(id);
    const tensor = real ? fitted(real, type) : seededTensor(type, position, narrowedTypes(candidate.flags));
    if (!tensor || (!real && !isFloating(tensor.element) && indexesByData(candidate.program)))
      return undefined;
    inputs.set(id, tensor);
  }
  return inputs;
}

function fitted(tensor: Tensor, type: string): Tensor | undefined {
  const shape = tensorType(type)?.shape.map((size, axis) => size ?? tensor.shape[axis] ?? 0);
  return shape ? crop(tensor, shape) : tensor;
}
