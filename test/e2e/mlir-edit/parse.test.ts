import { describe, expect, it } from "vitest";
import { graphOf } from "../../../src/mlir-edit/ir/graph.ts";
import { edit } from "../../../src/mlir-edit/ir/ir.ts";
import { opsAt } from "../../../src/mlir-edit/ir/locations.ts";
import { rewrite } from "../../../src/mlir-edit/ir/walk.ts";
import { parse } from "../../../src/mlir-edit/syntax/parse.ts";
import { print } from "../../../src/mlir-edit/syntax/print.ts";
import { ireeOpt } from "../../support/releases.ts";

const forgetText = (program) => rewrite(program, (op) => edit(op, {}));

const TOUR = `
func.func @tour(%c: i1, %x: tensor<?x4xf32>) -> (i32, tensor<2xi8>) attributes {note = "a > b // c"} {
  %pair:2 = "demo.pair"(%x) {set = affine_set<(d0) : (d0 - 1 >= 0)>} : (tensor<?x4xf32>) -> (i32, i32)
  cf.cond_br %c, ^late, ^early(%pair#1 : i32)
^early(%n: i32):
  %table = arith.constant dense_resource<table> : tensor<2xi8>
  return %n, %table : i32, tensor<2xi8>
^late:
  %picked = scf.if %c -> i32 { scf.yield %pair#0 : i32 } else { scf.yield %pair#1 : i32 } loc(callsite("a.py":3:1 at "b.py":9:1))
  cf.br ^early(%picked : i32)
}
{-# dialect_resources: { builtin: { table: "0x010000000102" } } #-}`;

describe("parse and print", () => {
  const generic = ireeOpt(TOUR, "--mlir-print-op-generic", "--mlir-print-debuginfo");

  it("rebuilds MLIR's own generic form from the tree alone", () => {
    expect(print(forgetText(parse({ text: generic })), "as-written").text.trimEnd()).toBe(generic.trimEnd());
  });

  it("prints the same program in the plain style", () => {
    const { text } = print(parse({ text: generic }), "plain");
    expect(text).not.toContain("loc(");
    expect(ireeOpt(text)).toBe(ireeOpt(generic));
  });

  it("knows which op is on each line of the plain style", () => {
    const program = parse({ text: generic });
    const { text, opAtLine } = print(program, "plain");
    expect(opAtLine.size).toBe(graphOf(program).ops.length);
    for (const [line, id] of opAtLine)
      expect(text.split("\n")[line - 1]).toContain(`"${graphOf(program).op(id).name}"(`);
  });

  it("finds an op by any part of its location", () => {
    const program = parse({ text: generic });
    const found = graphOf(program).find(opsAt(program, [{ file: "/elsewhere/b.py", line: 9 }]));
    expect(found.map(({ name }) => name)).toEqual(["scf.if"]);
  });
});
