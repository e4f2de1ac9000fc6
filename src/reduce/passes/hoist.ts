import { pairByType, splice } from "../../mlir-edit/edits/splice.ts";
import { graphOf } from "../../mlir-edit/ir/graph.ts";
import { edit, type Op, type Program } from "../../mlir-edit/ir/ir.ts";
import { calleeOf, hasTrait, isCall, isFunction, isPrivate } from "../../mlir-edit/ir/traits.ts";
import { replaceOps } from "../../mlir-edit/ir/walk.ts";
import { tryEachVariant, type Pass, type PassContext } from "../search/pass.ts";

export const hoist: Pass = {
  name: "hoist",
  description: "put the body of a loop or a branch in place of its op",
  run: (search, context) =>
    tryEachVariant(
      search,
      // The last region of a loop is its body, so that goes first.
      (op) => (hasTrait(op, "hoistable") ? [...op.regions.keys()].reverse() : []),
      (program, op, region) => hoisted(program, op, region, context),
    ),
};

export function hoisted(program: Program, op: Op, region: number, context: PassContext): Program | undefined {
  const [block, ...others] = op.regions[region] ?? [];
  if (!block || others.length > 0) return undefined;
  const inputs = pairByType(block.args, op.operands);
  const [counter] = block.args;
  if (hasTrait(op, "countedLoop") && counter && op.operands[0]) inputs.set(counter.id, op.operands[0]);
  const isComplete = block.args.every(
    (arg) => inputs.has(arg.id) || graphOf(program).users(arg).length === 0,
  );
  const yielded = pairByType(op.results, block.ops.at(-1)?.operands ?? []);
  const canGo = op.results.every(
    (result) => graphOf(program).users(result).length === 0 || yielded.has(result.id),
  );
  return isComplete && canGo ? splice(program, op, block, inputs, context) : undefined;
}

export const inline: Pass = {
  name: "inline",
  description: "put the body of a function in place of its only call",
  run: (search, context) => tryEachVariant(search, (op) => (isCall(op) ? [context] : []), inlined),
};

function inlined(program: Program, call: Op, context: PassContext): Program | undefined {
  const graph = graphOf(program);
  const callee = graph.symbolsNamed(calleeOf(call)).find(isFunction);
  const [block, ...others] = callee?.regions[0] ?? [];
  if (!callee || !block || others.length > 0 || !isPrivate(callee)) return undefined;
  if (graph.contains(callee, call) || graph.referrers(callee).length !== 1) return undefined;
  // The body moves into the call, so that no op is in two places at once.
  const holder = edit(call, { regions: [[block]] });
  const moved = replaceOps(
    program,
    new Map([
      [callee.id, []],
      [call.id, [holder]],
    ]),
  );
  return splice(moved, holder, block, pairByType(block.args, call.operands), context);
}
