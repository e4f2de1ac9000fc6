/** This file detects edits after which a program still verifies, but has undefined behaviour when it is run. */
import { DIALECTS } from "../dialects/index.ts";
import { attribute } from "./attributes.ts";
import { graphOf, type Graph } from "./graph.ts";
import type { Id, Op, Program, Value } from "./ir.ts";
import { attributeText } from "./mentions.ts";
import { hasTrait, isConstant, isPure, isReturn } from "./traits.ts";
import { isFence, isFloat, tensorType } from "./types.ts";
import { allOps, definitionsOf } from "./walk.ts";

/** Returns true if `edited` reads an uninitialized tensor in a place where `original` did not. */
export function readsUndefined(original: Program, edited: Program): boolean {
  const known = new Set(emptyReads(graphOf(original)));
  return emptyReads(graphOf(edited)).some((read) => !known.has(read));
}

function emptyReads(graph: Graph): string[] {
  const empties = graph.ops.filter((op) => hasTrait(op, "uninitialized")).flatMap((op) => op.results);
  const isUsed = (value: Value): boolean => graph.users(value).length > 0;
  return empties.flatMap((empty) =>
    graph
      .users(empty)
      .filter((user) => !DIALECTS.some((dialect) => dialect.ignoresContents?.(user, empty, isUsed)))
      .map((user) => `${empty.id} ${user.id}`),
  );
}

/** Returns true if `edited` reads no uninitialized tensor or buffer, apart from any that `original` already read. */
export function staysDefined(original: Program, edited: Program): boolean {
  const known = new Set(unwrittenBuffers(graphOf(original)));
  return unwrittenBuffers(graphOf(edited)).every((id) => known.has(id)) && !readsUndefined(original, edited);
}

/** Returns true if `edited` still uses a global variable, but has lost a store that `original` makes to it. */
export function losesGlobalStore(original: Program, edited: Program): boolean {
  const [before, after] = [graphOf(original), graphOf(edited)];
  const isStore = (op: Op): boolean => hasTrait(op, "globalStore");
  return before.ops
    .filter((op) => isStore(op) && !after.op(op.id))
    .flatMap((store) => before.symbolsUsedBy(store).flatMap((name) => after.symbolsNamed(name)))
    .some((global) => !after.referrers(global).every(isStore));
}

/** Returns the ids of the allocated buffers whose first use is a load. */
function unwrittenBuffers(graph: Graph): Id[] {
  const buffers = graph.ops.filter((op) => hasTrait(op, "allocates")).flatMap((op) => op.results);
  const isUnwritten = (buffer: Value): boolean =>
    graph
      .users(buffer)
      .slice(0, 1)
      .some((user) => hasTrait(user, "onlyLoads"));
  return buffers.filter(isUnwritten).map(({ id }) => id);
}

/**
 * Returns true if every memory access that has no run-time check is as safe as before: its buffer has the same type,
 * and its indices are either unchanged or 0.
 */
export function keepsUncheckedAccesses(original: Program, edited: Program): boolean {
  const graph = graphOf(edited);
  const isZero = (value: Value): boolean =>
    [graph.producer(value)].some((op) => op && isConstant(op) && /^0 :/.test(attribute(op, "value") ?? ""));
  const isAsSafe = (value: Value, old: Value | undefined): boolean =>
    value.type === old?.type &&
    (value.id === old.id || isZero(value) || !/^(index|!llvm\.ptr)/.test(value.type));
  return graph.ops
    .filter((op) => hasTrait(op, "uncheckedAccess"))
    .every(({ id, operands }) =>
      operands.every((value, i) => isAsSafe(value, graphOf(original).op(id)?.operands[i])),
    );
}

/** Returns true if every remaining reduction, scatter or sort still has its original region and starting values. */
export function keepsCombiners(original: Program, edited: Program): boolean {
  const describe = (graph: Graph, op: Op): string => {
    const sourceOf = (value: Value): string => {
      const producer = graph.producer(value);
      // A start that is computed from data, such as the index of a scatter, may become an argument.
      const isFixed = producer?.operands.every(({ type }) => tensorType(type)?.shape.length === 0);
      if (!producer || !isFixed) return "data";
      return [producer.name, attributeText(producer), ...producer.operands.map(sourceOf)].join();
    };
    const starts = op.operands.filter(({ type }) => tensorType(type)?.shape.length === 0);
    const body = allOps([op])
      .slice(1)
      .map(({ name, operands }) => [name, ...operands.map(({ id }) => id)]);
    return JSON.stringify([body, starts.map(sourceOf)]);
  };
  const [before, after] = [graphOf(original), graphOf(edited)];
  return after.ops
    .filter((op) => hasTrait(op, "combines"))
    .every((op) => describe(after, op) === describe(before, before.op(op.id) ?? op));
}

/** Returns true if every remaining loop still has its original exit condition. */
export function keepsLoopExits(original: Program, edited: Program): boolean {
  const links = (ops: readonly Op[]): string =>
    ops.map((op) => [op.id, ...op.operands.map(({ id }) => id)].join()).join(";");
  const exitCondition = (op: Op): string | undefined => {
    if (hasTrait(op, "countedLoop"))
      return op.operands
        .slice(0, 3)
        .map(({ id }) => id)
        .join();
    const hasBackEdge = op.regions.some((region) =>
      region.some((block, i) =>
        region.slice(0, i + 1).some(({ label }) => block.ops.at(-1)?.successors.includes(label)),
      ),
    );
    return hasBackEdge || hasTrait(op, "conditionalLoop") ? links(allOps([op])) : undefined;
  };
  return graphOf(edited).ops.every((op) => {
    const before = graphOf(original).op(op.id);
    return (
      exitCondition(op) === undefined || (before !== undefined && exitCondition(op) === exitCondition(before))
    );
  });
}

/**
 * Returns true if an edit may have changed where or when memory is read. That is assumed if the edit gives an op a
 * different integer or handle as an operand, or removes an op with a memory side effect.
 */
export function changesAccesses(original: Program, edited: Program): boolean {
  const [old, graph] = [graphOf(original), graphOf(edited)];
  const isData = (type: string): boolean => isFloat(tensorType(type)?.element ?? type);
  const isRewired = (op: Op): boolean => {
    const before = isReturn(op) ? undefined : old.op(op.id)?.operands;
    return (
      before?.length === op.operands.length &&
      op.operands.some(({ id, type }, i) => !isData(type) && before[i]?.id !== id)
    );
  };
  const isLostEffect = (op: Op): boolean => !graph.op(op.id) && hasTrait(op, "accessesMemory") && !isPure(op);
  return graph.ops.some(isRewired) || old.ops.some(isLostEffect);
}

/**
 * Returns true if every remaining op still waits on the same fences. Dropping a wait creates a race, which could be
 * mistaken for the original bug.
 */
export function keepsWaits(original: Program, edited: Program): boolean {
  const graph = graphOf(edited);
  const defined = new Set(graph.ops.flatMap(definitionsOf).map(({ id }) => id));
  const branches = graphOf(original).ops.filter(({ successors }) => successors.length > 0);
  const passed = new Set(branches.flatMap(({ operands }) => operands).map(({ id }) => id));
  // An edit that merges two blocks replaces the second block's fence argument with the fence that the first block
  // passed to it. The wait is still on the same fence, so that replacement does not count as a changed wait.
  const isMergedInto = (fence: Value, other: Value | undefined): boolean =>
    !defined.has(fence.id) && !graphOf(original).producer(fence) && !!other && passed.has(other.id);
  return graphOf(original).ops.every((before) => {
    const isAwait = hasTrait(before, "await");
    const fences = before.operands.filter(({ type }) => isFence(type));
    const after = graph.op(before.id);
    if (!after) return !isAwait || !fences.some(({ id }) => defined.has(id));
    // Collect the operands that an edit must leave unchanged to avoid introducing a race. For most ops those are the
    // fences. For an await op the timeout is included too, because a different timeout could end the wait early.
    const waitsOf = ({ operands }: Op): Value[] => operands.filter(({ type }) => isAwait || isFence(type));
    const [old, now] = [waitsOf(before), waitsOf(after)];
    const isKept = (wait: Value, i: number): boolean => wait.id === now[i]?.id || isMergedInto(wait, now[i]);
    return fences.length === 0 || isReturn(after) || (old.length === now.length && old.every(isKept));
  });
}

/**
 * Returns true if the program may use integer data as an index or a size. Different input values or smaller shapes
 * could then cause an out-of-range access.
 */
export const indexesByData = (program: Program): boolean =>
  graphOf(program).ops.some((op) => hasTrait(op, "indexing"));
