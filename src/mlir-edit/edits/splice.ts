import { edit, type Block, type Id, type Op, type Program, type Value } from "../ir/ir.ts";
import { replaceOps, rewriteOps, substituting } from "../ir/walk.ts";
import { cut, type CutOptions } from "./cut.ts";
import { tidy } from "./tidy.ts";

/**
 * Replaces `op` with the ops of `block`. `op` is either the block's parent or a call to it. `inputs` replace the
 * block's arguments, and the values that the block yields replace the op's results where the types match.
 */
export function splice(
  program: Program,
  op: Op,
  block: Block,
  inputs: ReadonlyMap<Id, Value>,
  options: CutOptions = {},
): Program {
  const body = rewriteOps(block.ops, substituting(inputs));
  const forwarded = pairByType(op.results, body.at(-1)?.operands ?? []);
  const emptied = edit(op, { regions: [] });
  const opened = replaceOps(program, new Map([[op.id, [...body.slice(0, -1), emptied]]]));
  return tidy(program, cut(opened, [op.id], { ...options, forwarded, cutSupport: true }));
}

/**
 * Pairs as many targets as possible with a source of the same type. Loops put their carried values last, so the lists
 * are first paired from the end, for as long as the types match.
 */
export function pairByType(targets: readonly Value[], sources: readonly Value[]): Map<Id, Value> {
  const pairs = new Map<Id, Value>();
  const [open, free] = [[...targets], [...sources]];
  for (let target = open.at(-1); target && target.type === free.at(-1)?.type; target = open.at(-1)) {
    pairs.set(target.id, free.pop() ?? target);
    open.pop();
  }
  for (const target of open) {
    const position = free.findIndex(({ type }) => type === target.type);
    for (const source of position < 0 ? [] : free.splice(position, 1)) pairs.set(target.id, source);
  }
  return pairs;
}
