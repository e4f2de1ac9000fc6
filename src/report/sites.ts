/** Where a reproducer's ops stand in the user's model. */
import { readFile } from "node:fs/promises";
import { frameworkWith } from "../frameworks/frameworks.ts";
import type { LoadedInput } from "../input/load.ts";
import { graphOf } from "../mlir-edit/ir/graph.ts";
import type { Op, Program } from "../mlir-edit/ir/ir.ts";
import { expandedLocation, framesOf, type Location } from "../mlir-edit/ir/locations.ts";
import { decodeString } from "../mlir-edit/ir/mentions.ts";
import { hasTrait, isCall, isFunction, kindOf } from "../mlir-edit/ir/traits.ts";
import { isText, significantKinds, type Module } from "../mlir-edit/module.ts";
import { idsOf } from "../reduce/search/pass.ts";
import type { FailureSummary, Site } from "./summary.ts";

const FRAMEWORK_FILE = /^<|-packages[\\/](torch|jax|jaxlib|flax|iree)[\\/]/;
const LIBRARY_FILE = /-packages[\\/]/;
const NAME_AT_END = /loc\("((?:[^"\\]|\\.)+)"\)\s*$/;

/** Ops keep their ids through a reduction, so each is looked up in the input. */
export async function sitesOf({ program, path, nodeNames }: LoadedInput, result: Module): Promise<Site[]> {
  if (!program || isText(result)) return [];
  const graph = graphOf(program);
  const kinds = significantKinds(result);
  const kept = graph
    .find(idsOf(graphOf(result).ops))
    .filter((op) => kinds.includes(kindOf(op)) && !isCall(op));
  const outermost = kept.filter(
    (op) => !graph.ancestors(op).some((each) => kept.includes(each) && !hasTrait(each, "seesOuterValues")),
  );
  const lines = nodeNames === undefined ? [] : (await readFile(nodeNames, "utf8")).split("\n");
  const sites = outermost.flatMap((op) => {
    const own = placeOf(op, program);
    const node =
      own?.file === path ? NAME_AT_END.exec(lines[own.line - 1] ?? "")?.[1] : nodeNameOf(op, program);
    const at = node ?? (own && `${own.file.split(/[\\/]/).at(-1)}:${own.line}`);
    return at === undefined ? [] : { at: decodeString(at), op: kindOf(op) };
  });
  return [...new Map(sites.map((site) => [`${site.at} ${site.op}`, site])).values()];
}

/** The innermost frame that is the user's own, or else one of a library other than the framework. */
function placeOf(op: Op, program: Program): Location | undefined {
  const graph = graphOf(program);
  const callers = graph
    .ancestors(op)
    .filter(isFunction)
    .flatMap((callee) => graph.referrers(callee));
  const frames = [op, ...callers, ...graph.ancestors(op)].flatMap((each) => framesOf(each, program));
  const outside = frames.filter(({ file }) => !FRAMEWORK_FILE.test(file));
  return outside.find(({ file }) => !LIBRARY_FILE.test(file)) ?? outside[0];
}

const nodeNameOf = (op: Op, program: Program): string | undefined =>
  kindOf(op).startsWith("onnx.") ? NAME_AT_END.exec(`loc(${expandedLocation(op, program)})`)?.[1] : undefined;

const MAX_SHOWN = 8;

/** For the terminal and the report. */
export function siteLines({ sites = [], opKinds }: FailureSummary): string[] {
  if (sites.length === 0) return [];
  const shown = sites.slice(0, MAX_SHOWN).map(({ at, op }) => `${at} (${op})`);
  const more = sites.length > MAX_SHOWN ? ` and ${sites.length - MAX_SHOWN} more` : "";
  const framework = sites.every(({ at }) => /\.mlir(bc)?:\d+$/.test(at)) && frameworkWith(opKinds);
  return [
    `In your model: ${shown.join(", ")}${more}`,
    ...(framework
      ? [`The input does not say where its ops came from. To see that, ${framework.keepingLocations}.`]
      : []),
  ];
}
