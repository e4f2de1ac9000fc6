/** This file makes the ops that pass a value on: in another element type, or hidden from the compiler's optimizations. */
import { DIALECTS } from "../dialects/index.ts";
import { newOp, newValue, type Op, type Value } from "../ir/ir.ts";
import { builtinTensor, elementOf, tensorType } from "../ir/types.ts";

export function withElementType(type: string, element: string): string {
  const at = type.lastIndexOf(elementOf(type));
  return type.slice(0, at) + element + type.slice(at + elementOf(type).length);
}

/** Returns the ops that define `target` as `source` in another element type, in the dialect of `neighbour`. */
export function conversionOf(source: Value, target: Value, neighbour: Op): Op[] | undefined {
  const elements = [elementOf(source.type), elementOf(target.type)] as const;
  return DIALECTS.map((dialect) => dialect.conversion?.(source, target, elements, neighbour)).find(Boolean);
}

/** A chain is a list of ops, of which the last defines `result`. */
interface Chain {
  readonly ops: Op[];
  readonly result: Value;
}

function step(name: string, type: string, ...operands: Value[]): Chain {
  const result = newValue(type);
  return { ops: [newOp(name, { operands, results: [result] })], result };
}

/** Returns the ops that put a barrier after a tensor, and the value that comes out of it. */
export function barrierOn(value: Value, neighbour: Op): Chain {
  const tensor = tensorType(value.type);
  if (!tensor || !value.type.startsWith("!torch")) return builtinBarrier(value, neighbour);
  const type = builtinTensor({ ...tensor, element: tensor.element.replace(/^[su]i/, "i") });
  const before = step("torch_c.to_builtin_tensor", type, value);
  const barrier = builtinBarrier(before.result, neighbour);
  const after = step("torch_c.from_builtin_tensor", value.type, barrier.result);
  return { ops: [before, barrier, after].flatMap(({ ops }) => ops), result: after.result };
}

/** A barrier also hides a tensor's dynamic sizes, without which IREE cannot compile. So they are tied to its result. */
function builtinBarrier(value: Value, neighbour: Op): Chain {
  // JAX can run a program only if its barriers are StableHLO's own.
  const dialect = /^(stablehlo|chlo)\./.test(neighbour.name) ? "stablehlo" : "util";
  const barrier = step(`${dialect}.optimization_barrier`, value.type, value);
  const sizes = (tensorType(value.type)?.shape ?? []).flatMap((size, axis) =>
    size === undefined ? sizeOf(value, axis) : [],
  );
  if (sizes.length === 0) return barrier;
  const tied = step(
    "flow.tensor.tie_shape",
    value.type,
    barrier.result,
    ...sizes.map(({ result }) => result),
  );
  return { ops: [...sizes, barrier, tied].flatMap(({ ops }) => ops), result: tied.result };
}

function sizeOf(tensor: Value, axis: number): Chain {
  const index = newValue("index");
  const constant = newOp("arith.constant", {
    results: [index],
    properties: [{ name: "value", value: `${axis} : index` }],
  });
  const { ops, result } = step("tensor.dim", "index", tensor, index);
  return { ops: [constant, ...ops], result };
}
