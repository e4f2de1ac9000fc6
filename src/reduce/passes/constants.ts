import { cut } from "../../mlir-edit/edits/cut.ts";
import { graphOf, type Graph } from "../../mlir-edit/ir/graph.ts";
import type { Id, Op, Program, Value } from "../../mlir-edit/ir/ir.ts";
import { areEqualConstants, isConstant } from "../../mlir-edit/ir/traits.ts";
import { idsOf, sweepOps, type Pass } from "../search/pass.ts";

/** It follows `shapes`, which cannot shrink a size whose constant also serves as something else. */
export const constants: Pass = {
  name: "constants",
  description: "use one constant in place of several equal ones",
  run: (search) => sweepOps(search, (op, graph) => firstEqualTo(op, graph), merged),
};

function firstEqualTo(op: Op, graph: Graph): Op | undefined {
  const first = isConstant(op) ? graph.block(op)?.ops.find((each) => areEqualConstants(each, op)) : undefined;
  return first === op ? undefined : first;
}

function merged(program: Program, repeats: readonly Op[]): Program {
  const pairs = repeats.flatMap((op): [Id, Value][] => {
    const [[old], [first] = []] = [op.results, firstEqualTo(op, graphOf(program))?.results];
    return old && first ? [[old.id, first]] : [];
  });
  return cut(program, idsOf(repeats), { forwarded: new Map(pairs), cutSupport: true });
}
