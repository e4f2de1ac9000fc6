import { argumentsOf, changeSignature } from "../../../mlir-edit/edits/signature.ts";
import { tidy } from "../../../mlir-edit/edits/tidy.ts";
import { attribute, updateListAttribute } from "../../../mlir-edit/ir/attributes.ts";
import { graphOf, type Graph } from "../../../mlir-edit/ir/graph.ts";
import type { Op, Program, Value } from "../../../mlir-edit/ir/ir.ts";
import { segmentsOf, withSegments } from "../../../mlir-edit/ir/operands.ts";
import { isExecutable, symbolName } from "../../../mlir-edit/ir/traits.ts";
import { dimensionsIn } from "../../../mlir-edit/ir/types.ts";
import { replaceOps } from "../../../mlir-edit/ir/walk.ts";
import { tryEachVariant, type Pass } from "../../search/pass.ts";

export const bindings: Pass = {
  name: "bindings",
  description: "drop what a dispatch passes and its executable no longer reads",
  run: (search) =>
    tryEachVariant(search, (op, graph) => (isKernel(op, graph) ? argumentsOf(op).toReversed() : []), drop),
};

const isKernel = (op: Op, graph: Graph): boolean =>
  op.name === "func.func" && graph.ancestors(op).some(isExecutable);

function drop(program: Program, kernel: Op, { id }: Value): Program | undefined {
  const graph = graphOf(program);
  const args = argumentsOf(kernel);
  const position = args.findIndex((arg) => arg.id === id);
  const sites = dispatchesOf(graph, kernel);
  if (!args[position] || graph.users(args[position]).length > 0 || sites.length === 0) return undefined;
  const changed = sites.map((site) => {
    if (site.name === "flow.dispatch") return narrowFlow(site, position);
    return site.name === "stream.cmd.dispatch" ? narrowStream(site, args, position) : undefined;
  });
  if (!changed.every((site) => site !== undefined)) return undefined;
  const narrowed = [...changed, changeSignature(kernel, { dropArguments: new Set([position]) })];
  return tidy(program, replaceOps(program, new Map(narrowed.map((op) => [op.id, op]))));
}

function dispatchesOf(graph: Graph, kernel: Op): Op[] {
  const executable = symbolName(graph.ancestors(kernel).find(isExecutable) ?? kernel) ?? "";
  return graph.referrers(kernel).filter((op) => graph.symbolsUsedBy(op).includes(executable));
}

/**
 * Drops one argument from a `flow.dispatch`. The op's operand segments are the workload, the arguments, the arguments'
 * dynamic dimensions, and the results' dynamic dimensions.
 */
function narrowFlow(site: Op, position: number): Op | undefined {
  const [workload = [], args = [], dimensions = [], ...rest] = segmentsOf(site);
  const tied: readonly string[] = attribute(site, "tied_operands")?.match(/-?\d+/g) ?? [];
  if (position >= args.length || tied.includes(`${position}`)) return undefined;
  const dynamic = (values: readonly Value[]): number =>
    dimensionsIn(values.map(({ type }) => type).join()).filter((size) => size === "?").length;
  const remaining = dimensions.toSpliced(
    dynamic(args.slice(0, position)),
    dynamic(args.slice(position, position + 1)),
  );
  const narrowed = withSegments(site, [workload, args.toSpliced(position, 1), remaining, ...rest]);
  return updateListAttribute(narrowed, "tied_operands", (ties) =>
    ties.map((tie) => (parseInt(tie) > position ? `${parseInt(tie) - 1} : index` : tie)),
  );
}

/**
 * Drops one argument from a `stream.cmd.dispatch`. The op's operand segments are the workload, the scalars, the
 * resources, and the resources' sizes, offsets and lengths.
 */
function narrowStream(site: Op, args: readonly Value[], position: number): Op | undefined {
  const isBinding = (arg?: Value): boolean => arg?.type === "!stream.binding";
  const rank = args.slice(0, position).filter((arg) => isBinding(arg) === isBinding(args[position])).length;
  const [workload = [], scalars = [], ...resources] = segmentsOf(site);
  if (!isBinding(args[position]))
    return withSegments(site, [workload, scalars.toSpliced(rank, 1), ...resources]);
  if (resources[0]?.length === 1) return undefined;
  const narrowed = withSegments(site, [
    workload,
    scalars,
    ...resources.map((group) => group.toSpliced(rank, 1)),
  ]);
  return updateListAttribute(narrowed, "resource_accesses", (accesses) => accesses.toSpliced(rank, 1));
}
