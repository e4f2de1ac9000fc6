/** This module finds out how a reproducer's failure depends on each of its static sizes. */

import { dimensionsOf, resize, retypeData, withSplats } from "../mlir-edit/edits/resize.ts";
import type { Program } from "../mlir-edit/ir/ir.ts";
import { mapDimensions } from "../mlir-edit/ir/types.ts";
import { rulesOf } from "../oracle/kinds/index.ts";
import { SMALL_DIMENSION } from "../reduce/search/size.ts";
import type { ModelSizes } from "../result/summary.ts";
import type { OpenReproducer } from "./open-reproducer.ts";
import {
  findRule,
  predictsFailure,
  ruleText,
  sizesThat,
  type Probe,
  type Seen,
  type SizeRule,
} from "./size-rules.ts";
import { tryProgram, type Trial, type Twin } from "./trial.ts";
import type { Dimension } from "./variations.ts";

/** Many kernels are chosen by whether a size is a multiple of this. */
const ROUND_SIZE = 64;

export interface SizeFinding {
  /** The words for the dimension, with the others that had to change with it. */
  readonly what: string;
  readonly seen: Seen;
  /** The sentence that says what the failure needs. The field is absent if every size that was tried fails. */
  readonly need?: string;
  readonly twin?: Twin;
  /** If this dimension alone has a lower bound, this is the least size that fails while the others stay as they are. */
  readonly threshold?: Dimension & { readonly least: number };
}

/** A way to give a dimension another size. */
export interface Way {
  readonly what: string;
  readonly resized: (program: Program, size: number) => Program | undefined;
}

export const withSizes = (program: Program, sizes: ModelSizes["sizes"]): Program | undefined =>
  retypeData(program, (text) =>
    mapDimensions(
      text,
      (old, at) => `${sizes.find(({ axis, size }) => axis === at && `${size}` === old)?.inModel ?? old}`,
    ),
  );

/**
 * The program does not say which dimensions must be equal. Those of one size are therefore changed on one axis first,
 * and on all axes together if that is not legal.
 */
export const waysFor = ({ what, axis, size }: Dimension): Way[] => [
  { what, resized: (program, to) => withSizes(withDataFor(program, size), [{ axis, size, inModel: to }]) },
  {
    what: `every dimension of size ${size}`,
    resized: (program, to) => resize(program, new Map([[size, to]])),
  },
];

/** A constant's data fits only its own shape, so a constant with this size becomes a splat. */
export const withDataFor = (program: Program, size: number): Program => withSplats(program, size) ?? program;

export async function varySize(
  stored: OpenReproducer,
  program: Program,
  dimension: Dimension,
): Promise<SizeFinding | undefined> {
  const { size } = dimension;
  // Resizing replaces the data of constants. If that alone ends the failure, a resized program says nothing of sizes.
  const splats = withSplats(program, size);
  if (splats && !(await tryProgram(stored, splats))?.fails) return undefined;

  const others = [size > SMALL_DIMENSION ? 2 : 1, size + 1, size < ROUND_SIZE ? ROUND_SIZE : 2 * size];
  for (const way of waysFor(dimension)) {
    const trials = new Map<number, Trial>();
    const probe: Probe = async (to) => {
      const trial = await tryProgram(stored, way.resized(program, to));
      if (trial) trials.set(to, trial);
      return trial?.fails;
    };
    await Promise.all([...new Set(others)].filter((to) => to !== size).map(probe));
    if (trials.size === 0) continue;
    const first = new Map([[size, true], ...[...trials].map(([to, { fails }]) => [to, fails] as const)]);
    if (sizesThat(first, false).length === 0) return { what: way.what, seen: first };

    // Each test of a hang takes the whole limit, and a slowdown fades with no sharp edge, so their sizes are only listed.
    const { limit, isTimed } = rulesOf(stored.config.wanted);
    const { rule, seen } =
      limit || isTimed
        ? { rule: undefined, seen: first }
        : await findRule(first, probe, ownSizes(stored, dimension));
    const inModel = rule && (await testInModel(stored, program, dimension, way, rule, seen));
    const [nearest = size] = sizesThat(seen, false).sort((a, b) => Math.abs(a - size) - Math.abs(b - size));
    const testCase = trials.get(nearest)?.testCase;
    const change = `with ${nearest} for ${way.what}, in place of ${size}${splats ? ", and with splats for its constants" : ""}`;
    const hasOthers = new Set(dimensionsOf(program)).size > 1;
    const proviso = hasOthers && inModel === "untested" ? ", while the other sizes stay as they are" : "";
    const listed = `fails with ${sizesThat(seen, true).join(", ")}; passes with ${sizesThat(seen, false).join(", ")}`;
    return {
      what: way.what,
      seen,
      need:
        rule && inModel !== "refuted"
          ? `needs ${way.what} to be ${ruleText(rule)}${proviso}: it ${listed}`
          : `${way.what}: it ${listed}`,
      twin: testCase && { change, testCase },
      threshold:
        rule?.least !== undefined && rule.step === undefined && way.what === dimension.what
          ? { ...dimension, least: rule.least }
          : undefined,
    };
  }
  return undefined;
}

export const ownSizes = ({ summary }: OpenReproducer, { axis, size }: Dimension): number[] =>
  (summary.modelSizes?.sizes ?? []).flatMap((each) =>
    each.axis === axis && each.size === size ? each.inModel : [],
  );

/**
 * Tests a rule while the other dimensions have the model's own sizes. A limit on the number of elements, for example,
 * looks like a threshold only as long as the others stay as they are.
 */
async function testInModel(
  stored: OpenReproducer,
  program: Program,
  dimension: Dimension,
  way: Way,
  rule: SizeRule,
  seen: Seen,
): Promise<"holds" | "refuted" | "untested"> {
  const others = (stored.summary.modelSizes?.sizes ?? []).filter(({ size }) => size !== dimension.size);
  const large =
    others.length > 0
      ? withSizes(others.map(({ size }) => size).reduce(withDataFor, program), others)
      : undefined;
  if (!large) return "untested";
  const near = (fail: boolean): number[] =>
    sizesThat(seen, fail)
      .sort((a, b) => Math.abs(a - dimension.size) - Math.abs(b - dimension.size))
      .slice(0, 2);
  const agree = [...near(true), ...near(false)].map(async (size) => {
    const trial = await tryProgram(stored, way.resized(large, size));
    return trial && trial.fails === predictsFailure(rule, size);
  });
  const answers = await Promise.all(agree);
  if (answers.includes(false)) return "refuted";
  return answers.includes(undefined) ? "untested" : "holds";
}
