import type { Id } from "../../mlir-edit/ir/ir.ts";
import { keyOfTensors, type Call } from "../execute.ts";
import { valueReference, type ValueReference } from "./values.ts";
import type { Tensor } from "../../tensors/tensor.ts";

/**
 * Checks a program's results against fixed expected outputs, such as those of `--expected_output`. `expected` is keyed
 * by the id of the SSA value that the function returns, and not by position, so that each output still finds its result
 * after an edit has removed other results. `thresholds` has the absolute error that each result may have, if known.
 */
export function storedOutputs(
  expected: ReadonlyMap<Id, Tensor | undefined>,
  thresholds?: ReadonlyMap<Id, number | undefined>,
): ValueReference {
  const outputsOf = ({ returned = [] }: Call): (Tensor | undefined)[] =>
    returned.map((id) => expected.get(id));
  const thresholdsOf = ({ returned = [] }: Call): (number | undefined)[] =>
    returned.map((id) => thresholds?.get(id));
  return valueReference({
    handlesAnyProgram: false,
    keyFor: (call) => [...keyOfTensors(outputsOf(call)), ...thresholdsOf(call).map(String)],
    evaluate: (_runner, _source, call) =>
      Promise.resolve({ outputs: outputsOf(call), thresholds: thresholdsOf(call) }),
  });
}
