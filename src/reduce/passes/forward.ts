import { cut } from "../../mlir-edit/edits/cut.ts";
import { graphOf, type Graph } from "../../mlir-edit/ir/graph.ts";
import type { Id, Op, Value } from "../../mlir-edit/ir/ir.ts";
import { isSetting } from "../../mlir-edit/ir/settings.ts";
import { idsOf, sweepOps, unlessEmptied, type Pass } from "../search/pass.ts";

/**
 * When an op is bypassed, its result is replaced by one of its operands. These indices select the first and the second
 * suitable operand, so that both sides of a binary op are tried.
 */
const SIDES = [0, 1];

export const forward: Pass = {
  name: "forward",
  description: "use an op's operand in place of its result, which shortens a chain without breaking it",
  async run(search, context) {
    for (const side of SIDES) {
      await sweepOps(
        search,
        (op, graph) => bypass(op, side, graph) && !op.results.some((result) => isSetting(graph, result)),
        (program, ops) =>
          unlessEmptied(
            cut(program, idsOf(ops), {
              forwarded: new Map(ops.flatMap((op) => bypass(op, side, graphOf(program)) ?? [])),
              cutSupport: true,
            }),
            ops.length,
          ),
        context,
      );
    }
  },
};

/**
 * Pairs each result with an operand of the same type, or returns undefined if there are too few such operands.
 * Settings, such as an axis, are never used in place of data.
 */
function bypass(op: Op, side: number, graph: Graph): [Id, Value][] | undefined {
  const free = op.operands.filter((operand) => !isSetting(graph, operand));
  const pairs = op.results.flatMap((result): [Id, Value][] => {
    const operand = free.filter(({ type }) => type === result.type)[side];
    if (operand) free.splice(free.indexOf(operand), 1);
    return operand ? [[result.id, operand]] : [];
  });
  return pairs.length > 0 && pairs.length === op.results.length ? pairs : undefined;
}
