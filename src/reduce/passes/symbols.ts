import { removeSymbols } from "../../mlir-edit/edits/symbols.ts";
import type { Graph } from "../../mlir-edit/ir/graph.ts";
import type { Op } from "../../mlir-edit/ir/ir.ts";
import { hasTrait, isExecutable, isModule, symbolName } from "../../mlir-edit/ir/traits.ts";
import { idsOf, sweepOps, type Pass } from "../search/pass.ts";

export const symbols: Pass = {
  name: "symbols",
  description:
    "remove functions, globals and nested modules with their uses; a global's load becomes an argument",
  run: (search, context) =>
    sweepOps(search, isPlainSymbol, (program, ops) => removeSymbols(program, idsOf(ops), context)),
};

function isPlainSymbol(op: Op, graph: Graph): boolean {
  const parent = graph.parent(op);
  if (isModule(op)) return parent !== undefined && isModule(parent);
  if (symbolName(op) === undefined || hasTrait(op, "requiredSymbol")) return false;
  // Do not try to remove a function that an IREE executable exports, because it is removed together with its export op.
  // Also skip the only symbol in a block, since removing it would just leave an empty module.
  const isExported = graph.ancestors(op).some(isExecutable) && graph.symbolsNamed(symbolName(op)).length > 1;
  return !isExported && graph.block(op)?.ops.length !== 1;
}
