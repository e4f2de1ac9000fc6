import { expect, it } from "vitest";
import { graphOf } from "../../src/mlir-edit/ir/graph.ts";
import { parse } from "../../src/mlir-edit/syntax/parse.ts";
import { dataflowOf } from "../../src/result/dataflow.ts";
import { dataflowFigure } from "../../src/result/render/html/figures.ts";
import { haystack } from "../support/programs.ts";

it("draws the function with its blamed op marked, unless it is too large to read", () => {
  const [small, large] = [2, 100].map((ops) => parse({ text: haystack(ops, { 1: "bug.a" }) }));
  const dataflow = dataflowOf(small, [graphOf(small).ops.find(({ name }) => name === "bug.a").id]);
  expect(dataflow.nodes.map(({ role }) => role)).toEqual(["input", "op", "blamed", "output"]);
  expect(dataflowFigure(dataflow).text.match(/class="edge"/g)).toHaveLength(4);
  expect(dataflowOf(large, [])).toBeUndefined();
});
