import type { Decomposition } from "../../toolchains/frameworks/framework-process.ts";

const HEAD = `"""Decompositions for ops that IREE fails on. report.html says which of the model's failures they cover.

Apply them while you export the model:

    import patch
    from iree.turbine import aot

    program = torch.export.export(model, args)
    program = program.run_decompositions(aot.current_aot_decompositions() | patch.DECOMPOSITIONS)
    aot.export(program).save_mlir("model.mlir")
"""`;

/** Renders `patch.py`. If two changes define one op in different ways, the first is used. */
export function patchScript(decompositions: readonly Decomposition[]): string {
  const all = (pick: (each: Decomposition) => readonly string[]): string[] => [
    ...new Set(decompositions.flatMap(pick)),
  ];
  const table = new Map(decompositions.toReversed().flatMap((each) => Object.entries(each.table)));
  const entries = all((each) => Object.keys(each.table)).map((op) => `    ${op}: ${table.get(op)},`);
  const imports = ["import torch", ...all(({ imports }) => imports)].sort(
    (a, b) => b.charCodeAt(0) - a.charCodeAt(0) || (a < b ? -1 : 1),
  );
  const parts = [
    `${HEAD}\n\n${imports.join("\n")}`,
    ...all(({ functions }) => functions).map((source) => source.trim()),
    ["DECOMPOSITIONS = {", ...entries, "}"].join("\n"),
  ];
  return `${parts.join("\n\n\n")}\n`;
}
