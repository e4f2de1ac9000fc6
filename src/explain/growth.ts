/**
 * A compile that exceeds a limit usually grows with one dimension. This module measures that growth on sizes that are
 * small enough to compile in seconds.
 */
import { dimensionsOf, resize } from "../mlir-edit/edits/resize.ts";
import type { Program } from "../mlir-edit/ir/ir.ts";
import { testOf } from "../oracle/config.ts";
import { isHang } from "../oracle/failure.ts";
import { rulesOf } from "../oracle/kinds/index.ts";
import { runTest } from "../oracle/run-test.ts";
import { isGeneric } from "../reduce/search/case.ts";
import type { Growth } from "../result/summary.ts";
import type { OpenReproducer } from "./open-reproducer.ts";
import { ownSizes, waysFor, type Way } from "./sizes.ts";
import { isLegal } from "./trial.ts";
import { staticDimensionsIn, type Dimension } from "./variations.ts";

/** The sizes are doubled until a compile takes longer than this. */
const MAX_SECONDS = 6;
const MAX_HALVINGS = 7;
const MAX_DIMENSIONS = 4;
/** A cost counts as growth once it exceeds that of the smallest size by this much. Below that, it is mostly noise. */
const NOTICEABLE = { seconds: 0.25, bytes: 32 << 20 };
/** A prediction holds if the cost is within this factor of it. Its compile may take this many seconds. */
const [TOLERANCE, PREDICTED_SECONDS] = [1.3, 3 * MAX_SECONDS];

type Cost = Growth["costs"][number];

/** Compiles with another size. The cost is infinite if that takes over `seconds`, and absent if it is illegal or fails. */
type CostAt = (size: number, seconds: number) => Promise<number | undefined>;

export const hasGrowth = ({ config: { wanted } }: OpenReproducer): boolean =>
  wanted.stage === "compile" && rulesOf(wanted).limit !== undefined;

/** Returns the growth with each dimension that drives the cost. Run it alone, because it measures time. */
export async function findGrowth(stored: OpenReproducer): Promise<Growth[] | undefined> {
  const { start } = stored.config;
  if (!hasGrowth(stored) || !isGeneric(start)) return undefined;
  const found: Growth[] = [];
  const large = staticDimensionsIn(start.program).filter(({ size }) => size >= 8);
  const measured = new Set<string>();
  for (const dimension of large.slice(0, MAX_DIMENSIONS)) {
    for (const way of [...waysFor(dimension), inProportion(dimension)]) {
      // Two ways that change the same dimensions would measure the same growth twice.
      const changed = changedBy(way, start.program, dimension);
      if (measured.has(changed)) break;
      const growth = await growthWith(stored, start.program, dimension, way);
      if (!growth) continue;
      measured.add(changed);
      found.push(growth);
      break;
    }
  }
  return found;
}

/** Returns a key for the dimensions that change when `way` halves `dimension`. */
function changedBy(way: Way, program: Program, { size }: Dimension): string {
  const halved = staticDimensionsIn(way.resized(program, Math.floor(size / 2)) ?? program);
  return staticDimensionsIn(program)
    .filter((old) => !halved.some((each) => each.what === old.what && each.size === old.size))
    .map(({ what }) => what)
    .join();
}

async function growthWith(
  stored: OpenReproducer,
  program: Program,
  dimension: Dimension,
  way: Way,
): Promise<Growth | undefined> {
  const { size } = dimension;
  const unit = rulesOf(stored.config.wanted).limit === "memory" ? "bytes" : "seconds";
  const [inModel = size] = ownSizes(stored, dimension);
  const costAt: CostAt = (to, seconds) => costOf(stored, way.resized(program, to), unit, seconds);
  const costs: Cost[] = [];
  let stopped: Growth["stopped"];
  for (const each of doublingSizes(size, inModel)) {
    const cost = await costAt(each, MAX_SECONDS);
    if (cost === Infinity) stopped = { size: each, seconds: MAX_SECONDS };
    if (cost === undefined || stopped) break;
    costs.push({ size: each, cost });
  }
  if (costs.length === 0) return undefined;
  const factor = await confirmedFactor(costs, NOTICEABLE[unit], costAt);
  return { what: way.what, unit, costs, stopped, factor, size, inModel };
}

/** Some sizes follow from another, as the length of a spectrum does from that of its signal. They often have one element more. */
const inProportion = ({ what, size }: Dimension): Way => ({
  what: `${what} and the other large sizes in proportion`,
  resized(program, to) {
    const scaled = (old: number): number => Math.floor(((old - (old % 2)) * to) / size) + (old % 2);
    const large = dimensionsOf(program)
      .map(Number)
      .filter((old) => old >= size / 4);
    return resize(program, new Map(large.map((old) => [old, old === size ? to : scaled(old)])));
  },
});

async function costOf(
  stored: OpenReproducer,
  program: Program | undefined,
  unit: Growth["unit"],
  limit: number,
): ReturnType<CostAt> {
  const { config, session } = stored;
  const testCase = program && { ...config.start, program };
  if (!testCase || !(await isLegal(stored, testCase))) return undefined;
  const options = { ...config.options, seconds: limit };
  const {
    failures,
    seconds,
    peakBytes = 0,
  } = await runTest(session.runner, testOf(config, testCase), options);
  if (failures.length > 0) return failures.some(isHang) ? Infinity : undefined;
  return Number((unit === "bytes" ? peakBytes : seconds).toPrecision(3));
}

/**
 * Returns sizes that double from far below `size`, up to about half of the size in the model. They are odd if `size` is,
 * because a compiler chooses its kernels by divisibility.
 */
export function doublingSizes(size: number, inModel: number): number[] {
  const halvings = Math.min(MAX_HALVINGS, Math.floor(Math.log2(size / 2)));
  const least = Math.floor(size / 2 ** halvings);
  const length = halvings + Math.max(0, Math.floor(Math.log2(inModel / size)));
  return Array.from({ length }, (_, i) => (least * 2 ** i) | (size % 2));
}

/**
 * Returns what a doubling multiplies the cost by, beyond the least cost. The last doubling gives the factor, which counts
 * only if it predicts the cost of a larger size.
 */
export async function confirmedFactor(
  costs: readonly Cost[],
  noticeable: number,
  costAt: CostAt,
): Promise<number | undefined> {
  const fixed = Math.min(...costs.map(({ cost }) => cost));
  const [earlier, last] = costs.slice(-2).map(({ size, cost }) => ({ size, cost: cost - fixed }));
  if (!earlier || !last || earlier.cost < noticeable || last.cost < TOLERANCE * earlier.cost)
    return undefined;
  const exponentUpTo = ({ size, cost }: Cost): number =>
    Math.log(cost / earlier.cost) / Math.log(size / earlier.size);
  const size = last.size + earlier.size - (earlier.size % 2);
  const predicted = last.cost * (size / last.size) ** exponentUpTo(last);
  const cost = ((await costAt(size, PREDICTED_SECONDS)) ?? Infinity) - fixed;
  const holds = cost <= predicted * TOLERANCE && cost >= predicted / TOLERANCE;
  return holds ? Number((2 ** exponentUpTo({ size, cost })).toPrecision(2)) : undefined;
}
