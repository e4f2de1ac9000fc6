import { updateListAttribute } from "../ir/attributes.ts";
import { graphOf, indexBy, type Graph } from "../ir/graph.ts";
import type { Id, Op, Program } from "../ir/ir.ts";
import { symbolsIn } from "../ir/mentions.ts";
import { isModule, symbolName } from "../ir/traits.ts";
import { allOps, replaceOps, rewrite } from "../ir/walk.ts";
import { cut, type CutOptions } from "./cut.ts";
import { dropOrphans } from "./tidy.ts";

/** Removes symbols together with the ops that use them. A symbol is kept if one of its users cannot be removed. */
export function removeSymbols(program: Program, ids: readonly Id[], options: CutOptions = {}): Program {
  const pruned = withoutEntryPointsOf(program, ids);
  const graph = graphOf(pruned);
  const symbols = graph
    .find(ids)
    .flatMap((symbol) => allOps([symbol]).filter((op) => op === symbol || graph.isTopLevel(op)));
  const users = symbols.flatMap((symbol) => graph.referrersInScope(symbol));
  const removable = users.filter((op) => !isModule(op) && symbolName(op) === undefined).map(({ id }) => id);
  const withoutUsers = cut(pruned, removable, { ...options, cutSupport: true });

  const after = graphOf(withoutUsers);
  let removed = after.find(ids);
  for (let count = -1; count !== removed.length;) {
    count = removed.length;
    const gone = new Set(allOps(removed));
    removed = removed.filter((symbol) => after.referrersInScope(symbol).every((user) => gone.has(user)));
  }
  return dropOrphans(withoutUsers, replaceOps(withoutUsers, new Map(removed.map((op) => [op.id, []]))));
}

/** Returns the parts of a symbol's full name, such as `@executable::@variant::@export`, innermost first. */
function pathOf(graph: Graph, symbol: Op): string[] {
  return [symbol, ...graph.ancestors(symbol)]
    .filter((op) => op === symbol || !isModule(op))
    .flatMap((op) => symbolName(op) ?? []);
}

/**
 * Removes the entry points that name the given symbols from each dispatch. A dispatch that lists one entry point per
 * variant can then stay when only some of the variants are removed.
 */
function withoutEntryPointsOf(program: Program, ids: readonly Id[]): Program {
  const graph = graphOf(program);
  const paths = graph.find(ids).map((symbol) => pathOf(graph, symbol));
  const nested = paths.filter((path) => path.length > 1);
  const byOwner = indexBy(nested, (path) => path.slice(-1));
  if (byOwner.size === 0) return program;
  const survives = (entry: string): boolean => {
    const names = symbolsIn(entry);
    return !byOwner.get(names[0] ?? "")?.some((path) => path.every((name) => names.includes(name)));
  };
  const prune = (entries: string[]): string[] =>
    entries.some(survives) ? entries.filter(survives) : entries;
  return rewrite(program, (op) => updateListAttribute(op, "entry_points", prune));
}
