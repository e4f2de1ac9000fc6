import { argumentsOf } from "../../mlir-edit/edits/signature.ts";
import { graphOf } from "../../mlir-edit/ir/graph.ts";
import type { Id } from "../../mlir-edit/ir/ir.ts";
import { isUsedAsSetting } from "../../mlir-edit/ir/settings.ts";
import { isPacked } from "../../tensors/packed.ts";
import {
  countOf,
  elementReader,
  isFloating,
  isPlain,
  isSplat,
  splatOf,
  tensorOf,
  type Tensor,
} from "../../tensors/tensor.ts";
import type { Case } from "../search/case.ts";
import { idsOf, sweep, type Pass } from "../search/pass.ts";

/** A splat repeats one of the tensor's own values, so if the tensor holds indices, they stay in range. */
const SIMPLIFICATIONS: readonly ((tensor: Tensor) => Tensor | undefined)[] = [
  (tensor) => (isSplat(tensor) ? undefined : splatOf(tensor, 0)),
  (tensor) => (isSplat(tensor) ? undefined : splatOf(tensor, countOf(tensor.shape) - 1)),
  rounded,
];

export const inputs: Pass = {
  name: "inputs",
  description: "make the data that a run is fed simpler, so that it fits on the command line",
  async run(search) {
    for (const simplify of SIMPLIFICATIONS) {
      await sweep(
        search,
        (best) => dataOf(best).flatMap(([id, tensor]) => (simplify(tensor) ? id : [])),
        (chunk: readonly Id[]) => (best) => ({
          ...best,
          inputs: new Map(
            [...(best.inputs ?? [])].map(([id, tensor]) => [
              id,
              (chunk.includes(id) && simplify(tensor)) || tensor,
            ]),
          ),
        }),
      );
    }
  },
};

/**
 * Returns the inputs that may be simplified. Inputs that the model uses as settings, such as axes or pads, are left
 * out, and so are those whose elements share bytes.
 */
function dataOf({ program, inputs = new Map<Id, Tensor>() }: Case): [Id, Tensor][] {
  const graph = graphOf(program);
  const settings = idsOf(graph.ops.flatMap(argumentsOf).filter((arg) => isUsedAsSetting(graph, arg)));
  return [...inputs].filter(([id, { element }]) => !settings.includes(id) && !isPacked(element));
}

function rounded(tensor: Tensor): Tensor | undefined {
  const isUniform = isSplat(tensor);
  const isSmall = isUniform || countOf(tensor.shape) <= 64;
  if (!isSmall || !isFloating(tensor.element) || !isPlain(tensor.element)) return undefined;
  const elementAt = elementReader(tensor);
  const round = (i: number): number => Number(Number(elementAt(i)).toPrecision(2));
  const first = tensor.data.length > 0 ? round(0) : 0;
  const { data } = tensorOf(tensor.shape, tensor.element, isUniform ? () => first : round);
  return data.equals(tensor.data) ? undefined : { ...tensor, data };
}
