import { cut } from "../../mlir-edit/edits/cut.ts";
import { graphOf } from "../../mlir-edit/ir/graph.ts";
import type { Block, Id, Op, Program, Value } from "../../mlir-edit/ir/ir.ts";
import { constantKey, isConstant } from "../../mlir-edit/ir/traits.ts";
import { sweepProgram, type Pass } from "../search/pass.ts";

/**
 * This pass merges equal constants. The pass runs after dimensions have been shrunk, because a constant that holds a
 * dimension's size cannot be shrunk once it is shared with an unrelated use.
 */
export const constants: Pass = {
  name: "constants",
  description: "use one constant in place of several equal ones",
  run: (search) => sweepProgram(search, (program) => repeatsIn(program).map(({ op }) => op.id), merged),
};

/** Returns each constant that equals an earlier constant in its block, paired with the first such constant. */
function repeatsIn(program: Program): { op: Op; first: Op }[] {
  const graph = graphOf(program);
  const firsts = new Map<Block, Map<string, Op>>();
  return graph.ops.filter(isConstant).flatMap((op) => {
    const [block, key] = [graph.block(op), constantKey(op)];
    if (!block) return [];
    const seen = firsts.get(block) ?? new Map<string, Op>();
    const first = seen.get(key);
    if (first) return { op, first };
    firsts.set(block, seen.set(key, op));
    return [];
  });
}

function merged(program: Program, chunk: ReadonlySet<Id>): Program | undefined {
  const repeats = repeatsIn(program).filter(({ op }) => chunk.has(op.id));
  const pairs = repeats.flatMap(({ op, first }): [Id, Value][] => {
    const [[old], [kept]] = [op.results, first.results];
    return old && kept ? [[old.id, kept]] : [];
  });
  const ids = repeats.map(({ op }) => op.id);
  return ids.length > 0 ? cut(program, ids, { forwarded: new Map(pairs), cutSupport: true }) : undefined;
}
