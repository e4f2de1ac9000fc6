/**
 * A limit on a tensor's number of elements looks like a lower bound on each of its dimensions. This module tests for
 * one.
 */
import type { Program } from "../mlir-edit/ir/ir.ts";
import { countOf } from "../tensors/tensor.ts";
import type { OpenReproducer } from "./open-reproducer.ts";
import { withDataFor, withSizes, type SizeFinding } from "./sizes.ts";
import { tryProgram } from "./trial.ts";

/** The two dimensions are traded against each other by these factors, so that neither keeps its own bound. */
const TRADES = [2, 3, 5];

/** Replaces the findings on two dimensions of one tensor by one on its number of elements, if that survives a test. */
export async function withElementCount(
  stored: OpenReproducer,
  program: Program,
  findings: readonly SizeFinding[],
): Promise<readonly SizeFinding[]> {
  const bounds = findings.flatMap(({ threshold }) => threshold ?? []);
  const own = bounds.filter(({ tensor }) => tensor.name === bounds[0]?.tensor.name);
  const [large, small] = own;
  if (!large || !small) return findings;
  const count = countOf(large.tensor.shape.map((size) => size ?? NaN));
  const failing = Math.min(...own.map(({ least, size }) => (least * count) / size));
  const passing = Math.max(...own.map(({ least, size }) => ((least - 1) * count) / size));
  if (!(passing < failing)) return findings;

  const withSplatData = [large.size, small.size].reduce(withDataFor, program);
  const tries = TRADES.flatMap((factor) => {
    const rest = (factor * count) / large.size;
    return [Math.ceil(failing / rest), Math.floor(passing / rest)].map(async (size) => {
      const resized = withSizes(withSplatData, [
        { ...large, inModel: size },
        { ...small, inModel: factor * small.size },
      ]);
      const trial = size >= 1 ? await tryProgram(stored, resized) : undefined;
      return trial?.fails === size * rest >= failing;
    });
  });
  if (!(await Promise.all(tries)).every(Boolean)) return findings;

  const need = `needs ${large.tensor.name} to have enough elements in dimensions ${large.axis} and ${small.axis} together: it fails with ${failing} or more in all; passes with ${passing} or fewer`;
  return findings.flatMap((each) => {
    if (each.threshold === large) return { ...each, need };
    return each.threshold === small ? [] : each;
  });
}
