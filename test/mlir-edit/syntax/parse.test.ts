import fc from "fast-check";
import { describe, expect, it } from "vitest";
import { graphOf } from "../../../src/mlir-edit/ir/graph.ts";
import { edit } from "../../../src/mlir-edit/ir/ir.ts";
import { rewrite } from "../../../src/mlir-edit/ir/walk.ts";
import { ParseError } from "../../../src/mlir-edit/syntax/lexer.ts";
import { parse } from "../../../src/mlir-edit/syntax/parse.ts";
import { print } from "../../../src/mlir-edit/syntax/print.ts";
import { anyProgram } from "../../support/programs.ts";

const forgetText = (program) => rewrite(program, (op) => edit(op, {}));

describe("parse and print", () => {
  it("links a use to a definition that comes later", () => {
    const graph = graphOf(parse({ text: '"a.use"(%v) : (i1) -> ()\n%v = "a.def"() : () -> i1' }));
    expect(graph.producer(graph.ops[0].operands[0]).name).toBe("a.def");
  });

  it.each([
    '"a.op"() <42 : i64> : () -> ()',
    '"a.op"() <#a.props<[1, 2]>> {x = 1} : () -> ()',
    '"a.op"() {link = #a.url<http://host/x>, t = !a.t<b<c> // d>} : () -> ()',
  ])("reads and rebuilds %s", (text) => {
    expect(print(forgetText(parse({ text: `${text} // <a comment>` })), "plain").text.trim()).toBe(text);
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
