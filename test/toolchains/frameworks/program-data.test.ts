import { expect, it } from "vitest";
import { graphOf } from "../../../src/mlir-edit/ir/graph.ts";
import { parse } from "../../../src/mlir-edit/syntax/parse.ts";
import { frameworkOf } from "../../../src/toolchains/frameworks/frameworks.ts";
import { programData } from "../../../src/toolchains/frameworks/program-data.ts";
import { chain } from "../../support/programs.ts";

it.each([
  ["torch.aten.add", "torch"],
  ["stablehlo.add", "jax"],
  ["arith.addf", undefined],
])("finds the framework of a program with %s", (op, name) => {
  expect(frameworkOf(parse({ text: chain([op]) }))?.name).toBe(name);
});

it("gives Python the types that aliases stand for", () => {
  const program = parse({ text: `!t = tensor<2x?xf16>\n${chain(["stablehlo.add"], { type: "!t" })}` });
  const entry = graphOf(program).symbolsNamed("main")[0];
  const data = JSON.parse(JSON.stringify(programData(program, entry, [])));
  expect(data.symbols[data.entry].blocks[0].ops[0]).toMatchObject({
    name: "stablehlo.add",
    results: [{ type: { text: "tensor<2x?xf16>", shape: [2, null], element: "f16" } }],
  });
});
