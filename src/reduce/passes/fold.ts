import { cut } from "../../mlir-edit/edits/cut.ts";
import { constantsIn, refinedResultsIn, withKnownSizes } from "../../mlir-edit/edits/fold.ts";
import { tidy } from "../../mlir-edit/edits/tidy.ts";
import { graphOf } from "../../mlir-edit/ir/graph.ts";
import type { Id, Op, Program } from "../../mlir-edit/ir/ir.ts";
import { rewrite } from "../../mlir-edit/ir/walk.ts";
import { editing, idsOf, sweepProgram, type Edit, type Pass } from "../search/pass.ts";

const MAX_CUTS = 8;

/**
 * Removing the ops that compute a shape hides the sizes from the compiler, and with them the bug. This pass keeps them.
 */
export const fold: Pass = {
  name: "fold",
  description: "replace the ONNX ops that compute a shape by the constant or the static sizes that they give",
  async run(search, context) {
    // A later op has more ops before it that become needless, so it is tried first.
    const refined = [...refinedResultsIn(search.best.program).keys()].reverse().slice(0, MAX_CUTS);
    const cutting = ({ id }: Op): Edit =>
      editing((program) => {
        const sized = withKnownSizes(program, [id]);
        return sized && cut(sized, [id], context);
      });
    await search.tryFirst(refined.map(cutting));
    await sweepProgram(search, endsOfChains, folded, context);
  },
};

function endsOfChains(program: Program): Id[] {
  const [graph, constantFor] = [graphOf(program), constantsIn(program)];
  const isEnd = ({ results }: Op): boolean => results.some((each) => !graph.users(each).every(constantFor));
  return idsOf(graph.ops.filter((op) => constantFor(op) && isEnd(op)));
}

function folded(program: Program, chunk: ReadonlySet<Id>): Program {
  const constantFor = constantsIn(program);
  return tidy(
    program,
    rewrite(program, (op) => (chunk.has(op.id) && constantFor(op)) || op),
  );
}
