import type { Id } from "../../mlir-edit/ir/ir.ts";
import { keyOfTensors, type Call } from "../execute.ts";
import { valueReference, type ValueReference } from "./values.ts";
import type { Tensor } from "../../tensors/tensor.ts";

/** The right results are given, as by `--expected_output`. They are found by the id of the value that is returned. */
export function storedOutputs(expected: ReadonlyMap<Id, Tensor | undefined>): ValueReference {
  const outputsOf = ({ returned = [] }: Call): (Tensor | undefined)[] =>
    returned.map((id) => expected.get(id));
  return valueReference({
    handlesAnyProgram: false,
    keyFor: (call) => keyOfTensors(outputsOf(call)),
    evaluate: (_runner, _source, call) => Promise.resolve({ outputs: outputsOf(call) }),
  });
}
