import { isolate } from "../../mlir-edit/edits/isolate.ts";
import { graphOf, type Graph } from "../../mlir-edit/ir/graph.ts";
import type { Op } from "../../mlir-edit/ir/ir.ts";
import { canIsolate } from "../../mlir-edit/ir/repeats.ts";
import { isBoilerplate, isSupport, kindOf, symbolName } from "../../mlir-edit/ir/traits.ts";
import { isTensor } from "../../mlir-edit/ir/types.ts";
import { inputsOf, typesOf } from "../../mlir-edit/ir/walk.ts";
import type { Blame } from "../search/case.ts";
import { editing, idsOf, type Edit, type Pass, type PassContext, type SearchView } from "../search/pass.ts";

/** Programs of up to this many ops are not sliced, because removing ops one by one tries the same candidates. */
const TINY = 2;
/**
 * A slice is the part of a program around an op that the error points at. The `slice` pass, which runs early, tries
 * slices of up to this many ops, and `wide-slice` tries larger ones.
 */
const NARROW = 32;
const MAX_ANCHORS = 3;
const MAX_NAMED = 24;

export const slice: Pass = {
  name: "slice",
  scheduling: "opening",
  description: "keep only the op that the failure points at, with more and more of its neighbours",
  run: (search, context) => search.tryFirst(keepingEach(search, (size) => size <= NARROW, context)),
};

export const wideSlice: Pass = {
  name: "wide-slice",
  variantOf: ["slice"],
  description: "the same with larger neighbourhoods, up to half the program",
  run: (search, context) => search.tryFirst(keepingEach(search, (size) => size > NARROW, context)),
};

function* keepingEach(
  { best, blame }: SearchView,
  isWanted: (size: number) => boolean,
  context: PassContext,
): Generator<Edit> {
  for (const ops of slices(graphOf(best.program), blame))
    if (isWanted(ops.length)) yield editing((program) => isolate(program, idsOf(ops), context));
}

function* slices(graph: Graph, blame: Blame): Generator<readonly Op[]> {
  const blamed = anchorsFor(graph, graph.find(blame.ops));
  const named = anchorsFor(graph, opsNamedBy(graph, blame.words)).slice(0, MAX_NAMED);
  const anchors = [...new Set([...blamed, ...named])].slice(0, MAX_ANCHORS);
  const [first, ...others] = anchors;
  if (!first || graph.size <= TINY) return;

  yield* [[first], around(graph, [first], 1, 0), around(graph, [first], 0, 1)];
  if (others.length > 0) yield [...blamed.slice(0, MAX_NAMED), ...named];
  // Keeping only the ops near the error is not worth a test once they make up more than half of the program, because
  // bisecting the program is then just as quick.
  const isWorthIt = (ops: readonly Op[]): boolean => ops.length <= graph.size / 2;
  for (let hops = 1, last = 0; ; hops *= 2) {
    const ops = around(graph, anchors, hops, hops);
    if (ops.length === last || !isWorthIt(ops)) return;
    last = ops.length;
    // Try keeping only the ops upstream of the suspect op first, because an error is more often caused by what comes
    // before an op than by what follows it.
    yield* [around(graph, [first], 2 * hops, 0), around(graph, [first], hops, hops)].filter(isWorthIt);
    // Include the other users of each value, because they affect which ops the compiler fuses.
    const computing = ops.filter((op) => !isSupport(op));
    const withOtherUsers = hops > 1 ? around(graph, computing, 0, 1) : ops;
    yield isWorthIt(withOtherUsers) ? withOtherUsers : ops;
  }
}

/**
 * Returns the ops to build a slice around. A scalar op is represented by the loop nest that encloses it, and an op in a
 * kernel by the dispatch of that kernel.
 */
export function anchorsFor(graph: Graph, ops: readonly Op[]): Op[] {
  const anchors = ops.flatMap((op) => {
    const family = [op, ...graph.ancestors(op)].filter((each) => !isBoilerplate(each));
    const movable = family.filter((each) => canIsolate(graph, each));
    if (movable.length === 0)
      return family.filter((each) => symbolName(each)).flatMap((each) => graph.referrers(each));
    return [movable.find(worksOnTensors), movable.at(-1)].filter((each) => each !== undefined);
  });
  return [...new Set(anchors)].filter((op) => canIsolate(graph, op));
}

const worksOnTensors = (op: Op): boolean => op.results.some(({ type }) => isTensor(type));

/**
 * Finds the ops that the words of a failure refer to. For example, `log10f` matches `math.log10`, and `tanh` matches
 * both `onnx.Tanh` and `stablehlo.tanh`.
 */
function opsNamedBy(graph: Graph, words: readonly string[]): Op[] {
  if (words.length === 0) return [];
  const stem = (name: string): string => name.slice(name.lastIndexOf(".") + 1).toLowerCase();
  const functions = new Set(
    words.filter((word) => !word.includes(".")).flatMap((word) => [word, word.replace(/f$/, "")]),
  );
  const seen = new Set<string>();
  return graph.ops.filter((op) => {
    const [kind, symbol = ""] = [kindOf(op), symbolName(op)];
    if (!words.includes(kind) && !functions.has(stem(kind)) && !words.includes(symbol)) return false;
    const signature = [kind, symbol, typesOf(op)].join();
    return !seen.has(signature) && seen.add(signature);
  });
}

/**
 * Returns the ops in `anchors`, plus the ops within `before` dataflow steps upstream and `after` steps downstream of
 * them. A step to an op that only makes a shape, an index, a list or a small constant is not counted.
 */
export function around(graph: Graph, anchors: readonly Op[], before: number, after: number): Op[] {
  const producers = (op: Op): Op[] => inputsOf(op).flatMap((value) => graph.producer(value) ?? []);
  const consumers = (op: Op): Op[] =>
    op.results
      .flatMap((value) => graph.users(value))
      .flatMap(
        (user) =>
          [user, ...graph.ancestors(user)].find((each) => graph.parent(each) === graph.parent(op)) ?? [],
      );

  const found = new Set(anchors);
  const spread = (step: (op: Op) => Op[], hops: number, from: readonly Op[]): void => {
    const seen = new Set(from);
    for (let front = [...from]; hops > 0 && front.length > 0; hops--) {
      const next: Op[] = [];
      for (const op of front) {
        for (const neighbour of step(op)) {
          if (seen.has(neighbour) || graph.isTerminator(neighbour)) continue;
          seen.add(neighbour);
          found.add(neighbour);
          (isSupport(neighbour) ? front : next).push(neighbour);
        }
      }
      front = next;
    }
  };
  spread(consumers, after, anchors);
  // When going more than one step upstream, also start from the downstream ops that were just collected, because the
  // compiler can fuse the producers of their other inputs too.
  spread(producers, before, before > 1 ? [...found] : anchors);
  return [...found];
}
