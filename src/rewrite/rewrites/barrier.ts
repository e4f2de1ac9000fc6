import { barrierOn } from "../../mlir-edit/edits/conversions.ts";
import { graphOf } from "../../mlir-edit/ir/graph.ts";
import { edit, type Op, type Value } from "../../mlir-edit/ir/ir.ts";
import { positionsWhere } from "../../mlir-edit/ir/operands.ts";
import { isSetting } from "../../mlir-edit/ir/settings.ts";
import { hasTrait } from "../../mlir-edit/ir/traits.ts";
import { isTensor, tensorType } from "../../mlir-edit/ir/types.ts";
import type { Replacement, Rewrite } from "../rewrite.ts";

/** A barrier keeps the compiler from fusing an op with the op that gives it an operand, and from folding the two. */
export const barrier: Rewrite = {
  isExact: true,
  needsWeights: true,
  propose(op, { program }) {
    const graph = graphOf(program);
    const isComputed = (operand: Value): boolean => {
      const producer = graph.producer(operand);
      return (
        !!producer &&
        !!tensorType(operand.type) &&
        !isSetting(graph, operand) &&
        !hasTrait(producer, "uninitialized")
      );
    };
    const positions = op.results.some(({ type }) => isTensor(type))
      ? [...positionsWhere(op.operands, isComputed)]
      : [];
    return [
      ...positions.map((position) =>
        withBarriers(op, [position], `with a barrier before its operand ${position}`),
      ),
      ...(positions.length > 1 ? [withBarriers(op, positions, "with a barrier before each operand")] : []),
    ];
  },
};

function withBarriers(op: Op, positions: readonly number[], how: string): Replacement {
  const barriers = op.operands.map((operand, i) =>
    positions.includes(i) ? barrierOn(operand, op) : { ops: [], result: operand },
  );
  return {
    how,
    ops: [
      ...barriers.flatMap(({ ops }) => ops),
      edit(op, { operands: barriers.map(({ result }) => result) }),
    ],
  };
}
