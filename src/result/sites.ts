/** This module finds the sites of a reproducer's ops, which are their source locations in the user's model. */
import { readFile } from "node:fs/promises";
import type { LoadedInput } from "../input/load.ts";
import { graphOf } from "../mlir-edit/ir/graph.ts";
import type { Id, Op, Program } from "../mlir-edit/ir/ir.ts";
import { expandedLocation, framesOf, type Location } from "../mlir-edit/ir/locations.ts";
import { decodeString } from "../mlir-edit/ir/mentions.ts";
import { isBoilerplate, isConstant, isFunction, kindOf } from "../mlir-edit/ir/traits.ts";
import { countOps, isText, survivorsIn, type Module } from "../mlir-edit/module.ts";
import { frameworkWith } from "../toolchains/frameworks/frameworks.ts";
import type { FailureSummary, Site, Summary } from "./summary.ts";

const FRAMEWORK_FILE = /^<|-packages[\\/](torch|jax|jaxlib|flax|iree)[\\/]/;
const LIBRARY_FILE = /-packages[\\/]/;
const MAX_IN_ROW = 3;

export const NAME_AT_END = /loc\("((?:[^"\\]|\\.)+)"\)\s*$/;

/**
 * Returns the sites of the ops in `result`, and of the input's ops in `others`. Ops keep their ids through a reduction,
 * so each can be looked up in the input.
 */
export async function sitesOf(
  { program, path, nodeNames }: LoadedInput,
  result: Module | undefined,
  others: Iterable<Id> = [],
): Promise<Site[]> {
  if (!program) return [];
  const graph = graphOf(program);
  const ops = [
    ...(result ? survivorsIn(program, result) : []),
    ...graph.find(others).filter((op) => !isBoilerplate(op) && !isConstant(op)),
  ].sort((a, b) => graph.order(a) - graph.order(b));
  const lines = nodeNames === undefined ? [] : (await readFile(nodeNames, "utf8")).split("\n");
  const sites = ops.flatMap((op) => {
    const { own, inLibrary } = placesOf(op, program);
    const node =
      own?.file === path ? NAME_AT_END.exec(lines[own.line - 1] ?? "")?.[1] : nodeNameOf(op, program);
    // A line of the MLIR that an ONNX model was imported to means nothing to the user.
    if (node === undefined && nodeNames !== undefined) return [];
    const at = node ?? (own && `${own.file.split(/[\\/]/).at(-1)}:${own.line}`);
    return at === undefined ? [] : { at: decodeString(at), op: kindOf(op), inLibrary };
  });
  return [...new Map(sites.map((site) => [`${site.at} ${site.op} ${site.inLibrary}`, site])).values()];
}

/**
 * Returns the op's innermost stack frame in the user's own code, or else in a library other than the framework. If the
 * user's code has called such a library, `inLibrary` is the innermost frame there.
 */
function placesOf(op: Op, program: Program): { own?: Location; inLibrary?: string } {
  const graph = graphOf(program);
  const callers = graph
    .ancestors(op)
    .filter(isFunction)
    .flatMap((callee) => graph.referrers(callee));
  const frames = [op, ...callers, ...graph.ancestors(op)].flatMap((each) => framesOf(each, program));
  const outside = frames.filter(({ file }) => !FRAMEWORK_FILE.test(file));
  const [innermost] = outside;
  const own = outside.find(({ file }) => !LIBRARY_FILE.test(file)) ?? innermost;
  if (!innermost || own === innermost) return { own };
  return {
    own,
    inLibrary: `${decodeString(innermost.file.split(LIBRARY_FILE).at(-1) ?? "")}:${innermost.line}`,
  };
}

const nodeNameOf = (op: Op, program: Program): string | undefined =>
  kindOf(op).startsWith("onnx.") ? NAME_AT_END.exec(`loc(${expandedLocation(op, program)})`)?.[1] : undefined;

/**
 * The sites of an earlier, larger case that still hold for `result`. If the result has lost some ops of a kind, then
 * nothing says which of that kind's sites are left, so none of them is given.
 */
export function sitesLeftIn(
  result: Module,
  { sites, ops }: Pick<FailureSummary, "sites" | "ops">,
): FailureSummary["sites"] {
  if (countOps(result) === ops.after || isText(result)) return sites;
  const kinds = graphOf(result).ops.map(kindOf);
  const countIn = (all: readonly string[], kind: string): number =>
    all.filter((each) => each === kind).length;
  const earlierKinds = sites?.map(({ op }) => op) ?? [];
  return sites?.filter(({ op }) => countIn(earlierKinds, op) <= countIn(kinds, op));
}

const MAX_SHOWN = 8;

/** Returns a table row for each failure, with the columns of `OVERVIEW_COLUMNS`. */
export const overviewOf = ({ failures }: Summary): string[][] =>
  failures.map(({ dir, op = "", sites = [], targets }) => [
    dir,
    op,
    placeList(sites, MAX_IN_ROW),
    targets.join(", "),
  ]);

/** Lists the distinct places of these sites on one line, and only counts those after the first `most`. */
export function placeList(sites: readonly Site[], most: number): string {
  const places = [...new Set(sites.map(({ at, inLibrary }) => inLibrary ?? at))];
  const more = places.length > most ? ` and ${places.length - most} more` : "";
  return places.slice(0, most).join(", ") + more;
}

export const OVERVIEW_COLUMNS = ["Failure", "Op", "Sites", "Targets"];

export const NO_VERDICT =
  "The whole model was not seen to fail, only a piece of it. To check the whole, run it again without --quick or --budget.";

export const REMAINDER_LINES = {
  passes: "Without those ops, the rest of the model passes.",
  fails: "Without those ops, the rest of the model still fails, so more may hide behind them.",
  untried: "The rest of the model was not checked in full, so more may hide behind them.",
};

/** Describes a failure's sites for the terminal and the report. */
export function siteLines({ sites = [], opKinds }: FailureSummary): string[] {
  if (sites.length === 0) return [];
  const shown = sites
    .slice(0, MAX_SHOWN)
    .map(({ at, op, inLibrary }) => `${at} (${op}${inLibrary === undefined ? "" : `, in ${inLibrary}`})`);
  const more = sites.length > MAX_SHOWN ? ` and ${sites.length - MAX_SHOWN} more` : "";
  const framework = sites.every(({ at }) => /\.mlir(bc)?:\d+$/.test(at)) && frameworkWith(opKinds);
  return [
    `In your model: ${shown.join(", ")}${more}`,
    ...(framework
      ? [`The input does not say where its ops came from. To see that, ${framework.keepingLocations}.`]
      : []),
  ];
}
