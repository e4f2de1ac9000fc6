import { graphOf } from "../../mlir-edit/ir/graph.ts";
import type { Id, Op } from "../../mlir-edit/ir/ir.ts";
import { hasTrait, isConstant, isPure } from "../../mlir-edit/ir/traits.ts";
import { allOps, inputsOf } from "../../mlir-edit/ir/walk.ts";
import { narrowerOf } from "../../tensors/tolerance.ts";
import type { Pipeline } from "../../toolchains/pipeline.ts";
import { computedTypes } from "../../toolchains/running.ts";
import type { Call } from "../execute.ts";

/**
 * Returns, for each result of a call, the narrowest float type in which any of the pipelines computes a part of it. A
 * model that computes in bf16 and returns f32 is only as precise as bf16.
 */
export function narrowestTypes({ parsed, results }: Call, pipelines: readonly Pipeline[]): string[] {
  const demotions = pipelines.map(([{ flags }]) => computedTypes(flags));
  const narrowestIn = (types: readonly string[]): string =>
    types
      .flatMap((type) => type.match(/b?f(16|32|64)\b/g) ?? [])
      .flatMap((element) => [element, ...demotions.flatMap((demoted) => demoted(element))])
      .reduce(narrowerOf, "");
  if (!parsed) return results.map((type) => narrowestIn([type]));

  // Weights and arguments hold exact values whatever their type, so only the results of other ops count.
  const computedBy = (ops: readonly Op[]): string =>
    narrowestIn(ops.flatMap((op) => (isConstant(op) ? [] : op.results.map(({ type }) => type))));
  const graph = graphOf(parsed.program);
  const anywhere = computedBy(graph.ops);
  const found = new Map<Id, string>();
  for (const op of parsed.entry.regions[0]?.[0]?.ops ?? []) {
    // The data of an op that calls a function or reads memory may come from any part of the program.
    const seesAll =
      !isConstant(op) && (!isPure(op) || hasTrait(op, "readsState") || op.name.includes("dispatch"));
    const inherited = inputsOf(op).map(({ id }) => found.get(id) ?? "");
    const narrowest = seesAll ? anywhere : inherited.reduce(narrowerOf, computedBy(allOps([op])));
    for (const { id } of op.results) found.set(id, narrowest);
  }
  const returned = graph.soleReturn(parsed.entry)?.operands;
  return results.map((_, i) => found.get(returned?.[i]?.id ?? -1) ?? anywhere);
}
