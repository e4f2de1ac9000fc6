/** This module finds the op that a person would name as the cause of a failure. */

import { graphOf, type Graph } from "./ir/graph.ts";
import type { Id, Op, Program } from "./ir/ir.ts";
import { hasTrait, isBoilerplate, isConstant, kindOf, namesConstant } from "./ir/traits.ts";
import { isTensor } from "./ir/types.ts";

/** With at most this many kinds of op left, the last op is named even if the error points at none. */
const FEW_KINDS = 3;

/**
 * Returns the op of the user's that a failure is blamed on. `blamed` has the ops at the error's locations, and `named`
 * is the op that its message names.
 */
export function culpritIn(program: Program, blamed: readonly Id[], named?: string): Op | undefined {
  const graph = graphOf(program);
  const written = (op: Op): Op =>
    graph.ancestors(op).findLast((each) => hasTrait(each, "hasImplicitBody")) ??
    (hasTrait(op, "plainArithmetic") && op.name !== named
      ? graph.ancestors(op).find(appliesToElements)
      : undefined) ??
    op;
  const isOwn = (op: Op): boolean =>
    !isBoilerplate(op) &&
    !isConstant(op) &&
    !graph.isTerminator(op) &&
    !hasTrait(op, "trivial") &&
    written(op) === op;

  const located = graph.find(blamed).find((op) => !isBoilerplate(op));
  // If an op is not lowered, the error names a constant that only this op uses, or the op that was folded into one.
  const isAboutOperand = namesConstant(named);
  const pointedAt =
    located &&
    ((isAboutOperand ? soleUserOf(graph, located, isOwn) : undefined) ??
      graph
        .find(blamed)
        .map((op) => sourceOf(graph, written(op)))
        .find(isOwn));
  const own = graph.ops.filter(isOwn);
  return pointedAt ?? (new Set(own.map(kindOf)).size <= FEW_KINDS ? own.at(-1) : undefined);
}

const appliesToElements = (op: Op): boolean => hasTrait(op, "combines") || op.name.startsWith("linalg.");

/** Returns the op that uses a value, directly or through a list, provided that all such ops are of one kind. */
function soleUserOf(graph: Graph, op: Op, isOwn: (op: Op) => boolean): Op | undefined {
  const usersOf = ({ results }: Op): Op[] =>
    results.flatMap((result) => graph.users(result)).flatMap((user) => (isOwn(user) ? user : usersOf(user)));
  const users = usersOf(op);
  return new Set(users.map(kindOf)).size === 1 ? users[0] : undefined;
}

/** An op that only unpacks a list of tensors stands for the op that made the list. */
function sourceOf(graph: Graph, op: Op): Op {
  const [list] = op.operands;
  const unpacks = hasTrait(op, "trivial") && op.results.some(({ type }) => isTensor(type));
  return (unpacks && list ? graph.producer(list) : undefined) ?? op;
}
