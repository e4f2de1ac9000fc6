/** Ways in which an edit can make a program that verifies, but means nothing when it is run. */
import { isPure, isReturn, kindOf } from "../dialects/ops.ts";
import { graphOf, type Graph } from "./graph.ts";
import type { Op, Program, Value } from "./ir.ts";
import { segmentsOf } from "./operands.ts";
import { isFloat, tensorType } from "./types.ts";
import { allOps, definitionsOf } from "./walk.ts";

/** Whether `edited` reads a `tensor.empty` where `original` did not. */
export function readsUndefined(original: Program, edited: Program): boolean {
  const known = new Set(emptyReads(graphOf(original)));
  return emptyReads(graphOf(edited)).some((read) => !known.has(read));
}

function emptyReads(graph: Graph): string[] {
  const empties = graph.ops
    .filter(({ name }) => /^(flow\.)?tensor\.empty$/.test(name))
    .flatMap((op) => op.results);
  return empties.flatMap((empty) =>
    graph.users(empty).flatMap((user) => (onlyWrites(graph, user, empty) ? [] : [`${empty.id} ${user.id}`])),
  );
}

function onlyWrites(graph: Graph, user: Op, value: Value): boolean {
  if (user.name === "tensor.dim") return true;
  if (
    !user.name.startsWith("linalg.") ||
    (segmentsOf(user).length > 1 && segmentsOf(user)[0]?.some(({ id }) => id === value.id))
  )
    return false;
  const args = user.regions[0]?.[0]?.args ?? [];
  return args.every((arg, i) => user.operands[i]?.id !== value.id || graph.users(arg).length === 0);
}

/** Whether each loop that is left still ends for the reason that it had. */
export function keepsLoopExits(original: Program, edited: Program): boolean {
  const links = (ops: readonly Op[]): string =>
    ops.map((op) => [op.id, ...op.operands.map(({ id }) => id)].join()).join(";");
  const control = (op: Op): string | undefined => {
    if (op.name === "scf.for")
      return op.operands
        .slice(0, 3)
        .map(({ id }) => id)
        .join();
    const hasBackEdge = op.regions.some((region) =>
      region.some((block, i) =>
        region.slice(0, i + 1).some(({ label }) => block.ops.at(-1)?.successors.includes(label)),
      ),
    );
    return hasBackEdge || /\.(while|while_loop|Loop)$/.test(kindOf(op)) ? links(allOps([op])) : undefined;
  };
  return graphOf(edited).ops.every((op) => {
    const before = graphOf(original).op(op.id);
    return control(op) === undefined || (before !== undefined && control(op) === control(before));
  });
}

/** Whether an edit can change where or when memory is read: it gives an op another integer or handle, or removes an effect. */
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
  const isLostEffect = (op: Op): boolean =>
    !graph.op(op.id) && /^(hal|stream|vm|memref)\./.test(op.name) && !isPure(op);
  return graph.ops.some(isRewired) || old.ops.some(isLostEffect);
}

const isFence = ({ type }: Value): boolean => /^!\w+\.(fence|timepoint|semaphore)/.test(type);

/** Whether all that is left still waits for what it did. Without a wait, a failure can show 19 times in 20. */
export function keepsWaits(original: Program, edited: Program): boolean {
  const graph = graphOf(edited);
  const defined = new Set(graph.ops.flatMap(definitionsOf).map(({ id }) => id));
  return graphOf(original).ops.every((before) => {
    const isAwait = before.name.endsWith(".await");
    const fences = before.operands.filter(isFence);
    const after = graph.op(before.id);
    if (!after) return !isAwait || !fences.some(({ id }) => defined.has(id));
    // An await's other operand is its timeout.
    const waitsOf = ({ operands }: Op): string =>
      operands.flatMap((value) => (isAwait || isFence(value) ? [value.id] : [])).join();
    return fences.length === 0 || isReturn(after) || waitsOf(before) === waitsOf(after);
  });
}

const INDEXING =
  /gather|scatter|extract$|dynamic_|embedding|index|onehot|^onnx\.(Reshape|Slice|Expand|Tile|Pad|Resize|Range|Split|TopK)/i;

/** Whether integer data may serve as an index or a size, so that other values or smaller shapes could be out of range. */
export const indexesByData = (program: Program): boolean =>
  graphOf(program).ops.some((op) => op.name !== "linalg.index" && INDEXING.test(kindOf(op)));
