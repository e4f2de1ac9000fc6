/** This file finds the values that an integer divisor is computed from, so that none of them is made up as zero. */
import { graphOf, type Graph } from "./graph.ts";
import type { Id, Op, Program, Value } from "./ir.ts";
import { hasTrait, isCall, isFunction } from "./traits.ts";
import { isInteger, tensorType } from "./types.ts";
import { inputsOf } from "./walk.ts";

const sourcesByProgram = new WeakMap<Program, ReadonlySet<Id>>();

/** Returns true if the value is a divisor, or flows into one through integer arithmetic or a conversion. */
export function flowsIntoDivisor(program: Program, { id }: Value): boolean {
  const sources = sourcesByProgram.get(program) ?? divisorSources(graphOf(program));
  sourcesByProgram.set(program, sources);
  return sources.has(id);
}

function divisorSources(graph: Graph): Set<Id> {
  const divisors = graph.ops.filter((op) => hasTrait(op, "divides")).flatMap((op) => op.operands[1] ?? []);
  const passed = divisors.length > 0 ? valuesPassedToBlocks(graph) : undefined;
  const found = new Map(divisors.map((value) => [value.id, value]));
  for (const value of found.values()) {
    const producer = graph.producer(value);
    for (const source of producer ? sourcesOf(value, producer) : (passed?.get(value.id) ?? []))
      found.set(source.id, source);
  }
  return new Set(found.keys());
}

/**
 * The search stops at float arithmetic, at conditions and at indices. In a language model the token ids and the mask
 * reach the divisor of every normalization in those ways, although a zero among them is harmless.
 */
function sourcesOf(result: Value, op: Op): readonly Value[] {
  if (hasTrait(op, "converts") || hasTrait(op, "reshape")) return op.operands.slice(0, 1);
  if (!isNumber(result)) return [];
  return (hasTrait(op, "indexing") ? op.operands.slice(0, 1) : inputsOf(op)).filter(isNumber);
}

function isNumber({ type }: Value): boolean {
  const element = tensorType(type)?.element ?? type;
  return isInteger(element) && element !== "i1";
}

/**
 * Maps each argument of a region to the values that it may get from the op's operands, or from a function's callers.
 */
function valuesPassedToBlocks(graph: Graph): Map<Id, readonly Value[]> {
  const passed = new Map<Id, readonly Value[]>();
  for (const op of graph.ops) {
    const givers = isFunction(op) ? graph.referrers(op).filter(isCall) : [op];
    for (const { args } of op.regions.flatMap((region) => region.slice(0, 1))) {
      const givenBy = ({ operands }: Op, i: number): readonly Value[] =>
        operands.length === args.length ? operands.slice(i, i + 1) : operands;
      for (const [i, { id }] of args.entries())
        passed.set(
          id,
          givers.flatMap((giver) => givenBy(giver, i)),
        );
    }
  }
  return passed;
}
