import { argumentsOf } from "../mlir-edit/edits/signature.ts";
import { graphOf } from "../mlir-edit/ir/graph.ts";
import type { Id, Op } from "../mlir-edit/ir/ir.ts";
import { hasTrait, isBoilerplate, isFunction, kindOf } from "../mlir-edit/ir/traits.ts";
import { allOps, childrenOf, inputsOf } from "../mlir-edit/ir/walk.ts";
import { isText, type Module } from "../mlir-edit/module.ts";
import type { Dataflow } from "./details.ts";

const MAX_NODES = 80;

/** Returns the dataflow graph of the function that holds the blamed op, or else of the largest function. */
export function dataflowOf(module: Module, blamedIds: readonly Id[]): Dataflow | undefined {
  if (isText(module)) return undefined;
  const graph = graphOf(module);
  const blamed = graph.find(blamedIds).find((op) => !isBoilerplate(op));
  const holdsBlame = (op: Op): boolean => blamed !== undefined && graph.contains(op, blamed);
  const functions = graph.ops.filter((op) => isFunction(op) || hasTrait(op, "initializer"));
  const fn =
    functions.find(holdsBlame) ?? functions.toSorted((a, b) => allOps([b]).length - allOps([a]).length)[0];
  const ops = fn ? childrenOf(fn).filter((op) => op.operands.length > 0 || !graph.isTerminator(op)) : [];
  if (!fn || ops.length > MAX_NODES) return undefined;

  const args = argumentsOf(fn);
  const positions = new Map([
    ...args.map(({ id }, i) => [id, i] as const),
    ...ops.flatMap((op, i) => op.results.map(({ id }) => [id, args.length + i] as const)),
  ]);
  const isAlone = ops.filter((op) => !graph.isTerminator(op)).length === 1;
  const roleOf = (op: Op): Dataflow["nodes"][number]["role"] =>
    graph.isTerminator(op) ? "output" : holdsBlame(op) || isAlone ? "blamed" : "op";
  return {
    nodes: [
      ...args.map(({ type }, i) => ({ label: `%arg${i}`, type, role: "input" }) as const),
      ...ops.map((op) => ({
        label: kindOf(op),
        type: op.results.map(({ type }) => type).join(", "),
        role: roleOf(op),
      })),
    ],
    edges: ops.flatMap((op, i) =>
      [...new Set(inputsOf(op).flatMap(({ id }) => positions.get(id) ?? []))].map(
        (from) => [from, args.length + i] as const,
      ),
    ),
  };
}
