import type { CarriedValue } from "../../mlir-edit/dialects/dialect.ts";
import { carriedValuesOf, dropCarriedValues, valuesOf } from "../../mlir-edit/edits/carried-values.ts";
import { tidy } from "../../mlir-edit/edits/tidy.ts";
import { attribute } from "../../mlir-edit/ir/attributes.ts";
import { graphOf, type Graph } from "../../mlir-edit/ir/graph.ts";
import type { Id, Op, Program, Value } from "../../mlir-edit/ir/ir.ts";
import { withAliases } from "../../mlir-edit/ir/mentions.ts";
import { hasTrait } from "../../mlir-edit/ir/traits.ts";
import { rewrite, substituting } from "../../mlir-edit/ir/walk.ts";
import { splitList } from "../../mlir-edit/syntax/parse.ts";
import { sweepProgram, type Pass } from "../search/pass.ts";

export const lanes: Pass = {
  name: "lanes",
  description: "drop loop-carried values, and unused operands and results of ops with regions",
  run: (search) => sweepProgram(search, droppableIds, drop),
};

const droppableIds = (program: Program): (Id | undefined)[] =>
  graphOf(program).ops.flatMap((op) =>
    droppable(program, op, () => true, true).map((carried) => idOf(op, carried)),
  );

const idOf = (op: Op, carried: CarriedValue): Id | undefined => valuesOf(op, carried)[0]?.id;

function drop(program: Program, ids: ReadonlySet<Id | undefined>): Program {
  const chosen = new Map(
    graphOf(program).ops.map((op) => [
      op.id,
      droppable(program, op, (carried) => ids.has(idOf(op, carried)), false),
    ]),
  );
  const starts = new Map<Id, Value>();
  const narrowed = rewrite(program, (op) => {
    const dropped = chosen.get(op.id) ?? [];
    for (const carried of dropped) {
      const start = op.operands[carried.operands?.[0] ?? -1];
      for (const { id } of valuesOf(op, carried)) if (start) starts.set(id, start);
    }
    return dropped.length > 0 ? dropCarriedValues(op, dropped) : op;
  });
  return tidy(program, rewrite(narrowed, substituting(starts)));
}

/**
 * Returns the carried values that satisfy `isWanted` and can be dropped. If `independently` is true, each value is
 * checked as if it were the only one being dropped.
 */
function droppable(
  program: Program,
  op: Op,
  isWanted: (carried: CarriedValue) => boolean,
  independently: boolean,
): CarriedValue[] {
  const found: CarriedValue[] = [];
  for (const carried of carriedValuesOf(op)) {
    if (
      isWanted(carried) &&
      isUnneeded(graphOf(program), op, carried) &&
      leavesEnough(program, op, independently ? [carried] : [...found, carried])
    )
      found.push(carried);
  }
  return found;
}

function isUnneeded(graph: Graph, op: Op, carried: CarriedValue): boolean {
  const start = op.operands[carried.operands?.[0] ?? -1];
  return valuesOf(op, carried).every(
    (value) => graph.users(value).length === 0 || (hasTrait(op, "loop") && value.type === start?.type),
  );
}

/**
 * Returns true if the op is still valid without the dropped values. Most ops need at least one result, and each loop of
 * a `linalg.generic` needs some operand that determines its size.
 */
function leavesEnough({ aliases }: Program, op: Op, dropped: readonly CarriedValue[]): boolean {
  const lostResults = dropped.filter(({ result }) => result !== undefined).length;
  if (lostResults > 0 && lostResults === op.results.length && !hasTrait(op, "resultsOptional")) return false;
  const maps = splitList(attribute(op, "indexing_maps")?.slice(1, -1) ?? "").map(
    (map) => /\((.*?)\).* -> \((.*)\)/.exec(withAliases(map, aliases)) ?? [],
  );
  const sized = maps
    .filter((_, i) => !dropped.some(({ operands }) => operands?.includes(i)))
    .flatMap(([, , results = ""]) => results.split(", "));
  return (maps[0]?.[1]?.match(/\w+/g) ?? []).every((loop) => sized.includes(loop));
}
