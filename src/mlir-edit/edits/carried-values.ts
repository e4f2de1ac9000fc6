/** A lane is one value's way through an op with regions: an operand, block arguments, yielded values and a result. */
import { updateListAttribute } from "../ir/attributes.ts";
import { kindOf } from "../dialects/ops.ts";
import { edit, type Op, type Value } from "../ir/ir.ts";
import { dropOperands, segmentsOf, without } from "../ir/operands.ts";

/** Positions. Those in `args` and `yields` are for each region in turn. */
export interface CarriedValue {
  readonly operands?: readonly number[];
  readonly args?: readonly (readonly number[])[];
  readonly yields?: readonly (readonly number[])[];
  readonly result?: number;
}

const range = (count: number): number[] => Array.from({ length: Math.max(0, count) }, (_, i) => i);
const perResult = (op: Op, carried: (i: number, count: number) => CarriedValue): CarriedValue[] =>
  range(op.results.length).map((i) => ({ ...carried(i, op.results.length), result: i }));
const branchResults = (op: Op): CarriedValue[] =>
  perResult(op, (i) => ({ yields: op.regions.map(() => [i]) }));
const carriesAll = (op: Op): boolean =>
  op.operands.map(({ type }) => type).join() === op.results.map(({ type }) => type).join();

const LANES: Readonly<Record<string, (op: Op) => CarriedValue[]>> = {
  "scf.for": (op) => perResult(op, (i) => ({ operands: [3 + i], args: [[1 + i]], yields: [[i]] })),
  "scf.while": (op) =>
    carriesAll(op) ? perResult(op, (i) => ({ operands: [i], args: [[i], [i]], yields: [[1 + i], [i]] })) : [],
  "stablehlo.while": (op) => perResult(op, (i) => ({ operands: [i], args: [[i], [i]], yields: [[], [i]] })),
  "torch.prim.Loop": (op) =>
    perResult(op, (i) => ({ operands: [2 + i], args: [[1 + i]], yields: [[1 + i]] })),
  "onnx.Loop": (op) =>
    perResult(op, (i) =>
      2 + i < op.operands.length
        ? { operands: [2 + i], args: [[2 + i]], yields: [[1 + i]] }
        : { yields: [[1 + i]] },
    ),
  ...Object.fromEntries(
    ["scf.if", "scf.index_switch", "stablehlo.if", "stablehlo.case", "torch.prim.If", "onnx.If"].map(
      (name) => [name, branchResults],
    ),
  ),
  "stablehlo.reduce": (op) =>
    perResult(op, (i, count) => ({ operands: [i, count + i], args: [[i, count + i]], yields: [[i]] })),
  "stablehlo.sort": (op) => perResult(op, (i) => ({ operands: [i], args: [[2 * i, 2 * i + 1]] })),
  "util.optimization_barrier": (op) => perResult(op, (i) => ({ operands: [i] })),
  "linalg.generic": (op) => {
    const inputs = segmentsOf(op)[0]?.length ?? 0;
    const outputs = perResult(op, (i) => ({ operands: [inputs + i], args: [[inputs + i]], yields: [[i]] }));
    return [...range(inputs).map((i) => ({ operands: [i], args: [[i]] })), ...outputs];
  },
  "stream.cmd.execute": (op) => {
    const count = segmentsOf(op)[0]?.length ?? 0;
    return range(count).map((i) => ({ operands: [i, count + i], args: [[i]] }));
  },
};

/** The values of these may be replaced by what they start as, because their bodies can use outer values. */
export const isLoop = (op: Op): boolean => /\.(for|while|Loop)$/.test(kindOf(op));

export const carriedValuesOf = (op: Op): CarriedValue[] =>
  op.regions.every((region) => region.length <= 1) ? (LANES[kindOf(op)]?.(op) ?? []) : [];

/** The values that a lane defines. */
export function valuesOf(op: Op, { args = [], result = -1 }: CarriedValue): Value[] {
  const inRegions = args.flatMap((positions, region) =>
    positions.map((i) => op.regions[region]?.[0]?.args[i]),
  );
  return [op.results[result], ...inRegions].filter((value) => value !== undefined);
}

export function dropCarriedValues(op: Op, lanes: readonly CarriedValue[]): Op {
  const positions = (pick: (carried: CarriedValue) => readonly number[] | undefined): Set<number> =>
    new Set(lanes.flatMap((carried) => pick(carried) ?? []));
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
