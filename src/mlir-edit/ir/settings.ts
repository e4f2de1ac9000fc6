/** Settings are the axes, modes, strides and flags of an op. With other values, it may no longer be a legal op. */
import type { Graph } from "./graph.ts";
import type { Op, Value } from "./ir.ts";
import { hasTrait, isCall, isConstant, isPure } from "./traits.ts";
import { elementCount, isInteger, isSettingType, isTensor, tensorType } from "./types.ts";

/** Enough for two pads on each of six axes. */
const MAX_ELEMENTS = 12;

/** Whether a value must stay as it is: it may not become an argument, or be replaced by another. */
export function isSetting(graph: Graph, value: Value): boolean {
  const producer = graph.producer(value);
  return isSettingType(value.type) || (!!producer && isConstant(producer) && isUsedAsSetting(graph, value));
}

export const isUsedAsSetting = (graph: Graph, value: Value): boolean =>
  isShort(value.type) && graph.users(value).some((user) => takesAsSetting(graph, user, value));

/** Whether it is a scalar, or a list with about one entry for each axis. */
export const isShort = (type: string): boolean =>
  !isTensor(type) ||
  ((tensorType(type)?.shape.length ?? 2) <= 1 && (elementCount(type) ?? Infinity) <= MAX_ELEMENTS);

export const mayBeShape = (type: string): boolean =>
  isShort(type) && isInteger(tensorType(type)?.element ?? type);

function takesAsSetting(graph: Graph, user: Op, { id, type }: Value): boolean {
  const [first] = user.operands;
  if (!first || first.id === id) return false;
  if (hasTrait(user, "takesSettings")) return true;
  // Nothing is known of this op, and a few integers that follow a tensor are rarely data.
  const isUnknown = !isPure(user) && !isCall(user) && !graph.isTerminator(user) && user.regions.length === 0;
  return (
    isUnknown && isTensor(first.type) && first.type !== type && isInteger(tensorType(type)?.element ?? type)
  );
}
