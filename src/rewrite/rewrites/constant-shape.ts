import { constantsIn, onnxConstant } from "../../mlir-edit/edits/fold.ts";
import { withoutAttributes } from "../../mlir-edit/ir/attributes.ts";
import { graphOf } from "../../mlir-edit/ir/graph.ts";
import { edit, newValue, type Op, type Program } from "../../mlir-edit/ir/ir.ts";
import { knownIn } from "../../mlir-edit/ir/onnx-shapes.ts";
import { isConstant, kindOf } from "../../mlir-edit/ir/traits.ts";
import { tensorType } from "../../mlir-edit/ir/types.ts";
import type { Replacement, Rewrite } from "../rewrite.ts";

/** Exporters compute shapes at run time even where they are known, and the compiler copes better with a constant. */
export const constantShape: Rewrite = {
  propose: (op, { program }) => [...withKnownOperands(op, program), ...withOpenSize(op, program)],
};

function withKnownOperands(op: Op, program: Program): Replacement[] {
  const [graph, constantFor] = [graphOf(program), constantsIn(program)];
  const constants = op.operands.map((operand) => {
    const producer = graph.producer(operand);
    const constant = producer && constantFor(producer);
    return constant && edit(constant, { results: [newValue(operand.type)] });
  });
  const made = constants.filter((constant) => constant !== undefined);
  const operands = op.operands.map((operand, i) => constants[i]?.results[0] ?? operand);
  if (made.length === 0) return [];
  return [{ how: "with a constant in place of a computed shape", ops: [...made, edit(op, { operands })] }];
}

/** A `Reshape` works out one size by itself, which is written as -1. So the model still takes any size there. */
function withOpenSize(op: Op, program: Program): Replacement[] {
  const [[data, shape], [result]] = [op.operands, op.results];
  if (kindOf(op) !== "onnx.Reshape" || !data || !shape || !result || !tensorType(result.type)) return [];
  const producer = graphOf(program).producer(shape);
  const sizes = knownIn(program)(result).shape.map((size) => size ?? -1);
  const isUsable = sizes.length > 0 && !sizes.includes(0) && sizes.filter((size) => size < 0).length <= 1;
  if (!isUsable || (producer && isConstant(producer))) return [];
  const constant = newValue(`!torch.vtensor<[${sizes.length}],si64>`);
  const reshape = withoutAttributes(edit(op, { operands: [data, constant] }), "torch.onnx.allowzero");
  return [{ how: "with a constant shape that has -1", ops: [onnxConstant(constant, sizes), reshape] }];
}
