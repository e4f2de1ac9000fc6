import { argumentsOf, changeSignature } from "../../mlir-edit/edits/signature.ts";
import { tidy } from "../../mlir-edit/edits/tidy.ts";
import { withoutAttributes } from "../../mlir-edit/ir/attributes.ts";
import { graphOf, type Graph } from "../../mlir-edit/ir/graph.ts";
import { edit, type Id, type Op, type Program } from "../../mlir-edit/ir/ir.ts";
import { positionsWhere, without } from "../../mlir-edit/ir/operands.ts";
import { calleeOf, isCall, isFunction, symbolName } from "../../mlir-edit/ir/traits.ts";
import { allOps, rewrite } from "../../mlir-edit/ir/walk.ts";
import { idsOf, sweepProgram, type Pass } from "../search/pass.ts";

export const signatures: Pass = {
  name: "signatures",
  description: "drop a callee's unused arguments and results, together with those of its calls",
  run: (search) => sweepProgram(search, (program) => unused(graphOf(program)), prune),
};

function calleesIn(graph: Graph): { callee: Op; calls: Op[] }[] {
  const all = graph.ops
    .filter((op) => isFunction(op) && op.regions[0]?.length)
    .map((callee) => ({ callee, calls: graph.referrers(callee) }));
  const isRecursive = (callee: Op): boolean =>
    allOps([callee]).some((op) => isCall(op) && calleeOf(op) === symbolName(callee));
  return all.filter(({ callee, calls }) => calls.length > 0 && calls.every(isCall) && !isRecursive(callee));
}

/**
 * Returns the ids of the arguments that a called function never uses, and of the results that none of its callers use.
 * A function's result has no id of its own, so the id of the matching result of the first call stands for it.
 */
function unused(graph: Graph): Id[] {
  return calleesIn(graph).flatMap(({ callee, calls }) => {
    const args = argumentsOf(callee).filter((arg) => graph.users(arg).length === 0);
    const results = calls[0]?.results.filter((_, i) =>
      calls.every((call) => call.results.slice(i, i + 1).every((result) => graph.users(result).length === 0)),
    );
    return idsOf([...args, ...(results ?? [])]);
  });
}

function prune(program: Program, ids: ReadonlySet<Id>): Program {
  const changes = new Map<Id, (op: Op) => Op>();
  for (const { callee, calls } of calleesIn(graphOf(program))) {
    const dropArguments = positionsWhere(argumentsOf(callee), ({ id }) => ids.has(id));
    const dropResults = positionsWhere(calls[0]?.results ?? [], ({ id }) => ids.has(id));
    if (dropArguments.size + dropResults.size === 0) continue;
    changes.set(callee.id, (op) => changeSignature(op, { dropArguments, dropResults }));
    for (const { id } of calls) {
      changes.set(id, (op) =>
        edit(withoutAttributes(op, "tied_operands", "arg_attrs", "res_attrs"), {
          operands: without(op.operands, dropArguments),
          results: without(op.results, dropResults),
        }),
      );
    }
  }
  return tidy(
    program,
    rewrite(program, (op) => changes.get(op.id)?.(op) ?? op),
  );
}
