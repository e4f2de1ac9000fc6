import { removeSymbols } from "../../../mlir-edit/edits/symbols.ts";
import { graphOf, type Graph } from "../../../mlir-edit/ir/graph.ts";
import type { Op } from "../../../mlir-edit/ir/ir.ts";
import { isExecutable, symbolName } from "../../../mlir-edit/ir/traits.ts";
import { allOps } from "../../../mlir-edit/ir/walk.ts";
import { editing, idsOf, sweepOps, type Pass } from "../../search/pass.ts";

export const dispatches: Pass = {
  name: "dispatches",
  description: "remove executables, then their variants and exports, with the dispatches of each",
  async run(search, context) {
    const graph = graphOf(search.best.program);
    const executables = graph.ops.filter(isExecutable);
    const isBlamed = (op: Op): boolean =>
      search.blame.ops.includes(op.id) || search.blame.words.includes(symbolName(op) ?? "");
    const blamed = executables.filter((executable) => allOps([executable]).some(isBlamed)).slice(0, 2);
    await search.tryFirst(
      blamed.map((kept) =>
        editing((program) => removeSymbols(program, idsOf(executables.filter((op) => op !== kept)), context)),
      ),
    );

    for (const isTarget of [isExecutable, isOneOfSeveral]) {
      await sweepOps(search, isTarget, (program, ops) => removeSymbols(program, idsOf(ops), context));
    }
  },
};

function isOneOfSeveral(op: Op, graph: Graph): boolean {
  const isSibling = (other: Op): boolean => other !== op && other.name === op.name;
  return /\.executable\.(variant|export|binary)$/.test(op.name) && !!graph.block(op)?.ops.some(isSibling);
}
