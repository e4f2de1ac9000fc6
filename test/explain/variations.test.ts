import { expect, it } from "vitest";
import { passThatMade } from "../../src/explain/pass-trace.ts";
import { variationsOf } from "../../src/explain/variations.ts";
import { parse } from "../../src/mlir-edit/syntax/parse.ts";
import { print } from "../../src/mlir-edit/syntax/print.ts";
import { chain } from "../support/programs.ts";

const variations = variationsOf(
  parse({ text: chain(["demo.a", "demo.b"], { type: "tensor<?x100xf32>" }) }),
  {},
);

/** The distinct tensor types of the variant with this label. */
function typesWith(what, label) {
  const { programs } = variations
    .find((each) => each.what === what)
    .variants.find((each) => each.label === label);
  return [...new Set(print(programs[0], "plain").text.match(/tensor<[^>]*>/g))];
}

it("varies the dimensions, the element type and the rank before it removes an op", () => {
  expect(variations.map(({ what }) => what)).toEqual([
    "dimension 0 of argument 0",
    "dimension 1 of argument 0",
    "element type",
    "rank",
    "demo.a",
    "demo.b",
  ]);
});

it.each([
  ["dimension 0 of argument 0", "8", "tensor<8x100xf32>"],
  ["dimension 1 of argument 0", "dynamic", "tensor<?x?xf32>"],
  ["element type", "bf16", "tensor<?x100xbf16>"],
  ["rank", "1", "tensor<?xf32>"],
])("changes only the %s to %s", (what, label, type) => {
  expect(typesWith(what, label)).toEqual([type]);
});

it("names the last pass that has made an op", () => {
  const runs = Object.entries({ early: [], cleanup: ["x.y"], "late{fast=1}": [], verify: ["x.y"] }).map(
    ([pass, kinds]) => ({
      pass,
      kinds: new Set(kinds),
    }),
  );
  expect([passThatMade("x.y", runs), passThatMade("x.z", runs)]).toEqual(["late", undefined]);
});
