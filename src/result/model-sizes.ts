import { graphOf } from "../mlir-edit/ir/graph.ts";
import type { Op, Program } from "../mlir-edit/ir/ir.ts";
import { signatureText } from "../mlir-edit/ir/signature-text.ts";
import { tensorType } from "../mlir-edit/ir/types.ts";
import { isText, survivorsIn, type Module } from "../mlir-edit/module.ts";
import type { ModelSizes } from "./summary.ts";

const MAX_OPS = 4;

/** Returns the sizes that the reproducer's ops have in the model, or undefined if the reduction has changed none. */
export function modelSizesOf(model: Program, result: Module): ModelSizes | undefined {
  if (isText(result)) return undefined;
  const resized = survivorsIn(model, result).flatMap((op) => {
    const sizes = changedSizes(op, graphOf(result).op(op.id) ?? op);
    return sizes.length > 0 ? { op, sizes } : [];
  });
  if (resized.length === 0) return undefined;
  const distinct = new Map(
    resized.flatMap(({ sizes }) => sizes).map((each) => [Object.values(each).join(), each]),
  );
  return {
    types: resized.slice(0, MAX_OPS).map(({ op }) => signatureText(op)),
    sizes: [...distinct.values()],
  };
}

function changedSizes(before: Op, after: Op): ModelSizes["sizes"] {
  const shapesOf = ({ operands, results }: Op): (readonly (number | undefined)[])[] =>
    [...operands, ...results].map(({ type }) => tensorType(type)?.shape ?? []);
  const [old, now] = [shapesOf(before), shapesOf(after)];
  return (old.length === now.length ? now : []).flatMap((shape, i) =>
    shape.flatMap((size, axis) => {
      const inModel = old[i]?.length === shape.length ? old[i][axis] : undefined;
      return size === undefined || inModel === undefined || inModel === size ? [] : { axis, size, inModel };
    }),
  );
}
