import { attribute, updateListAttribute } from "../ir/attributes.ts";
import { graphOf, type Graph } from "../ir/graph.ts";
import type { Id, Op, Program } from "../ir/ir.ts";
import { symbolsIn } from "../ir/mentions.ts";
import { isModule, symbolName } from "../ir/traits.ts";
import { allOps, replaceOps, rewrite } from "../ir/walk.ts";
import { cut, type CutOptions } from "./cut.ts";
import { dropOrphans } from "./orphans.ts";

/** Removes symbols together with the ops that use them. A symbol stays if one of its users has to. */
export function removeSymbols(program: Program, ids: readonly Id[], options: CutOptions = {}): Program {
  const pruned = withoutAlternatives(program, ids);
  const graph = graphOf(pruned);
  const users = graph.find(ids).flatMap((symbol) =>
    allOps([symbol])
      .filter((op) => op === symbol || graph.isTopLevel(op))
      .flatMap((op) => usersOf(graph, op)),
  );
  const withoutUsers = cut(
    pruned,
    users.filter((op) => !isModule(op) && symbolName(op) === undefined).map((op) => op.id),
    { ...options, cutSupport: true },
  );

  const after = graphOf(withoutUsers);
  let removed = after.find(ids);
  for (let count = -1; count !== removed.length;) {
    count = removed.length;
    const gone = new Set(allOps(removed));
    removed = removed.filter((symbol) => usersOf(after, symbol).every((user) => gone.has(user)));
  }
  return dropOrphans(withoutUsers, replaceOps(withoutUsers, new Map(removed.map((op) => [op.id, []]))));
}

/** `@executable::@variant::@export`, without the marks. */
function pathOf(graph: Graph, symbol: Op): string[] {
  return [symbol, ...graph.ancestors(symbol)]
    .filter((op) => op === symbol || !isModule(op))
    .flatMap((op) => symbolName(op) ?? []);
}

/** Variants and exports of different executables share names, so a user from outside must name the executable too. */
function usersOf(graph: Graph, symbol: Op): Op[] {
  const outermost = graph.ancestors(symbol).findLast((op) => !isModule(op));
  const owner = outermost && symbolName(outermost);
  return graph
    .referrers(symbol)
    .filter(
      (user) =>
        !outermost || !owner || graph.contains(outermost, user) || graph.symbolsUsedBy(user).includes(owner),
    );
}

/** A dispatch that lists an entry point for each variant loses only those of the doomed ones. */
function withoutAlternatives(program: Program, ids: readonly Id[]): Program {
  const graph = graphOf(program);
  const paths = graph
    .find(ids)
    .map((symbol) => pathOf(graph, symbol))
    .filter((path) => path.length > 1);
  if (paths.length === 0) return program;
  const survives = (entry: string): boolean =>
    !paths.some((path) => path.every((name) => symbolsIn(entry).includes(name)));
  return rewrite(program, (op) =>
    attribute(op, "entry_points")
      ? updateListAttribute(op, "entry_points", (entries) =>
          entries.some(survives) ? entries.filter(survives) : entries,
        )
      : op,
  );
}
