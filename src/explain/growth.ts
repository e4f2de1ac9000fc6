/**
 * A compile that exceeds a limit usually grows with one dimension. This module measures that growth on sizes that are
 * small enough to compile in seconds.
 */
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
/** Two doublings show one rule if their factors are within this factor of each other. */
const AGREEMENT = 1.6;

export const hasGrowth = ({ config: { wanted } }: OpenReproducer): boolean =>
  wanted.stage === "compile" && rulesOf(wanted).limit !== undefined;

/** Returns the growth with each dimension that drives the cost. Run it alone, because it measures time. */
export async function findGrowth(stored: OpenReproducer): Promise<Growth[] | undefined> {
  const { start } = stored.config;
  if (!hasGrowth(stored) || !isGeneric(start)) return undefined;
  const found = new Map<string, Growth>();
  const large = staticDimensionsIn(start.program).filter(({ size }) => size >= 8);
  for (const dimension of large.slice(0, MAX_DIMENSIONS)) {
    const growth = await growthWith(stored, start.program, dimension);
    if (growth) found.set(growth.what, growth);
  }
  return [...found.values()];
}

async function growthWith(
  stored: OpenReproducer,
  program: Program,
  dimension: Dimension,
): Promise<Growth | undefined> {
  const { config, session } = stored;
  const { size } = dimension;
  const unit = rulesOf(config.wanted).limit === "memory" ? "bytes" : "seconds";
  const way = await legalWay(stored, program, dimension);
  const costs: Growth["costs"][number][] = [];
  let stopped: Growth["stopped"];
  for (const smaller of way ? smallerSizes(size) : []) {
    const resized = way?.resized(program, smaller);
    if (!resized) break;
    const test = testOf(config, { ...config.start, program: resized });
    const {
      failures,
      seconds,
      peakBytes = 0,
    } = await runTest(session.runner, test, { ...config.options, seconds: MAX_SECONDS });
    if (failures.some(isHang)) stopped = { size: smaller, seconds: MAX_SECONDS };
    if (failures.length > 0) break;
    costs.push({ size: smaller, cost: Number((unit === "bytes" ? peakBytes : seconds).toPrecision(3)) });
  }
  if (!way || costs.length === 0) return undefined;
  const [inModel = size] = ownSizes(stored, dimension);
  return {
    what: way.what,
    unit,
    costs,
    stopped,
    factor: factorOf(
      costs.map(({ cost }) => cost),
      NOTICEABLE[unit],
    ),
    size,
    inModel,
  };
}

async function legalWay(
  stored: OpenReproducer,
  program: Program,
  dimension: Dimension,
): Promise<Way | undefined> {
  for (const way of waysFor(dimension)) {
    const resized = way.resized(program, smallerSizes(dimension.size)[0] ?? 2);
    if (resized && (await isLegal(stored, { ...stored.config.start, program: resized }))) return way;
  }
  return undefined;
}

/**
 * Returns sizes that double up to about half of `size`. They are odd if that is, because a compiler chooses its kernels
 * by divisibility.
 */
export function smallerSizes(size: number): number[] {
  const halvings = Math.min(MAX_HALVINGS, Math.floor(Math.log2(size / 2)));
  const least = Math.floor(size / 2 ** halvings);
  return Array.from({ length: halvings }, (_, i) => (least * 2 ** i) | (size % 2));
}

/** Returns what a doubling multiplies the cost by, if the last two doublings agree on that. */
export function factorOf(costs: readonly number[], noticeable: number): number | undefined {
  const fixed = Math.min(...costs);
  const [first = 0, second = 0, third = 0] = costs.slice(-3).map((cost) => cost - fixed);
  const [earlier, later] = [second / first, third / second];
  const agrees = first >= noticeable && Math.max(earlier / later, later / earlier) <= AGREEMENT;
  return agrees && later > 1 ? Number(Math.sqrt(earlier * later).toPrecision(2)) : undefined;
}
