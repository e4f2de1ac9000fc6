import { updateAttribute, withoutAttributes } from "../ir/attributes.ts";
import { graphOf, type Graph } from "../ir/graph.ts";
import { edit, newId, newOp, type Id, type Op, type Program, type Value } from "../ir/ir.ts";
import { canIsolate } from "../ir/repeats.ts";
import { isSetting, mayBeShape } from "../ir/settings.ts";
import { hasTrait, isFunction, isModule, isReturn, isSupport, symbolName } from "../ir/traits.ts";
import { isSettingType, isTensor } from "../ir/types.ts";
import { allOps, childrenOf, inputsOf, mapBlocks } from "../ir/walk.ts";
import { printFunctionType } from "../syntax/print.ts";
import type { CutOptions } from "./cut.ts";
import { argumentsOf } from "./signature.ts";
import { dropUnusedResources } from "./tidy.ts";

/**
 * Builds a program whose single entry function holds only these ops, wherever they came from, plus the support ops and
 * symbols that they need. Any other value that the ops use becomes an argument, and results that they leave unused are
 * returned.
 */
export function isolate(program: Program, ids: Iterable<Id>, options: CutOptions = {}): Program | undefined {
  const graph = graphOf(program);
  const ops = outermost(
    graph,
    withSupport(
      graph,
      graph.find(ids).filter((op) => canIsolate(graph, op)),
      options,
    ),
  );
  const owner = ops[0] && graph.ownerOf(ops[0]);
  if (!owner) return undefined;

  const defined = new Set(ops.flatMap((op) => op.results).map(({ id }) => id));
  const inputs = new Map(ops.flatMap(inputsOf).map((value) => [value.id, value]));
  const args = [...inputs.values()].filter(({ id }) => !defined.has(id));
  if (!args.every((value) => canBecomeArgument(graph, value, options))) return undefined;
  const hasNoKeptUser = (op: Op): boolean => !op.results.some(({ id }) => inputs.has(id));
  const results = ops.flatMap((op) =>
    op.results.filter((result) => isOutput(graph, result, hasNoKeptUser(op), inputs)),
  );

  const entry = entryFunction(graph, owner, { args, ops, results });
  const needed = neededBy(graph, entry);
  // Give up if one of the ops being extracted comes from a function or an initializer that the extracted code still
  // needs. The op would then appear twice in the program, and an op's id must be unique.
  if (ops.some((op) => graph.ancestors(op).some((ancestor) => needed.has(ancestor)))) return undefined;
  const keep = (siblings: readonly Op[]): Op[] =>
    siblings.flatMap((op) => {
      if (!graph.contains(op, owner)) return needed.has(op) ? [op] : [];
      if (op === owner) return [entry];
      return [mapBlocks(op, (block) => ({ ...block, ops: keep(block.ops) }))];
    });
  return dropUnusedResources(edit(program, { ops: keep(program.ops) }));
}

/**
 * Works like `isolate`, but also keeps the ops that compute shapes. A compiler often needs to see how a shape was
 * computed, and fails if the shape is an argument.
 */
export function isolateWithShapes(
  program: Program,
  ops: readonly Op[],
  options: CutOptions = {},
): Program | undefined {
  const ids = withShapeOps(graphOf(program), ops).map(({ id }) => id);
  return isolate(program, ids, options);
}

/** Returns these ops, followed by those that compute their shapes and settings. */
export function withShapeOps(graph: Graph, ops: readonly Op[]): Op[] {
  const kept = new Set(ops);
  for (const op of kept)
    for (const value of inputsOf(op)) {
      const producer = graph.producer(value);
      if (producer && (mayBeShape(value.type) || isSupport(producer))) kept.add(producer);
    }
  return [...kept];
}

function canBecomeArgument(graph: Graph, value: Value, { canBeArgument }: CutOptions): boolean {
  const isOneAlready = (): boolean =>
    !graph.producer(value) &&
    graph.ops.some((op) => graph.isUncalledFunction(op) && argumentsOf(op).some(({ id }) => id === value.id));
  return (canBeArgument?.(value.type) ?? true) && (!isSetting(graph, value) || isOneAlready());
}

function withSupport(graph: Graph, ops: readonly Op[], options: CutOptions): Op[] {
  const kept = new Set(ops);
  for (const op of kept) {
    for (const input of inputsOf(op)) {
      const producer = graph.producer(input);
      if (
        producer &&
        ((isSupport(producer) && !options.cutSupport) || !canBecomeArgument(graph, input, options))
      )
        kept.add(producer);
    }
  }
  return [...kept];
}

/** Returns the ops in program order, leaving out any that is nested in another of them. */
function outermost(graph: Graph, ops: readonly Op[]): Op[] {
  const found: Op[] = [];
  for (const op of ops.toSorted((a, b) => graph.order(a) - graph.order(b))) {
    const last = found.at(-1);
    if (!last || !graph.contains(last, op)) found.push(op);
  }
  return found;
}

function isOutput(
  graph: Graph,
  result: Value,
  hasNoKeptUser: boolean,
  inputs: ReadonlyMap<Id, Value>,
): boolean {
  if (inputs.has(result.id) || isSettingType(result.type)) return false;
  const producer = graph.producer(result);
  const wasUsed = (value: Value): boolean => graph.users(value).length > 0;
  if (hasNoKeptUser) return wasUsed(result) || !producer?.results.some(wasUsed);
  return isTensor(result.type) && wasUsed(result);
}

interface Body {
  readonly args: readonly Value[];
  readonly ops: readonly Op[];
  readonly results: readonly Value[];
}

/**
 * Builds a function to hold the ops that are being extracted from a program. The function inherits the attributes of
 * `owner`, which held those ops before, because importers store information such as the ONNX opset there.
 */
function entryFunction(graph: Graph, owner: Op, { args, ops, results }: Body): Op {
  const blank = [
    { name: "function_type", value: "" },
    { name: "sym_name", value: "" },
  ];
  const shell = isFunction(owner)
    ? owner
    : newOp(owner.name.replace(/[^.]+$/, "func"), { properties: blank });
  const exitName = childrenOf(owner).findLast(isReturn)?.name ?? shell.name.replace(/[^.]+$/, "return");
  const exit = newOp(exitName, { operands: results });
  const regions = [[{ label: "^bb0", args, ops: [...ops, exit] }]];
  const type = printFunctionType(
    args.map((arg) => arg.type),
    results.map((result) => result.type),
  );

  let entry = withoutAttributes(
    shell,
    "sym_visibility",
    "arg_attrs",
    "res_attrs",
    "tied_operands",
    "iree.reflection",
  );
  entry = updateAttribute(edit(entry, { regions }), "function_type", () => type);
  if (shell === owner && graph.isUncalledFunction(owner)) return entry;
  const taken = new Set([...neededBy(graph, entry)].map(symbolName));
  let name = "main";
  while (taken.has(name)) name += "_";
  return { ...updateAttribute(entry, "sym_name", () => `"${name}"`), id: newId() };
}

/** Returns the top-level ops that `root` refers to, directly or indirectly, and the initializers that set them. */
function neededBy(graph: Graph, root: Op): Set<Op> {
  const modules = graph.ops.filter((op) => isModule(op) && graph.isTopLevel(op));
  const needed = new Set<Op>();
  const visit = (ops: readonly Op[]): void => {
    for (const name of ops.flatMap((op) => graph.symbolsUsedBy(op))) {
      const symbol = graph.symbolsNamed(name).findLast((op) => graph.isTopLevel(op));
      if (!symbol || needed.has(symbol)) continue;
      needed.add(symbol);
      for (const store of graph.referrers(symbol).filter((op) => hasTrait(op, "globalStore"))) {
        const initializer = graph.ancestors(store).find((op) => hasTrait(op, "initializer"));
        if (initializer) needed.add(initializer);
      }
    }
  };
  visit([...modules, ...allOps([root])]);
  for (const op of needed) visit(allOps([op]));
  return needed;
}
