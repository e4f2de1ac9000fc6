/** A program in the form that `python/frameworks/program.py` describes, so that Python need not parse MLIR. */
import { graphOf } from "../../mlir-edit/ir/graph.ts";
import type { Op, Program, Value } from "../../mlir-edit/ir/ir.ts";
import { isModule, kindOf, symbolName } from "../../mlir-edit/ir/traits.ts";
import { tensorType } from "../../mlir-edit/ir/types.ts";
import { print } from "../../mlir-edit/syntax/print.ts";

export function programData(program: Program, entry: Op, parameters: readonly string[]): object {
  const aliases = new Map(program.aliases.map(({ name, value }) => [name, value]));
  const expanded = (text: string): string => aliases.get(text) ?? text;
  const valueData = ({ id, type }: Value): object => {
    const text = expanded(type);
    const { shape, element = /^([su]?i\d+|b?f\d+|index)$/.exec(text)?.[0] } = tensorType(text) ?? {};
    return {
      id,
      type: { text, shape: shape ?? null, element: element === "unk" ? null : (element ?? null) },
    };
  };
  const opData = (op: Op): object => ({
    name: op.name === "torch.operator" ? kindOf(op) : op.name,
    operands: op.operands.map(valueData),
    results: op.results.map(valueData),
    attributes: Object.fromEntries(
      [...op.properties, ...op.attributes].map(({ name, value = "true" }) => [name, expanded(value)]),
    ),
    blocks: op.regions
      .flatMap((region) => region.slice(0, 1))
      .map(({ args, ops }) => ({ args: args.map(valueData), ops: ops.map(opData) })),
  });
  const graph = graphOf(program);
  const symbols = graph.ops.filter(
    (op) => graph.isTopLevel(op) && !isModule(op) && symbolName(op) !== undefined,
  );
  return {
    text: print(program, "plain").text,
    entry: symbolName(entry),
    symbols: Object.fromEntries(symbols.map((op) => [symbolName(op) ?? "", opData(op)])),
    resources: Object.fromEntries(program.resources.map(({ key, value }) => [key, value])),
    blobFile: program.blobFile ?? null,
    parameters,
  };
}
