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

/** Returns the ops that put a barrier after a tensor, and the value that comes out of it. */
export function barrierOn(value: Value, neighbour: Op): { ops: Op[]; result: Value } {
  const step = (name: string, operand: Value, result: Value): Op =>
    newOp(name, { operands: [operand], results: [result] });
  const [tensor, result] = [tensorType(value.type), newValue(value.type)];
  // JAX can run a program only if its barriers are StableHLO's own.
  const barrier = `${/^(stablehlo|chlo)\./.test(neighbour.name) ? "stablehlo" : "util"}.optimization_barrier`;
  if (!tensor || !value.type.startsWith("!torch")) return { ops: [step(barrier, value, result)], result };
  const type = builtinTensor({ ...tensor, element: tensor.element.replace(/^[su]i/, "i") });
  const [before, after] = [newValue(type), newValue(type)];
  const ops = [
    step("torch_c.to_builtin_tensor", value, before),
    step(barrier, before, after),
    step("torch_c.from_builtin_tensor", after, result),
  ];
  return { ops, result };
}
