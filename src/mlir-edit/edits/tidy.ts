import { graphOf } from "../ir/graph.ts";
import type { Op, Program, Value } from "../ir/ir.ts";
import { positionsWhere } from "../ir/operands.ts";
import { isPure } from "../ir/traits.ts";
import { rewrite, walk } from "../ir/walk.ts";
import { dropOrphans } from "./orphans.ts";
import { argumentsOf, changeSignature } from "./signature.ts";

/** Finishes an edit: drops the pure ops, arguments, symbols and resources that it left without a user. */
export function tidy(before: Program, after: Program): Program {
  const old = graphOf(before);
  const graph = graphOf(after);
  const dead = new Set<Op>();
  const isUsed = (value: Value): boolean => graph.users(value).some((user) => !dead.has(user));
  const wasUsed = (value: Value): boolean => old.users(value).length > 0;
  for (const op of graph.ops.toReversed()) {
    if (isPure(op) && op.results.some(wasUsed) && !op.results.some(isUsed))
      walk([op], (inner) => void dead.add(inner));
  }
  const tidied = rewrite(after, (op) => {
    const original = graph.op(op.id) ?? op;
    if (dead.has(original)) return [];
    if (!graph.isUncalledFunction(original)) return op;
    return changeSignature(op, {
      dropArguments: positionsWhere(argumentsOf(op), (arg) => wasUsed(arg) && !isUsed(arg)),
    });
  });
  return dropOrphans(before, tidied);
}
