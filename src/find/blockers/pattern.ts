/** Finds every place in a model where a reproducer's failure occurs, by compiling those places alone. */
import { culpritIn } from "../../mlir-edit/culprit.ts";
import { cut, type CutOptions } from "../../mlir-edit/edits/cut.ts";
import { withShapeOps } from "../../mlir-edit/edits/isolate.ts";
import { graphOf, indexBy, type Graph } from "../../mlir-edit/ir/graph.ts";
import type { Op, Program } from "../../mlir-edit/ir/ir.ts";
import { signaturesIn } from "../../mlir-edit/ir/repeats.ts";
import { isBoilerplate, isConstant, kindOf, namesConstant } from "../../mlir-edit/ir/traits.ts";
import { allOps } from "../../mlir-edit/ir/walk.ts";
import { isText, significantKinds, survivorsIn } from "../../mlir-edit/module.ts";
import { anchorsFor, around } from "../../reduce/passes/slice.ts";
import type { ReductionState } from "../../reduce/reduction.ts";
import type { Blame, Verdict } from "../../reduce/search/case.ts";
import { idsOf } from "../../reduce/search/pass.ts";

/** A pattern describes the ops that a reproducer needs, so that other places with the same failure can be found. */
export interface Pattern {
  /** The ops of the model that the reproducer has kept. */
  readonly ops: readonly Op[];
  /** The op among `ops` that is removed from the model to get past the failure. */
  readonly anchor: Op;
  readonly kinds: readonly string[];
  /** The result of the reduction that the pattern comes from. */
  readonly reproducer: ReductionState;
}

const MAX_HOPS = 3;
/** A chain can be as large as the model, so few are compiled. */
const MAX_CHAINS = 3;

/** Derives the pattern of a reproducer. Returns undefined if the reproducer has none of the model's ops. */
export function patternOf(model: Program, reproducer: ReductionState): Pattern | undefined {
  const { config, best, blame } = reproducer;
  const graph = graphOf(model);
  const kept = survivorsIn(model, best.program);
  const ops = [...new Set(kept.flatMap((op) => anchorsFor(graph, [op]).slice(0, 1)))];
  // Removing an op whose constant result is named in the error would leave the op that cannot be lowered in the model.
  const culprit = isText(best.program) ? undefined : culpritIn(best.program, blame.ops, config.wanted.op);
  const isAboutConstant = culprit && namesConstant(config.wanted.op);
  const blamed = graph
    .find(isAboutConstant ? [culprit.id] : blame.ops)
    .filter((op) => !isConstant(op) && !isBoilerplate(op));
  const anchor = ops.findLast((op) => blamed.some((each) => graph.contains(op, each))) ?? ops.at(-1);
  return anchor && { ops, anchor, kinds: significantKinds(best.program), reproducer };
}

/** Returns the op that an error points at, unless the pattern's ops are near it. */
export function farPlaceOfError({ ops }: Pattern, program: Program, blame: Blame): Op | undefined {
  const graph = graphOf(program);
  const blamed = anchorsFor(graph, graph.find(blame.ops));
  const near = new Set(idsOf(around(graph, blamed, MAX_HOPS, MAX_HOPS)));
  return ops.some((op) => !isConstant(op) && near.has(op.id)) ? undefined : blamed[0];
}

/** Returns an op like the pattern's anchor, with the ops near it that are like the pattern's other ops. */
export function placeAround({ ops, anchor }: Pattern, graph: Graph, op: Op): Op[] {
  const hops = Math.min(MAX_HOPS, ops.length - 1);
  const others = ops.filter((each) => each !== anchor).map(kindOf);
  return around(graph, [op], hops, hops).filter((each) => each === op || others.includes(kindOf(each)));
}

/**
 * Finds every place in the program that shows a reproducer's failure, and returns for each the op to remove in order to
 * get past the failure. Of the places that look alike and compute their shapes alike, only one is tested. The op `known`
 * has been seen to fail in the model, so it and the places like it count as failing without a test, even if the op does
 * not fail on its own.
 */
export async function placesOf(
  pattern: Pattern,
  program: Program,
  shows: (ops: readonly Op[]) => Promise<boolean>,
  known?: Op,
): Promise<Op[]> {
  const [graph, { ops, anchor, kinds }] = [graphOf(program), pattern];
  const placeAt = (op: Op): Op[] => placeAround(pattern, graph, op);
  const hasAllKinds = (place: readonly Op[]): boolean => {
    const present = new Set(allOps(place).map(kindOf));
    return allOps(ops).every((op) => present.has(kindOf(op)) || !kinds.includes(kindOf(op)));
  };
  const signatureOf = signaturesIn(program);
  const candidates = graph.ops.filter((op) => kindOf(op) === kindOf(anchor) && hasAllKinds(placeAt(op)));
  const alike = [...indexBy(candidates, (op) => [signatureOf(withShapeOps(graph, placeAt(op)))]).values()];
  const failing = alike.map(async (group) =>
    group.some((op) => op === known) || (group[0] && (await shows(placeAt(group[0])))) ? group : [],
  );
  return (await Promise.all(failing)).flat();
}

/**
 * A failure that needs a long chain of ops shows in no place alone, and reducing it again at each layer of a model takes
 * hundreds of compiles. This returns an op like the pattern's anchor that fails together with all the ops that lead to
 * it, while those pass without it.
 */
export async function endOfFailingChain(
  { ops, anchor }: Pattern,
  program: Program,
  test: (ops: readonly Op[]) => Promise<Verdict["kind"]>,
): Promise<Op | undefined> {
  if (ops.filter((op) => !isConstant(op)).length <= MAX_HOPS + 1) return undefined;
  const graph = graphOf(program);
  for (const end of graph.ops.filter((op) => kindOf(op) === kindOf(anchor)).slice(0, MAX_CHAINS)) {
    const chain = around(graph, [end], Infinity, 0);
    if ((await test(chain)) === "same")
      return (await test(chain.filter((op) => op !== end))) === "passes" ? end : undefined;
  }
  return undefined;
}

/**
 * Removes ops from a program. If an op's result can neither become an argument nor be replaced, the ops that use the
 * result are removed too. If there are no more users to remove, the enclosing op is removed.
 */
export function cutOut(program: Program, ops: readonly Op[], context: CutOptions): Program {
  const graph = graphOf(program);
  const ids = new Set(idsOf(ops));
  for (;;) {
    const smaller = cut(program, ids, context);
    const left = graph.find(idsOf(graphOf(smaller).find(ids)));
    const isNew = (op: Op): boolean => !ids.has(op.id) && !isBoilerplate(op) && !graph.isTerminator(op);
    const users = left.flatMap((op) => op.results.flatMap((result) => graph.users(result))).filter(isNew);
    const more = users.length > 0 ? users : left.flatMap((op) => graph.parent(op) ?? []).filter(isNew);
    if (more.length === 0) return smaller;
    for (const { id } of more) ids.add(id);
  }
}
