/** This file edits the values that an op passes through its regions, such as loop-carried values. */
import type { CarriedValue } from "../dialects/dialect.ts";
import { DIALECTS } from "../dialects/index.ts";
import { updateListAttribute } from "../ir/attributes.ts";
import { edit, type Op, type Value } from "../ir/ir.ts";
import { dropOperands, without } from "../ir/operands.ts";
import { kindOf } from "../ir/traits.ts";

export function carriedValuesOf(op: Op): CarriedValue[] {
  if (op.regions.some((region) => region.length > 1)) return [];
  return DIALECTS.flatMap(({ carriedValues }) => carriedValues?.[kindOf(op)]?.(op) ?? []);
}

/** Returns the op result and the block arguments that represent a carried value. */
export function valuesOf(op: Op, { args = [], result = -1 }: CarriedValue): Value[] {
  const inRegions = args.flatMap((positions, region) =>
    positions.map((i) => op.regions[region]?.[0]?.args[i]),
  );
  return [op.results[result], ...inRegions].filter((value) => value !== undefined);
}

export function dropCarriedValues(op: Op, dropped: readonly CarriedValue[]): Op {
  const positions = (pick: (carried: CarriedValue) => readonly number[] | undefined): Set<number> =>
    new Set(dropped.flatMap((carried) => pick(carried) ?? []));
  const operands = positions((carried) => carried.operands);
  const regions = op.regions.map((region, r) =>
    region.map((block) => ({
      ...block,
      args: without(
        block.args,
        positions((carried) => carried.args?.[r]),
      ),
      ops: block.ops.map((inner) =>
        inner === block.ops.at(-1)
          ? dropOperands(
              inner,
              positions((carried) => carried.yields?.[r]),
            )
          : inner,
      ),
    })),
  );
  const narrowed = updateListAttribute(dropOperands(op, operands), "indexing_maps", (maps) =>
    without(maps, operands),
  );
  return edit(narrowed, {
    regions,
    results: without(
      op.results,
      positions(({ result }) => (result === undefined ? [] : [result])),
    ),
  });
}
