import { describe, expect, it } from "vitest";
import { cut } from "../../../src/mlir-edit/edits/cut.ts";
import { isolate } from "../../../src/mlir-edit/edits/isolate.ts";
import { graphOf } from "../../../src/mlir-edit/ir/graph.ts";
import { parse } from "../../../src/mlir-edit/syntax/parse.ts";
import { print } from "../../../src/mlir-edit/syntax/print.ts";
import { ireeOpt } from "../../support/releases.ts";

const MODEL = `
func.func @main(%x: tensor<2xf32>) -> tensor<2xf32> {
  %half = stablehlo.constant dense<0.5> : tensor<2xf32>
  %a = stablehlo.abs %x : tensor<2xf32>
  %b = stablehlo.multiply %a, %half : tensor<2xf32>
  %c = call @helper(%b) : (tensor<2xf32>) -> tensor<2xf32>
  return %c : tensor<2xf32>
}
func.func private @helper(%x: tensor<2xf32>) -> tensor<2xf32> {
  %y = stablehlo.tanh %x : tensor<2xf32>
  return %y : tensor<2xf32>
}`;

function apply(edit, names, options) {
  const program = parse({ text: ireeOpt(MODEL, "--mlir-print-op-generic") });
  const ids = graphOf(program)
    .ops.filter(({ name }) => names.includes(name.split(".")[1]))
    .map(({ id }) => id);
  return ireeOpt(print(edit(program, ids, options), "plain").text).replaceAll("tensor<2xf32>", "T");
}

describe("cut", () => {
  it("makes a lost operand an argument, and returns a result that lost its user", () => {
    const text = apply(cut, ["multiply"]);
    expect(text).toContain("@main(%arg0: T, %arg1: T) -> (T, T)");
    expect(text).toContain("call @helper(%arg1)");
    expect(text).not.toContain("constant");
  });

  it("spares a small constant that is still used, unless told otherwise", () => {
    expect(apply(cut, ["constant"])).toContain("stablehlo.constant");
    expect(apply(cut, ["constant"], { cutSupport: true })).toContain("stablehlo.multiply %0, %arg1");
  });

  it("drops a private function with its last call", () => {
    expect(apply(cut, ["call"])).not.toContain("helper");
  });

  it("keeps the signature of a function that is called", () => {
    expect(apply(cut, ["tanh"])).toMatch(/@helper\(%arg0: T\) -> T \{\s+return %arg0/);
  });
});

describe("isolate", () => {
  it("takes ops from several functions into one, with their constants", () => {
    const text = apply(isolate, ["multiply", "tanh"]);
    expect(text.match(/(?<=stablehlo\.)\w+|(?<=@)\w+/g)).toEqual(["main", "constant", "multiply", "tanh"]);
  });
});
