/**
 * Tells a loss of precision from other wrong values. A sum that is accumulated in a narrow type is right in a wider
 * type, and its error grows with its length.
 */

import { resize } from "../mlir-edit/edits/resize.ts";
import { argumentsOf } from "../mlir-edit/edits/signature.ts";
import { graphOf } from "../mlir-edit/ir/graph.ts";
import type { Program } from "../mlir-edit/ir/ir.ts";
import { tensorType } from "../mlir-edit/ir/types.ts";
import { check, type Checked } from "../oracle/check.ts";
import { referenceForAnyProgram, testOf, type OracleConfig } from "../oracle/config.ts";
import { entryIn } from "../oracle/data/entry.ts";
import { rulesOf } from "../oracle/kinds/index.ts";
import type { Runner } from "../oracle/runner.ts";
import type { ReductionState } from "../reduce/reduction.ts";
import { isGeneric } from "../reduce/search/case.ts";
import { SMALL_PROGRAM } from "../reduce/search/size.ts";
import type { PrecisionLoss } from "../result/summary.ts";
import { withFittingInputs } from "./fitting-inputs.ts";
import { elementTypes } from "./variations.ts";

const WIDER = "f32";
/** A sum that is shorter than this cannot lose enough precision to be reported. */
const MIN_LENGTH = 16;
/** The error must grow by this factor between the shortest and the longest sum, which is 16 times as long. */
const MIN_GROWTH = 3;

export async function findPrecisionLoss(
  runner: Runner,
  { config, best }: ReductionState,
): Promise<PrecisionLoss | undefined> {
  const isAboutValues = rulesOf(config.wanted).comparesResults && referenceForAnyProgram(config.plan);
  if (!isAboutValues || !isGeneric(best) || graphOf(best.program).size > SMALL_PROGRAM) return undefined;
  const narrow = elementTypes(best.program).find(({ value }) => /^b?f16$/.test(value));
  const widened = narrow?.variants.find(({ label }) => label === WIDER)?.programs[0];
  const length = summedLength(config, best.program);
  if (!narrow || length < MIN_LENGTH) return undefined;

  const tryOn = async (program: Program | undefined): Promise<Checked | undefined> => {
    const testCase = program && withFittingInputs(config, best, program);
    return testCase && check(runner, testOf(config, testCase), config.wanted, config.options);
  };
  if ((await tryOn(widened))?.verdict !== "passes") return undefined;

  const errorAt = async (size: number): Promise<PrecisionLoss["errors"]> => {
    const program = size === length ? best.program : resize(best.program, new Map([[length, size]]));
    const accuracy = (await tryOn(program))?.outcome.accuracy ?? [];
    const error = Math.max(...accuracy.map((each) => (each ? each.error / each.scale : 0)));
    // An error as large as the result comes from an overflow, which says nothing about growth.
    return error >= 0 && error < 1 ? [{ length: size, error: Number(error.toPrecision(2)) }] : [];
  };
  const sizes = [1 / 16, 1 / 4, 1, 4].map((factor) => Math.ceil(factor * length));
  const errors = (await Promise.all(sizes.map(errorAt))).flat().slice(-3);
  const [short, middle, long] = errors.map(({ error }) => error);
  if (short === undefined || middle === undefined || long === undefined) return undefined;
  const grows = short <= middle && middle < long && MIN_GROWTH * short < long;
  return grows ? { element: narrow.value, wider: WIDER, errors } : undefined;
}

/** Returns the largest size that the program's data has and its results lack, which is one that it sums over. */
function summedLength({ plan }: OracleConfig, program: Program): number {
  const graph = graphOf(program);
  const entry = entryIn(program, plan?.entry ?? -1);
  const sizesOf = ({ type }: { type: string }): number[] =>
    (tensorType(type)?.shape ?? []).map((size) => size ?? 0);
  const kept = (entry && graph.soleReturn(entry)?.operands.flatMap(sizesOf)) ?? [];
  const data = [...(entry ? argumentsOf(entry) : []), ...graph.ops.flatMap(({ results }) => results)];
  const sizes = data.flatMap(sizesOf);
  const summed = sizes.filter((size) => !kept.includes(size));
  // A cumulative sum keeps every size.
  return Math.max(0, ...(summed.length > 0 ? summed : sizes));
}
