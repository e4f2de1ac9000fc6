import { expect, it } from "vitest";
import { culpritIn } from "../../src/mlir-edit/culprit.ts";
import { parse } from "../../src/mlir-edit/syntax/parse.ts";

const nested = (outer, inner) =>
  parse({
    text: `%0 = "${outer}"() ({
    ^bb0(%a: f32):
      %1 = "${inner}"(%a, %a) : (f32, f32) -> f32
      "linalg.yield"(%1) : (f32) -> ()
    }) : () -> tensor<4xf32>`,
  });

it.each([
  ["stablehlo.reduce_window", "stablehlo.add", undefined, "stablehlo.reduce_window"],
  ["linalg.generic", "arith.addf", "func.func", "linalg.generic"],
  ["linalg.generic", "arith.addf", "arith.addf", "arith.addf"],
  ["linalg.generic", "math.atan2", undefined, "math.atan2"],
])("in a %s with %s, and an error about %s, blames %s", (outer, inner, named, culprit) => {
  expect(culpritIn(nested(outer, inner), [], named).name).toBe(culprit);
});
