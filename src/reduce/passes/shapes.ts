import { dimensionsOf, makeStatic, resize } from "../../mlir-edit/edits/resize.ts";
import { graphOf } from "../../mlir-edit/ir/graph.ts";
import type { Program } from "../../mlir-edit/ir/ir.ts";
import { hasTrait } from "../../mlir-edit/ir/traits.ts";
import { tensorType } from "../../mlir-edit/ir/types.ts";
import { definitionsOf } from "../../mlir-edit/ir/walk.ts";
import { countOf } from "../../tensors/tensor.ts";
import { editing, type Edit, type Pass, type SearchView } from "../search/pass.ts";
import { SMALL_DIMENSION } from "../search/size.ts";

/** Dimensions shrink to 2 rather than 1, because compilers fold unit dimensions away, which hides most bugs. */
const SMALLEST = 2;
/** Bisection stops when the failing size is within this factor of a size that does not fail. */
const NEAR = 1.3;
const CONTROLLED = { needsControl: true };

export const shapes: Pass = {
  name: "shapes",
  description: "shrink each dimension everywhere at once, and try static sizes for dynamic ones",
  async run(search) {
    const smallest = new Map(largeSizes(search.best.program).map((size) => [size, SMALLEST]));
    await search.tryFirst([resizing(smallest)], CONTROLLED);
    for (const size of largeSizes(search.best.program)) await bisectSize(search, size);

    const axes = dynamicAxes(search.best.program);
    const pinning = (axis?: number): Edit => editing((program) => makeStatic(program, axis, 1));
    await search.tryEach(axes.length > 0 ? [pinning(), ...axes.map(pinning)] : [], CONTROLLED);
  },
};

const resizing = (sizes: ReadonlyMap<number, number>): Edit =>
  editing((program) => resize(program, withProducts(program, sizes)));

/** Returns the distinct static sizes above `SMALL_DIMENSION`, largest first. */
function largeSizes(program: Program): number[] {
  return [...new Set(dimensionsOf(program))]
    .map(Number)
    .filter((size) => size > SMALL_DIMENSION)
    .sort((a, b) => b - a);
}

function dynamicAxes(program: Program): number[] {
  const shapes = graphOf(program)
    .ops.flatMap(definitionsOf)
    .map(({ type }) => tensorType(type)?.shape ?? []);
  return [
    ...new Set(shapes.flatMap((shape) => shape.flatMap((size, axis) => (size === undefined ? [axis] : [])))),
  ].sort((a, b) => a - b);
}

/**
 * Bisects on a logarithmic scale for the smallest size that still fails. If the size cannot even be halved, it is left
 * as it is.
 */
async function bisectSize(search: SearchView, start: number): Promise<void> {
  let [passing, failing] = [SMALLEST, start];
  const shrinksTo = async (size: number): Promise<boolean> => {
    const accepted = await search.tryFirst([resizing(new Map([[failing, size]]))], CONTROLLED);
    [passing, failing] = accepted ? [passing, size] : [Math.max(passing, size), failing];
    return accepted;
  };
  // Dimensions of equal size are always resized together, so avoid a size that another dimension already has.
  const nearestFreeSize = (size: number): number =>
    size > SMALL_DIMENSION && largeSizes(search.best.program).includes(size)
      ? nearestFreeSize(size - 1)
      : size;
  if (!largeSizes(search.best.program).includes(start) || (await shrinksTo(SMALLEST))) return;
  if (!(await shrinksTo(nearestFreeSize(Math.ceil(start / 2))))) return;
  while (failing > SMALL_DIMENSION && failing > NEAR * passing) {
    const middle = nearestFreeSize(Math.max(SMALL_DIMENSION, Math.round(Math.sqrt(passing * failing))));
    if (middle <= passing || middle >= failing) return;
    await shrinksTo(middle);
  }
}

/**
 * Extends `wanted` so that reshapes stay valid. For example, if a reshape splits 768 into 12 by 64, then 768 must
 * become the product of the new sizes for 12 and 64.
 */
function withProducts(program: Program, wanted: ReadonlyMap<number, number>): Map<number, number> {
  const sizes = new Map(wanted);
  const products = new Map<number, number[]>();
  for (const op of graphOf(program).ops.filter((each) => hasTrait(each, "reshape"))) {
    const [from = [], to = []] = [op.operands[0], op.results[0]].map((value) =>
      tensorType(value?.type ?? "")?.shape.map((size) => size ?? NaN),
    );
    for (const [wholes, parts] of [
      [from, to],
      [to, from],
    ] as const) {
      const runs = parts.flatMap((_, i) =>
        parts.slice(i + 1).map((_, extra) => parts.slice(i, i + extra + 2)),
      );
      for (const run of runs)
        if (wholes.includes(countOf(run)) && !run.includes(countOf(run))) products.set(countOf(run), run);
    }
  }
  for (const [whole, parts] of [...products].sort(([a], [b]) => a - b))
    sizes.set(whole, countOf(parts.map((part) => sizes.get(part) ?? part)));
  return sizes;
}
