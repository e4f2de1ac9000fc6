/** The prover here is a stand-in, which judges a program by its text. */
import { expect, it } from "vitest";
import { parse } from "../../src/mlir-edit/syntax/parse.ts";
import { print } from "../../src/mlir-edit/syntax/print.ts";
import { describeCure } from "../../src/rewrite/describe.ts";
import { subjectOf } from "../../src/rewrite/reproducer.ts";
import { CureSearch } from "../../src/rewrite/search.ts";
import { NO_BLAME } from "../../src/reduce/search/case.ts";

const programOf = (names, type) =>
  parse({
    text: `"func.func"() <{function_type = (${type}) -> ${type}, sym_name = "main"}> ({
^bb0(%0: ${type}):
${names.map((name, i) => `  %${i + 1} = "${name}"(%${i}) : (${type}) -> ${type} loc("net.py":${i + 1}:0)`).join("\n")}
  "func.return"(%${names.length}) : (${type}) -> ()
}) : () -> ()`,
  });

/** `rules` are the patterns that make a program fail, and `checkedAgainst` is what checks the others. */
function searchFor(names, rules, { type = "tensor<4xf16>", ...holds } = { checkedAgainst: "vmvx" }) {
  const judge = async ({ rewritten }) => {
    const key = rules.find((rule) => rule.test(print(rewritten, "plain").text))?.source;
    const failure = { kind: "diagnostic", stage: "compile", key, message: key, locations: [] };
    return key ? { verdict: "fails", failure } : { verdict: "holds", ...holds };
  };
  const scope = { track: (work) => work };
  const config = { emit() {}, lookup: { scope }, runner: { config: { pool: { jobs: 2 } } } };
  const wanted = { kind: "diagnostic", stage: "compile", key: rules[0].source };
  const subject = subjectOf(
    { program: programOf(names, type) },
    { wanted, blame: NO_BLAME, pipelines: [], options: {} },
  );
  return new CureSearch({ config, prove: judge, compiles: judge }, subject);
}

it("rewrites in turn an op that a rewrite has brought in, and keeps the source location", async () => {
  const cure = await searchFor(["math.log10"], [/log10/, /"math\.log".*f16/]).find();
  expect(describeCure(cure)).toBe("math.log10 from log, then math.log computed in f32");
  const lines = print(cure.program, "as-written").text.match(/.*"(math|arith)\..*/g);
  expect(lines.map((line) => /"(.*?)"/.exec(line)[1])).toEqual([
    "arith.extf",
    "math.log",
    "arith.truncf",
    "arith.constant",
    "arith.mulf",
  ]);
  expect(lines.every((line) => line.endsWith('loc("net.py":1:0)'))).toBe(true);
});

it("puts a barrier between the ops of a rewrite if those fail only together", async () => {
  const cure = await searchFor(["math.log10"], [/log10/, /math\.log"(?![^]*barrier)[^]*arith\.mulf/]).find();
  expect(describeCure(cure)).toBe("math.log10 from log, then arith.mulf with a barrier before its operand 0");
});

it("keeps all ops apart if no one barrier is enough", async () => {
  const fused = /math\.(sin|cos).*\n.*math\./;
  const cure = await searchFor(["math.sin", "math.cos", "math.exp"], [fused]).find();
  expect(cure.steps.map(({ kind }) => kind)).toEqual(["math.exp", "math.cos"]);
});

it("counts only an exact rewrite where nothing can check the values", async () => {
  expect(await searchFor(["math.log10"], [/log10/], {}).find()).toBeUndefined();
  const fused = /math\.sin.*\n.*math\.cos/;
  expect(describeCure(await searchFor(["math.sin", "math.cos"], [fused], {}).find())).toBe(
    "math.cos with a barrier before its operand 0",
  );
});

it("says what a narrower type loses", async () => {
  const cure = await searchFor(["math.sin"], [/sin.*f64/], {
    type: "tensor<4xf64>",
    checkedAgainst: "vmvx",
  }).find();
  expect(cure.steps).toMatchObject([
    { how: "computed in f32", narrows: expect.stringContaining("precision of f32") },
  ]);
});

it("repeats a cure at a site that does not fail alone, with that site's own type", async () => {
  const known = await searchFor(["math.log10"], [/log10/]).find();
  const cure = await searchFor(["math.sin", "math.log10"], [/never/], {
    type: "tensor<9xf32>",
    checkedAgainst: "vmvx",
  }).repeat(known);
  expect(print(cure.program, "plain").text).toMatch(/math\.sin[^]*dense<4\.34\d+e-1> : tensor<9xf32>/);
});

it("finds nothing if every rewrite leads to an op that fails", async () => {
  expect(await searchFor(["math.log10"], [/log10/, /math\.log"/]).find()).toBeUndefined();
});
