import { DIALECTS } from "../dialects/index.ts";
import { newOp, newValue, type Op } from "../ir/ir.ts";
import { hasTrait } from "../ir/traits.ts";
import { builtinTensor, elementCount, isFloat, isInteger, tensorType } from "../ir/types.ts";

/** A constant of this type that may stand beside `neighbour`. It is 1, which divides safely and folds away less than 0. */
export function constantLike(type: string, neighbour: Op): Op | undefined {
  const tensor = elementCount(type) === undefined ? undefined : tensorType(type);
  const one = literalOne(tensor?.element ?? type);
  if (one === undefined || hasTrait(neighbour, "lowLevel")) return undefined;
  const name = tensor && DIALECTS.map((dialect) => dialect.tensorConstant?.(type, neighbour)).find(Boolean);
  const scalar = one === "true" ? one : `${one} : ${type}`;
  const value = tensor ? `dense<${one}> : ${builtinTensor(tensor)}` : scalar;
  return newOp(name ?? "arith.constant", {
    results: [newValue(type)],
    properties: [{ name: "value", value }],
  });
}

export function literalOne(element: string): string | undefined {
  if (element === "i1") return "true";
  return isInteger(element) ? "1" : isFloat(element) ? "1.0" : undefined;
}
