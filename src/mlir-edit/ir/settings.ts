/**
 * Settings are the operands that give an op its axes, modes, strides and flags. Changing them can make the op invalid.
 */
import type { Graph } from "./graph.ts";
import type { Op, Value } from "./ir.ts";
import { hasTrait, isCall, isConstant, isPure } from "./traits.ts";
import { elementCount, elementOf, isInteger, isSettingType, isTensor, tensorType } from "./types.ts";

/** The most elements that a setting can have. Twelve is enough for two pads on each of six axes. */
const MAX_ELEMENTS = 12;

/** Returns true if a value is a setting, which must not become an argument or be replaced by another value. */
export function isSetting(graph: Graph, value: Value): boolean {
  const producer = graph.producer(value);
  return isSettingType(value.type) || (!!producer && isConstant(producer) && isUsedAsSetting(graph, value));
}

export const isUsedAsSetting = (graph: Graph, value: Value): boolean =>
  isShort(value.type) && graph.users(value).some((user) => takesAsSetting(graph, user, value));

/** Returns true if the type is not a tensor, or is a tensor small enough to hold about one entry for each axis. */
export const isShort = (type: string): boolean =>
  !isTensor(type) ||
  ((tensorType(type)?.shape.length ?? 2) <= 1 && (elementCount(type) ?? Infinity) <= MAX_ELEMENTS);

export const mayBeShape = (type: string): boolean => isShort(type) && isInteger(elementOf(type));

function takesAsSetting(graph: Graph, user: Op, { id, type }: Value): boolean {
  const [first] = user.operands;
  if (!first || first.id === id) return false;
  if (hasTrait(user, "takesSettings")) return true;
  // For an unknown op, assume that a few integers after a tensor operand are a setting, since they are rarely data.
  const isUnknown = !isPure(user) && !isCall(user) && !graph.isTerminator(user) && user.regions.length === 0;
  return isUnknown && isTensor(first.type) && first.type !== type && isInteger(elementOf(type));
}
