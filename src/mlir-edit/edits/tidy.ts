import { graphOf } from "../ir/graph.ts";
import { edit, type Op, type Program, type Value } from "../ir/ir.ts";
import { attributeText, resourcesIn, withAliases } from "../ir/mentions.ts";
import { positionsWhere } from "../ir/operands.ts";
import { isPrivate, isPure, symbolName } from "../ir/traits.ts";
import { replaceOps, rewrite, walk } from "../ir/walk.ts";
import { argumentsOf, changeSignature } from "./signature.ts";

/** Finishes an edit: drops the pure ops, arguments, symbols and resources that it left without a user. */
export function tidy(before: Program, after: Program): Program {
  const [old, graph, dead] = [graphOf(before), graphOf(after), deadOps(before, after)];
  const isLost = (arg: Value): boolean =>
    old.users(arg).length > 0 && graph.users(arg).every((user) => dead.has(user));
  const tidied = rewrite(after, (op) => {
    const original = graph.op(op.id) ?? op;
    if (dead.has(original)) return [];
    if (!graph.isUncalledFunction(original)) return op;
    return changeSignature(op, { dropArguments: positionsWhere(argumentsOf(op), isLost) });
  });
  return dropOrphans(before, tidied);
}

/** Works like `tidy`, but leaves every signature and symbol as it is. */
export function dropDeadOps(before: Program, after: Program): Program {
  const dead = new Map([...deadOps(before, after)].map(({ id }) => [id, []]));
  return dropUnusedResources(replaceOps(after, dead));
}

/** Returns the pure ops that an edit has left without a user, with the ops nested in them. */
function deadOps(before: Program, after: Program): Set<Op> {
  const [old, graph, dead] = [graphOf(before), graphOf(after), new Set<Op>()];
  const isUsed = (value: Value): boolean => graph.users(value).some((user) => !dead.has(user));
  const wasUsed = (value: Value): boolean => old.users(value).length > 0;
  for (const op of graph.ops.toReversed()) {
    if (isPure(op) && op.results.some(wasUsed) && !op.results.some(isUsed))
      walk([op], (inner) => void dead.add(inner));
  }
  return dead;
}

/**
 * Finishes an edit by dropping unused resources, and the private symbols that the edit left without a user. A symbol
 * that had no user before the edit is kept, because the failure may be inside it.
 */
export function dropOrphans(before: Program, after: Program): Program {
  const old = graphOf(before);
  let program = after;
  for (;;) {
    const graph = graphOf(program);
    const isOrphan = (op: Op): boolean =>
      symbolName(op) !== undefined &&
      (isPrivate(op) || !graph.isTopLevel(op)) &&
      !graph.hasReferrers(op) &&
      old.hasReferrers(op);
    const orphans = graph.ops.filter(isOrphan);
    if (orphans.length === 0) return dropUnusedResources(program);
    program = replaceOps(program, new Map(orphans.map((op) => [op.id, []])));
  }
}

export function dropUnusedResources(program: Program): Program {
  if (program.resources.length === 0) return program;
  const text = graphOf(program).ops.map(attributeText).join("");
  const used = new Set(resourcesIn(withAliases(text, program.aliases)));
  const resources = program.resources.filter(({ group, key }) => group !== "builtin" || used.has(key));
  return resources.length === program.resources.length ? program : edit(program, { resources });
}
