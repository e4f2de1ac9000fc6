import { attribute } from "../ir/attributes.ts";
import { graphOf } from "../ir/graph.ts";
import type { Op, Program, Value } from "../ir/ir.ts";
import { hasTrait } from "../ir/traits.ts";
import { replaceOps } from "../ir/walk.ts";
import { argumentsOf, changeSignature } from "./signature.ts";

export interface ReturningState {
  readonly program: Program;
  /** What each added result is, such as "the update of @cache". */
  readonly names: readonly string[];
}

/**
 * Makes a function also return the last value that it stores in each global and in each of its arguments, because a
 * runner shows only results. Returns undefined if the function stores nothing that it does not return already.
 */
export function returningState(program: Program, entry: Op): ReturningState | undefined {
  const returned = graphOf(program).soleReturn(entry)?.operands;
  const stores = (entry.regions[0]?.[0]?.ops ?? []).filter((op) => hasTrait(op, "storesState"));
  const lastStored = new Map<string, Value>();
  for (const store of stores) {
    const [value, target] = store.operands;
    const position = argumentsOf(entry).findIndex(({ id }) => id === target?.id);
    const place = attribute(store, "global") ?? (position >= 0 ? `argument ${position}` : undefined);
    if (value && place !== undefined) lastStored.set(place, value);
  }
  const added = [...lastStored].filter(([, value]) => returned?.every(({ id }) => id !== value.id));
  if (added.length === 0) return undefined;
  const changed = changeSignature(entry, { addResults: added.map(([, value]) => value) });
  return {
    program: replaceOps(program, new Map([[entry.id, changed]])),
    names: added.map(([place]) => `the update of ${place}`),
  };
}
