/** This file finds the function to call when a program is run. */

import { argumentsOf } from "../../mlir-edit/edits/signature.ts";
import { attribute } from "../../mlir-edit/ir/attributes.ts";
import { graphOf } from "../../mlir-edit/ir/graph.ts";
import type { Id, Op, Program } from "../../mlir-edit/ir/ir.ts";
import { decodeString } from "../../mlir-edit/ir/mentions.ts";
import { isFunction, isPrivate, symbolName } from "../../mlir-edit/ir/traits.ts";
import { parseFunctionType } from "../../mlir-edit/syntax/parse.ts";
import type { Tensor } from "../../tensors/tensor.ts";
import type { Call } from "../execute.ts";

export function publicFunctions(program: Program): Op[] {
  const graph = graphOf(program);
  return graph.ops.filter(
    (op) => isFunction(op) && graph.isTopLevel(op) && !isPrivate(op) && op.regions[0]?.length,
  );
}

/** Returns a function's name in the form that the runner expects, with escapes decoded. */
export const functionName = (op: Op): string => decodeString(symbolName(op) ?? "");

/**
 * Returns the function to call in a candidate: the input's entry function if it still exists, and otherwise the only
 * public function, which has replaced it.
 */
export function entryIn(program: Program, original: Id): Op | undefined {
  const functions = publicFunctions(program);
  return functions.find(({ id }) => id === original) ?? (functions.length === 1 ? functions[0] : undefined);
}

export function callOf(program: Program, original: Id, inputs: ReadonlyMap<Id, Tensor> | undefined): Call {
  const entry = entryIn(program, original);
  if (!entry) return { inputs: [], results: [] };
  return {
    parsed: { program, entry },
    function: functionName(entry),
    inputs: argumentsOf(entry).flatMap(({ id }) => inputs?.get(id) ?? []),
    results: parseFunctionType(attribute(entry, "function_type") ?? "() -> ()").results,
    returned: graphOf(program)
      .soleReturn(entry)
      ?.operands.map(({ id }) => id),
  };
}
