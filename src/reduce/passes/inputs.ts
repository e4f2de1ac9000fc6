import type { Id } from "../../mlir-edit/ir/ir.ts";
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
import { sweep, type Pass } from "../search/pass.ts";

/** A splat is one of the tensor's own values, so it is in range for whatever that indexes. */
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
        (best) => [...(best.inputs ?? [])].filter(([, tensor]) => simplify(tensor)).map(([id]) => id),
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
