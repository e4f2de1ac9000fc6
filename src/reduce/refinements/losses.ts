/**
 * This file lists the losses of a reduction: the things that an earlier, larger case has and the result lacks. Each
 * loss comes with an edit that removes only that one thing from the earlier case.
 */
import { cut } from "../../mlir-edit/edits/cut.ts";
import { isolate } from "../../mlir-edit/edits/isolate.ts";
import { graphOf, type Graph } from "../../mlir-edit/ir/graph.ts";
import { edit, type Id, type Op, type Program, type Value } from "../../mlir-edit/ir/ir.ts";
import { canIsolate } from "../../mlir-edit/ir/repeats.ts";
import {
  areEqualConstants,
  hasTrait,
  isBoilerplate,
  isConstant,
  isReturn,
  isSupport,
  kindOf,
} from "../../mlir-edit/ir/traits.ts";
import { allOps, childrenOf, definitionsOf, inputsOf, replaceOps } from "../../mlir-edit/ir/walk.ts";
import { valueOf } from "../../system/flags.ts";
import { discardable, dropAttributes } from "../passes/attributes.ts";
import { entriesOf, withEntries } from "../passes/flags.ts";
import { hoisted } from "../passes/hoist.ts";
import type { Case } from "../search/case.ts";
import { parsePipeline, passName, PIPELINE_FLAG } from "../search/pass-pipeline.ts";
import { editing, idsOf, type Edit, type PassContext } from "../search/pass.ts";

export interface Loss {
  /** A noun phrase that names the lost thing, for use in a sentence such as "it depends on ...". */
  readonly what: string;
  readonly edit: Edit;
}

/** Lost ops that are not direct neighbours of the result's ops are tried only if there are at most this many. */
const FEW_OPS = 12;

/** Lists what `result` has lost since `earlier`, starting with the losses most likely to be part of the cause. */
export function lossesBetween(earlier: Case, result: Case, context: PassContext): Loss[] {
  const [before, after] = [graphOf(earlier.program), graphOf(result.program)];
  const kept = keptOps(earlier.program, result.program);
  if (kept.length === 0) return [];
  const losses = [
    ...lostAttributes(before, after),
    ...lostRegions(before, after, kept, context),
    ...lostFlags(earlier, result, context),
    ...rewiredOperands(before, after, kept),
    ...lostOps(before, after, kept, context).filter((loss) =>
      isCleanCut(earlier, loss.edit(earlier), result),
    ),
  ];
  // Each edit is applied to a larger case, to learn what its failure depends on. Discard an edit that also removes the
  // ops of the reduced case or makes them dead code, since the failure would then vanish for a trivial reason.
  const sparesKept = ({ program }: Case): boolean =>
    kept.every((op) => graphOf(program).op(op.id) && (isLive(graphOf(program), op) || !isLive(after, op)));
  return losses.filter((loss) => {
    const edited = loss.edit(earlier);
    return edited && sparesKept(edited);
  });
}

/** Lists the losses whose removal changes how a program is compiled, but not what it computes. */
export const lossesThatKeepValues = (earlier: Case, result: Case, context: PassContext): Loss[] => [
  ...lostAttributes(graphOf(earlier.program), graphOf(result.program)),
  ...lostFlags(earlier, result, context),
];

/** The names of the compiler passes that a case's first command runs, apart from those that must stay. */
export function passesOf({ flags }: Case, { opt, isEssential }: PassContext): string[] {
  const named = flags.filter((flag) => opt?.isPass(flag) && !isEssential?.(flag)).map(({ name }) => name);
  const listed = parsePipeline(valueOf(flags, PIPELINE_FLAG) ?? "").map(({ pass }) => passName(pass));
  return [...new Set([...named, ...listed])];
}

export function lossOfPasses(names: readonly string[]): Loss {
  const edit: Edit = (testCase) => {
    const entries = entriesOf(testCase).filter(({ pass }) => !names.includes(passName(pass)));
    const flags = testCase.flags.filter(({ name }) => !names.includes(name));
    return withEntries({ ...testCase, flags }, entries);
  };
  return { what: `the pass ${names.map(plain).join(" and ")}`, edit };
}

/** The ops of `earlier` that compute something and are still in `result`. */
export const keptOps = (earlier: Program, result: Program): Op[] =>
  graphOf(earlier)
    .find(idsOf(graphOf(result).ops))
    .filter((op) => !isBoilerplate(op) && !isConstant(op) && !hasTrait(op, "trivial"));

/** Returns true if the op has an observable effect, beyond the program's own values and local buffers. */
function isLive(graph: Graph, { id }: Op): boolean {
  const isLocal = (value: Value): boolean =>
    [graph.producer(value)].some((op) => op && hasTrait(op, "allocates"));
  const affected = (op: Op): Op[] =>
    graph.isTerminator(op)
      ? graph.find([graph.parent(op)?.id ?? -1]).filter((parent) => parent.results.length > 0)
      : [...op.results, ...(op.results.length > 0 ? [] : op.operands.filter(isLocal))].flatMap((value) =>
          graph.users(value),
        );
  const isEffect = (op: Op): boolean =>
    op.results.length === 0 && !op.operands.some(isLocal) && affected(op).length === 0;
  return [...reachable(graph.find([id]), affected)].some(isEffect);
}

/** Strips special characters from a name, because names come from the user's files and are written into Markdown. */
const plain = (name: string): string => name.replace(/[^\w.-]/g, "");

const nameOf = (op: Op): string => plain(kindOf(op));

function lostAttributes(before: Graph, after: Graph): Loss[] {
  const lost = before.find(idsOf(after.ops)).flatMap((op) => {
    const left = discardable(after.op(op.id) ?? op);
    return discardable(op).flatMap((name) => (left.includes(name) ? [] : { op, name }));
  });
  const dropping = (what: string, entries: typeof lost): Loss => ({
    what,
    edit: editing((program) =>
      dropAttributes(program, new Set(entries.map(({ op, name }) => `${op.id} ${name}`))),
    ),
  });
  // Attributes of functions and modules are grouped into one loss: importers add many, and they hardly ever matter.
  const general = lost.filter(({ op }) => isBoilerplate(op));
  return [
    ...lost
      .filter((each) => !general.includes(each))
      .map((each) => dropping(`the ${plain(each.name)} of ${nameOf(each.op)}`, [each])),
    ...(general.length > 0 ? [dropping("an attribute of its function or module", general)] : []),
  ];
}

function lostRegions(before: Graph, after: Graph, kept: readonly Op[], context: PassContext): Loss[] {
  const holders = new Set(kept.flatMap((op) => before.ancestors(op)));
  return [...holders]
    .filter((holder) => !isBoilerplate(holder) && !after.op(holder.id))
    .map((holder) => {
      const region = holder.regions.findIndex((blocks) =>
        allOps(blocks.flatMap(({ ops }) => ops)).some((op) => kept.includes(op)),
      );
      return {
        what: `the enclosing ${nameOf(holder)}`,
        edit: editing((program) => withoutHolder(program, holder.id, region, context)),
      };
    });
}

/**
 * Replaces an op with the ops of one of its regions. If the region's values cannot be connected to the surrounding
 * code, they become arguments.
 */
function withoutHolder(program: Program, id: Id, region: number, context: PassContext): Program | undefined {
  const graph = graphOf(program);
  const holder = graph.op(id);
  if (!holder) return undefined;
  const chain = [holder, ...graph.ancestors(holder)].filter((op) => canIsolate(graph, op));
  const owner = graph.ownerOf(holder);
  const others = [...chain, ...(owner ? [owner] : [])]
    .flatMap(childrenOf)
    .filter((op) => !chain.includes(op));
  return (
    (hasTrait(holder, "hoistable") && hoisted(program, holder, region, context)) ||
    isolate(program, idsOf(others), context)
  );
}

/**
 * Treats all dropped flags as one loss. Flags that name a compiler pass are left out, because that pass may only have
 * made a change that the reduction has since made to the program itself.
 */
function lostFlags(earlier: Case, result: Case, { opt }: PassContext): Loss[] {
  const lost = earlier.flags.filter(
    (flag) => !opt?.isPass(flag) && !result.flags.some(({ name }) => name === flag.name),
  );
  const edit: Edit = (testCase) => ({
    ...testCase,
    flags: testCase.flags.filter((flag) => !lost.includes(flag)),
  });
  return lost.length > 0 ? [{ what: "a flag", edit }] : [];
}

function rewiredOperands(before: Graph, after: Graph, kept: readonly Op[]): Loss[] {
  return kept.flatMap((op) => {
    const { operands } = after.op(op.id) ?? op;
    if (operands.length !== op.operands.length) return [];
    return op.operands.flatMap((old, position) => {
      const now = operands[position] ?? old;
      const [producer, successor] = [before.producer(old), after.producer(now)];
      if (now.id === old.id || (producer && successor && areEqualConstants(producer, successor))) return [];
      const what = `the ${producer ? nameOf(producer) : "argument"} that feeds ${nameOf(op)}`;
      return { what, edit: editing((program) => rewired(program, op.id, position, now.id)) };
    });
  });
}

function rewired(program: Program, user: Id, position: number, id: Id): Program | undefined {
  const graph = graphOf(program);
  const op = graph.op(user);
  const value = graph.ops.flatMap(definitionsOf).find((each) => each.id === id);
  if (!op || !value) return undefined;
  return replaceOps(program, new Map([[user, edit(op, { operands: op.operands.with(position, value) })]]));
}

function lostOps(before: Graph, after: Graph, kept: readonly Op[], context: PassContext): Loss[] {
  const producers = (op: Op): Op[] => inputsOf(op).flatMap((value) => before.producer(value) ?? []);
  const users = (op: Op): Op[] => op.results.flatMap((value) => before.users(value));
  const [upstream, downstream] = [reachable(kept, producers), reachable(kept, users)];
  const isRemovable = (op: Op): boolean => {
    const parent = before.parent(op);
    // Do not remove an op that lies on a dataflow path between two ops of the reduced program, because that would break
    // a connection which the reduced program still has.
    const isLink = upstream.has(op) && downstream.has(op);
    const holdsKept = kept.some((each) => before.contains(op, each));
    const isOutermost =
      !parent || isBoilerplate(parent) || kept.some((each) => before.contains(parent, each));
    return (
      !after.op(op.id) &&
      isOutermost &&
      !isLink &&
      !holdsKept &&
      !isBoilerplate(op) &&
      !before.isTerminator(op)
    );
  };
  const neighbours = [...kept.flatMap(producers), ...kept.flatMap(users)].filter(isRemovable);
  const all = before.ops.filter((op) => isRemovable(op) && !isSupport(op));
  return [...new Set([...neighbours, ...(all.length <= FEW_OPS ? all : [])])].map((op) => ({
    what: `the ${nameOf(op)}`,
    edit: editing((program) => cut(program, [op.id], { ...context, cutSupport: true, keepsArguments: true })),
  }));
}

/**
 * Returns true if a cut leaves the operands of the remaining ops unchanged wherever that matters. When a removed value
 * cannot become an argument, the cut substitutes another value. That makes the test misleading if the op in the result
 * still uses the old value, or if the program is run, since the substitute changes what is computed.
 */
function isCleanCut(earlier: Case, edited: Case | undefined, result: Case): boolean {
  const [before, after] = [graphOf(earlier.program), graphOf(result.program)];
  const operandsOf = (op: Op | undefined): string | undefined => op && idsOf(op.operands).join();
  const mustStay = ({ id }: Op): boolean =>
    !!earlier.inputs || operandsOf(after.op(id)) === operandsOf(before.op(id));
  if (!edited) return false;
  const graph = graphOf(edited.program);
  const ops = graph.ops.filter((op) => !isReturn(op) || !graph.isUncalledFunction(graph.parent(op) ?? op));
  return ops.every(
    (op) => !before.op(op.id) || !mustStay(op) || operandsOf(op) === operandsOf(before.op(op.id)),
  );
}

function reachable(from: readonly Op[], step: (op: Op) => readonly Op[]): Set<Op> {
  const found = new Set(from);
  for (const op of found) for (const next of step(op)) found.add(next);
  return found;
}
