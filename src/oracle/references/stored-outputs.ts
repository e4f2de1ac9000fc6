import type { Id } from "../../mlir-edit/ir/ir.ts";
import { keyOfTensors, type Call } from "../execute.ts";
import { valueReference, type ValueReference } from "./values.ts";
import type { Tensor } from "../../tensors/tensor.ts";

/**
 * A reference whose correct results are given, as by `--expected_output`. Each result is looked up by the id of the
 * returned value.
 */
export function storedOutputs(expected: ReadonlyMap<Id, Tensor | undefined>): ValueReference {
  const outputsOf = ({ returned = [] }: Call): (Tensor | undefined)[] =>
    returned.map((id) => expected.get(id));
  return valueReference({
    handlesAnyProgram: false,
    keyFor: (call) => keyOfTensors(outputsOf(call)),
    evaluate: (_runner, _source, call) => Promise.resolve({ outputs: outputsOf(call) }),
  });
}
