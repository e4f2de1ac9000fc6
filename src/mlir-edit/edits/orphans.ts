import { graphOf } from "../ir/graph.ts";
import { edit, type Op, type Program } from "../ir/ir.ts";
import { attributeText, resourcesIn, withAliases } from "../ir/mentions.ts";
import { isPrivate, symbolName } from "../ir/traits.ts";
import { replaceOps } from "../ir/walk.ts";

/**
 * Finishes an edit: drops the private symbols that it left without a user, and unused resources.
 * A symbol that had no user before stays, because the failure may be in it.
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
