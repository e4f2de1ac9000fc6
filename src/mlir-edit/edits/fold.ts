/** Exporters compute shapes with long chains of ops. These edits replace such a chain by what it is known to give. */
import { graphOf } from "../ir/graph.ts";
import { edit, newOp, type Id, type Op, type Program, type Value } from "../ir/ir.ts";
import { knownIn, type Known } from "../ir/onnx-shapes.ts";
import { hasTrait, isConstant } from "../ir/traits.ts";
import { builtinTensor, mapDimensions, tensorType } from "../ir/types.ts";
import { rewrite, substituting } from "../ir/walk.ts";
import { withSmallResourcesInline } from "./resources.ts";

const knowledgeOf = (program: Program): ((value: Value) => Known) =>
  knownIn(withSmallResourcesInline(program));

/** Returns a function that gives the constant for an op's result, if the op computes one. */
export function constantsIn(program: Program): (op: Op) => Op | undefined {
  const knownOf = knowledgeOf(program);
  return (op) => {
    const [result] = isConstant(op) ? [] : op.results;
    const elements = result && tensorType(result.type) ? knownOf(result).elements : [];
    const isKnown = result && elements.length > 0 && elements.every((each) => each !== undefined);
    return isKnown ? onnxConstant(result, elements) : undefined;
  };
}

/** Makes the op that defines a tensor as a list of numbers, or as the text of a dense literal. */
export function onnxConstant(result: Value, data: readonly number[] | string): Op {
  const literal = typeof data === "string" ? data : data.length === 1 ? data.join() : `[${data.join(", ")}]`;
  const type = builtinTensor(tensorType(result.type) ?? { shape: [], element: result.type });
  return newOp("torch.operator", {
    results: [result],
    properties: [{ name: "name", value: '"onnx.Constant"' }],
    attributes: [{ name: "torch.onnx.value", value: `dense<${literal}> : ${type}` }],
  });
}

/** Returns the results whose sizes are better known than their types say, each with the more precise type. */
export function refinedResultsIn(program: Program): Map<Op, Value> {
  const [graph, knownOf] = [graphOf(program), knowledgeOf(program)];
  const refined = graph.ops.flatMap((op): [Op, Value][] => {
    const [result] = op.results;
    // Only ONNX ops accept an operand of any type.
    if (!result || !graph.users(result).every((user) => hasTrait(user, "opaque"))) return [];
    const type = mapDimensions(result.type, (size, axis) => `${knownOf(result).shape[axis] ?? size}`);
    return type === result.type ? [] : [[op, { ...result, type }]];
  });
  return new Map(refined);
}

/** Writes the known sizes into the result types of these ops. Returns undefined if that changes no type. */
export function withKnownSizes(program: Program, ids: readonly Id[]): Program | undefined {
  const refined = new Map([...refinedResultsIn(program)].filter(([{ id }]) => ids.includes(id)));
  const values = new Map([...refined.values()].map((value) => [value.id, value]));
  const retyped = rewrite(program, (op) => {
    const result = values.get(op.results[0]?.id ?? -1);
    return substituting(values)(result ? edit(op, { results: op.results.with(0, result) }) : op);
  });
  return values.size > 0 ? retyped : undefined;
}
