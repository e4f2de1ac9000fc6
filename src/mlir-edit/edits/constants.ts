import { DIALECTS } from "../dialects/index.ts";
import { newOp, newValue, type Op } from "../ir/ir.ts";
import { hasTrait } from "../ir/traits.ts";
import { builtinTensor, elementCount, isFloat, isInteger, tensorType } from "../ir/types.ts";

/**
 * Creates a constant of this type that is valid next to `neighbour`. The default value is 1, because dividing by 1 is
 * safe and compilers fold it away less often than 0.
 */
export function constantLike(type: string, neighbour: Op, literalFor = literalOne): Op | undefined {
  const tensor = elementCount(type) === undefined ? undefined : tensorType(type);
  const vectorElement = /^vector<(?:\d+x)*(\w+)>$/.exec(type)?.[1];
  const literal = literalFor(tensor?.element ?? vectorElement ?? type);
  const isLowLevel = hasTrait(neighbour, "lowLevel");
  const name = DIALECTS.map((dialect) =>
    tensor ? dialect.tensorConstant?.(type, neighbour) : dialect.scalarConstant?.(neighbour),
  ).find(Boolean);
  const isComplexScalar = type.startsWith("complex<");
  if (literal === undefined || isComplexScalar || (isLowLevel && !name)) return undefined;
  const scalar = literal === "true" ? literal : `${literal} : ${type}`;
  const value =
    tensor || vectorElement ? `dense<${literal}> : ${tensor ? builtinTensor(tensor) : type}` : scalar;
  return newOp(name ?? "arith.constant", {
    results: [newValue(type)],
    properties: [{ name: "value", value }],
  });
}

export function literalOne(element: string): string | undefined {
  if (element === "i1") return "true";
  if (/^complex<b?f\d+>$/.test(element)) return "(1.0,0.0)";
  return isInteger(element) ? "1" : isFloat(element) ? "1.0" : undefined;
}
