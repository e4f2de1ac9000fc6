/** Models repeat the same layers many times. This file finds ops that are alike, so that one can represent them all. */
import { graphOf, indexBy, type Graph } from "./graph.ts";
import type { Op, Program, Value } from "./ir.ts";
import { attributeText, renameResourcesIn } from "./mentions.ts";
import { isShort } from "./settings.ts";
import { calleeOf, hasTrait, isBoilerplate, isConstant, isFunction, isPure, isSupport } from "./traits.ts";
import { elementOf, isInteger, isTensor } from "./types.ts";
import { allOps, inputsOf, typesOf, walk } from "./walk.ts";

/**
 * When a model is split into its individual computations, an op with more nested ops than this is taken to be a loop or
 * a branch. The ops in its body then count as separate computations.
 */
const MAX_BODY = 32;

/** The ops that compute a model's tensors, in program order. */
export function computingOps(program: Program): Op[] {
  const graph = graphOf(program);
  const found: Op[] = [];
  walk(program.ops, (op) => {
    const body = allOps([op]);
    if (!canIsolate(graph, op) || body.length > MAX_BODY || body.some(calleeOf)) return true;
    const computesTensor = op.results.some(({ type }) => isTensor(type)) && !isSupport(op) && !isConstant(op);
    if (computesTensor && !hasTrait(op, "global")) found.push(op);
    return false;
  });
  return found;
}

/**
 * Returns true if the op can be moved into a function of its own. Ops in executables, terminators, and ops that are
 * valid only inside their parent cannot be moved.
 */
export function canIsolate(graph: Graph, op: Op): boolean {
  const owner = graph.ownerOf(op);
  const inFunction = owner !== undefined && (isFunction(owner) || hasTrait(owner, "initializer"));
  return inFunction && !graph.isTerminator(op) && !hasTrait(op, "needsParent");
}

/**
 * Returns true for a constant whose value is unlikely to matter to a compiler. Zeros and ones do matter, because
 * compilers fold them.
 */
function isWeight(op: Op): boolean {
  const type = op.results[0]?.type ?? "";
  const isData = !isShort(type) && !isInteger(elementOf(type));
  return isConstant(op) && (!isSupport(op) || (isData && !/dense<[01]\.0+e\+0+>/.test(attributeText(op))));
}

/**
 * Returns a function that computes a signature for a group of ops. Two groups have the same signature if their ops have
 * the same kinds, types, attributes and settings.
 */
export function signaturesIn(program: Program): (ops: readonly Op[]) => string {
  const graph = graphOf(program);
  const resources = new Map(program.resources.map(({ key, value }) => [key, value]));
  const numbers = new Map<string, number>();
  const known = new Map<Op | undefined, number>();
  // When deciding whether two ops are alike, ignore the values of weights, which differ between otherwise equal layers.
  // Compare resource blobs by content, because equal blobs have different names.
  const attributesOf = (op: Op): string =>
    isWeight(op) ? "" : renameResourcesIn(attributeText(op), resources);
  const settingOf = (value: Value): number | undefined => {
    const producer = graph.producer(value);
    return producer && isSupport(producer) ? known.get(producer) : undefined;
  };
  for (const op of graph.ops.filter((each) => !isBoilerplate(each))) {
    const body = allOps([op]).map((inner) => [inner.name, typesOf(inner), attributesOf(inner)]);
    const text = [...body, ...inputsOf(op).map(settingOf)].join();
    if (!numbers.has(text)) numbers.set(text, numbers.size);
    known.set(op, numbers.get(text) ?? 0);
  }
  return (ops) => ops.map((op) => known.get(op)).join();
}

/**
 * A neighbourhood is an op together with the ops that produce its inputs, with the op itself last. Returns one
 * neighbourhood for each distinct signature, keyed by that signature.
 */
export function distinctNeighbourhoods(program: Program): Map<string, Op[]> {
  const graph = graphOf(program);
  const signatureOf = signaturesIn(program);
  const fixed = fixedOps(graph);
  const computing = new Set(computingOps(program).filter((op) => !fixed.has(op)));
  const groups = new Map<string, Op[]>();
  for (const op of computing) {
    const producers = inputsOf(op).flatMap((value) => graph.producer(value) ?? []);
    const group = [...new Set(producers.filter((each) => computing.has(each))), op];
    if (!groups.has(signatureOf(group))) groups.set(signatureOf(group), group);
  }
  return groups;
}

/** An op that stands for all ops that are equal to it. */
export interface Computation {
  readonly op: Op;
  /** How often those ops run, if each loop and each branch runs once. */
  readonly count: number;
  /** Whether any of them is in a loop or a branch, so that `count` is only a guess. */
  readonly isConditional: boolean;
  /** The ops that compute its operands from constants alone. */
  readonly constants: readonly Op[];
}

/** Returns the first op of each signature, in program order. */
export function distinctComputations(program: Program): Computation[] {
  const graph = graphOf(program);
  const [signatureOf, fixed] = [signaturesIn(program), fixedOps(graph)];
  const constantsOf = (op: Op): Op[] => {
    const found = new Set([op]);
    for (const user of found)
      for (const producer of inputsOf(user).map((value) => graph.producer(value)))
        if (producer && fixed.has(producer)) found.add(producer);
    return [...found].slice(1);
  };
  const computing = computingOps(program).filter((op) => !fixed.has(op));
  return [...indexBy(computing, (op) => [signatureOf([op])]).values()].flatMap((alike) =>
    alike.slice(0, 1).map((op) => ({ op, ...runsOf(graph, alike), constants: constantsOf(op) })),
  );
}

/** Counts the runs of some ops through all calls of their functions. `callers` guards against recursion. */
function runsOf(
  graph: Graph,
  ops: readonly Op[],
  callers: readonly Op[] = [],
): Pick<Computation, "count" | "isConditional"> {
  const runs = ops.map((op) => {
    const owner = graph.ownerOf(op);
    if (!owner || callers.includes(owner)) return { count: 0, isConditional: true };
    const calls = graph.referrers(owner).filter(calleeOf);
    const outer =
      calls.length > 0 ? runsOf(graph, calls, [...callers, owner]) : { count: 1, isConditional: false };
    const isNested = graph.parent(op) !== owner || (owner.regions[0]?.length ?? 0) > 1;
    return { ...outer, isConditional: outer.isConditional || isNested };
  });
  return {
    count: runs.reduce((sum, { count }) => sum + count, 0),
    isConditional: runs.some(({ isConditional }) => isConditional),
  };
}

/** Finds the ops that depend only on constants. A compiler evaluates them in advance, and may generate no code for them. */
function fixedOps(graph: Graph): Set<Op | undefined> {
  const fixed = new Set<Op | undefined>();
  for (const op of graph.ops)
    if (
      isPure(op) &&
      !hasTrait(op, "global") &&
      inputsOf(op).every((value) => fixed.has(graph.producer(value)))
    )
      fixed.add(op);
  return fixed;
}
