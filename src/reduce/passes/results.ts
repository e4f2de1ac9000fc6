import { changeSignature } from "../../mlir-edit/edits/signature.ts";
import { tidy } from "../../mlir-edit/edits/tidy.ts";
import { graphOf } from "../../mlir-edit/ir/graph.ts";
import type { Id, Op, Program } from "../../mlir-edit/ir/ir.ts";
import { positionsWhere } from "../../mlir-edit/ir/operands.ts";
import { replaceOps } from "../../mlir-edit/ir/walk.ts";
import { idsOf, sweepProgram, unlessEmptied, type Pass } from "../search/pass.ts";

/**
 * The `outputs` pass looks for return values that take much of the program with them when they are dropped. The pass
 * tests such an edit only if at most this share of the ops would remain.
 */
const MAX_LEFT = 0.8;

export const outputs: Pass = {
  name: "outputs",
  variantOf: ["results"],
  description: "drop the results that take a good part of the program with them",
  run: (search) => sweepProgram(search, resultsOf, dropIfMuchGoes, { maxChunks: 4 }),
};

export const results: Pass = {
  name: "results",
  description: "drop results of entry functions, with the ops that only they needed",
  run: (search, { singly }) => sweepProgram(search, resultsOf, dropResults, { singly }),
};

const resultsOf = (program: Program): Id[] => [
  ...new Set(exitsOf(program).flatMap(({ exit }) => idsOf(exit.operands))),
];

function dropIfMuchGoes(program: Program, values: ReadonlySet<Id>): Program | undefined {
  const smaller = dropResults(program, values);
  const isMuchSmaller = smaller && graphOf(smaller).size <= MAX_LEFT * graphOf(program).size;
  return isMuchSmaller ? unlessEmptied(smaller, values.size) : undefined;
}

function exitsOf(program: Program): { entry: Op; exit: Op }[] {
  const graph = graphOf(program);
  return graph.ops.flatMap((entry) => {
    const exit = graph.isUncalledFunction(entry) && graph.soleReturn(entry);
    return exit ? [{ entry, exit }] : [];
  });
}

/**
 * Stops the entry functions from returning these values. Returns undefined if that would leave nothing to compile,
 * because the pass that removes ops already tests the empty program.
 */
function dropResults(program: Program, values: ReadonlySet<Id>): Program | undefined {
  const exits = exitsOf(program);
  const hasEffects = graphOf(program).ops.some(
    (op) => op.results.length === 0 && op.regions.length === 0 && !graphOf(program).isTerminator(op),
  );
  if (!hasEffects && exits.every(({ exit }) => exit.operands.every(({ id }) => values.has(id))))
    return undefined;
  const changed = exits.map(({ entry, exit }) => {
    const isRepeat = (id: Id, position: number): boolean =>
      exit.operands.findIndex((each) => each.id === id) < position;
    const dropResults = positionsWhere(
      exit.operands,
      ({ id }, position) => values.has(id) || isRepeat(id, position),
    );
    return [entry.id, changeSignature(entry, { dropResults })] as const;
  });
  return tidy(program, replaceOps(program, new Map(changed)));
}
