import { argumentsOf, changeSignature } from "../../mlir-edit/edits/signature.ts";
import { dropUnusedResources } from "../../mlir-edit/edits/tidy.ts";
import { graphOf } from "../../mlir-edit/ir/graph.ts";
import type { Id, Program } from "../../mlir-edit/ir/ir.ts";
import { positionsWhere } from "../../mlir-edit/ir/operands.ts";
import { rewrite } from "../../mlir-edit/ir/walk.ts";
import { editing, sweepProgram, type Pass } from "../search/pass.ts";

export const unusedArguments: Pass = {
  name: "arguments",
  description: "drop unused arguments of entry functions, and unused resources",
  async run(search) {
    await search.tryFirst([editing(dropUnusedResources)]);
    await sweepProgram(search, unused, dropArguments);
  },
};

function unused(program: Program): Id[] {
  const graph = graphOf(program);
  const args = graph.ops.filter((op) => graph.isUncalledFunction(op)).flatMap(argumentsOf);
  return args.filter((arg) => graph.users(arg).length === 0).map(({ id }) => id);
}

function dropArguments(program: Program, ids: ReadonlySet<Id>): Program {
  return rewrite(program, (op) =>
    changeSignature(op, { dropArguments: positionsWhere(argumentsOf(op), ({ id }) => ids.has(id)) }),
  );
}
