import { attribute } from "../../mlir-edit/ir/attributes.ts";
import { graphOf, type Graph } from "../../mlir-edit/ir/graph.ts";
import type { Id, Op, Program, Value } from "../../mlir-edit/ir/ir.ts";
import { dropLanes, isLoop, lanesOf, valuesOf, type Lane } from "../../mlir-edit/edits/carried-values.ts";
import { splitList } from "../../mlir-edit/syntax/parse.ts";
import { withAliases } from "../../mlir-edit/ir/mentions.ts";
import { tidy } from "../../mlir-edit/edits/tidy.ts";
import { rewrite, substituting } from "../../mlir-edit/ir/walk.ts";
import { editing, sweep, type Pass } from "../search/pass.ts";

export const lanes: Pass = {
  name: "lanes",
  description: "drop loop-carried values, and unused operands and results of ops with regions",
  run: (search) =>
    sweep(
      search,
      ({ program }) =>
        graphOf(program).ops.flatMap((op) =>
          droppable(program, op, () => true, true).flatMap((lane) => idOf(op, lane) ?? []),
        ),
      (chunk) => editing((program) => drop(program, new Set(chunk))),
    ),
};

const idOf = (op: Op, lane: Lane): Id | undefined => valuesOf(op, lane)[0]?.id;

function drop(program: Program, ids: ReadonlySet<Id | undefined>): Program {
  const chosen = new Map(
    graphOf(program).ops.map((op) => [
      op.id,
      droppable(program, op, (lane) => ids.has(idOf(op, lane)), false),
    ]),
  );
  const starts = new Map<Id, Value>();
  const narrowed = rewrite(program, (op) => {
    const lanes = chosen.get(op.id) ?? [];
    for (const lane of lanes) {
      const start = op.operands[lane.operands?.[0] ?? -1];
      for (const { id } of valuesOf(op, lane)) if (start) starts.set(id, start);
    }
    return lanes.length > 0 ? dropLanes(op, lanes) : op;
  });
  return tidy(program, rewrite(narrowed, substituting(starts)));
}

/** The wanted lanes that can go: each on its own, or all of them together. */
function droppable(program: Program, op: Op, isWanted: (lane: Lane) => boolean, singly: boolean): Lane[] {
  const found: Lane[] = [];
  for (const lane of lanesOf(op)) {
    if (
      isWanted(lane) &&
      isIdle(graphOf(program), op, lane) &&
      leavesEnough(program, op, singly ? [lane] : [...found, lane])
    )
      found.push(lane);
  }
  return found;
}

function isIdle(graph: Graph, op: Op, lane: Lane): boolean {
  const start = op.operands[lane.operands?.[0] ?? -1];
  return valuesOf(op, lane).every(
    (value) => graph.users(value).length === 0 || (isLoop(op) && value.type === start?.type),
  );
}

/** Most ops need a result, and a `linalg.generic` needs some operand to give each of its loops a size. */
function leavesEnough({ aliases }: Program, op: Op, lanes: readonly Lane[]): boolean {
  const lostResults = lanes.filter(({ result }) => result !== undefined).length;
  if (lostResults > 0 && lostResults === op.results.length && !op.name.startsWith("scf.")) return false;
  const maps = splitList(attribute(op, "indexing_maps")?.slice(1, -1) ?? "").map(
    (map) => /\((.*?)\).* -> \((.*)\)/.exec(withAliases(map, aliases)) ?? [],
  );
  const sized = maps
    .filter((_, i) => !lanes.some(({ operands }) => operands?.includes(i)))
    .flatMap(([, , results = ""]) => results.split(", "));
  return (maps[0]?.[1]?.match(/\w+/g) ?? []).every((loop) => sized.includes(loop));
}
