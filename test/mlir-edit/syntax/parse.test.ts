import fc from "fast-check";
import { describe, expect, it } from "vitest";
import { graphOf } from "../../../src/mlir-edit/ir/graph.ts";
import { edit } from "../../../src/mlir-edit/ir/ir.ts";
import { opsAt } from "../../../src/mlir-edit/ir/locations.ts";
import { rewrite } from "../../../src/mlir-edit/ir/walk.ts";
import { ParseError } from "../../../src/mlir-edit/syntax/lexer.ts";
import { parse } from "../../../src/mlir-edit/syntax/parse.ts";
import { print } from "../../../src/mlir-edit/syntax/print.ts";
import { anyProgram } from "../../support/programs.ts";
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

  it("links a use to a definition that comes later", () => {
    const graph = graphOf(parse({ text: '"a.use"(%v) : (i1) -> ()\n%v = "a.def"() : () -> i1' }));
    expect(graph.producer(graph.ops[0].operands[0]).name).toBe("a.def");
  });

  it("keeps the text of the ops that an edit leaves alone", () => {
    const text = '%a   =  "x.a" ( ) :  () -> i1\n%b = "x.b"(%a) : (i1) -> i1';
    const renamed = rewrite(parse({ text }), (op) => (op.name === "x.b" ? edit(op, { name: "x.c" }) : op));
    expect(print(renamed, "as-written").text).toBe(
      '%a   =  "x.a" ( ) :  () -> i1\n%b = "x.c"(%a) : (i1) -> i1\n',
    );
  });

  it("round-trips any program", () => {
    const law = fc.property(anyProgram, (text) => {
      const program = parse({ text });
      const plain = print(program, "plain").text;
      expect(print(program, "as-written").text).toBe(text);
      expect(print(parse({ text: plain }), "plain").text).toBe(plain);
      expect(print(parse(print(forgetText(program), "as-written")), "plain").text).toBe(plain);
    });
    fc.assert(law, { seed: 1, numRuns: 200 });
  });

  it.each([
    ["func.func @f() {}", "line 1: expected an op in generic form"],
    ['\n"a.b"(%x) : (i1) -> ()', "expected a definition of %x"],
    ['%x = "a.b"() : () -> ()', "one type for each operand and result"],
    ['"a.b"() {s = "open} : () -> ()', "a string is not closed"],
    ['"a.b"() ({', "found the end of the file"],
  ])("says what is wrong with %j", (text, message) => {
    expect(() => parse({ text })).toThrow(ParseError);
    expect(() => parse({ text })).toThrow(message);
  });
});
