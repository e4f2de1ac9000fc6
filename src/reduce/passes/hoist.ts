import { constantLike } from "../../mlir-edit/edits/constants.ts";
import { pairByType, splice } from "../../mlir-edit/edits/splice.ts";
import { graphOf } from "../../mlir-edit/ir/graph.ts";
import { edit, newOp, type Op, type Program } from "../../mlir-edit/ir/ir.ts";
import { calleeOf, hasTrait, isCall, isFunction, isPrivate, symbolName } from "../../mlir-edit/ir/traits.ts";
import { replaceOps } from "../../mlir-edit/ir/walk.ts";
import { tryEachVariant, type Pass, type PassContext } from "../search/pass.ts";

export const hoist: Pass = {
  name: "hoist",
  description: "put the body of a loop or a branch in place of its op",
  run: (search, context) =>
    tryEachVariant(
      search,
      // Try the last region first, because in a loop that region is the body.
      (op) =>
        hasTrait(op, "hoistable") && symbolName(op) === undefined ? [...op.regions.keys()].reverse() : [],
      (program, op, region) => hoisted(program, op, region, context),
    ),
};

export function hoisted(program: Program, op: Op, region: number, context: PassContext): Program | undefined {
  const [block, ...others] = op.regions[region] ?? [];
  if (!block || others.length > 0) return undefined;
  const graph = graphOf(program);
  const inputs = pairByType(block.args, op.operands);
  const [counter] = block.args;
  if (hasTrait(op, "countedLoop") && counter && op.operands[0]) inputs.set(counter.id, op.operands[0]);
  // When a loop is replaced by its body and the loop's starting values are not known, its counters become 0, which is
  // the index most likely to be in range.
  const zeros = block.args.flatMap((arg) => {
    const isCounter =
      arg.type === "index" && !hasTrait(op, "countedLoop") && !hasTrait(op, "conditionalLoop");
    const zero = isCounter && graph.users(arg).length > 0 ? constantLike(arg.type, op, () => "0") : undefined;
    if (zero?.results[0]) inputs.set(arg.id, zero.results[0]);
    return zero ?? [];
  });
  const isComplete = block.args.every((arg) => inputs.has(arg.id) || graph.users(arg).length === 0);
  const hasTerminator = block.ops.slice(-1).some((last) => graph.isTerminator(last));
  const body = { ...block, ops: [...zeros, ...block.ops, ...(hasTerminator ? [] : [newOp("yield")])] };
  const yielded = pairByType(op.results, body.ops.at(-1)?.operands ?? []);
  const canGo = op.results.every((result) => graph.users(result).length === 0 || yielded.has(result.id));
  return isComplete && canGo ? splice(program, op, body, inputs, context) : undefined;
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
  // To inline the call, first move the callee's body into the call op as a region and delete the callee. Moving rather
  // than copying keeps each op's id unique in the program.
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
