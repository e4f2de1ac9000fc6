/** The parsers may refuse anything, but only with their own error. Set FUZZ_RUNS for a longer search with a fresh seed. */
import fc from "fast-check";
import { expect, it } from "vitest";
import { ParseError } from "../src/mlir-edit/syntax/lexer.ts";
import { parse } from "../src/mlir-edit/syntax/parse.ts";
import { print } from "../src/mlir-edit/syntax/print.ts";
import { dropUnusedArguments, removeStatements } from "../src/mlir-edit/text/edits.ts";
import { parseText } from "../src/mlir-edit/text/text-module.ts";
import { OutputReader } from "../src/oracle/parse/output.ts";
import { readNpy, writeNpy } from "../src/tensors/npy.ts";
import { countOf, TensorError, tensorOf, widthOf } from "../src/tensors/tensor.ts";
import { parseType, parseValues } from "../src/tensors/text.ts";
import { anyProgram } from "./support/programs.ts";
import { program } from "./support/workspace.ts";

const RUNS = process.env.FUZZ_RUNS
  ? { numRuns: Number(process.env.FUZZ_RUNS), endOnFailure: true }
  : { numRuns: 500, seed: 1 };

const scraps = fc.oneof(
  fc.constantFrom(...'(){}[]<>"%^@#!:,=\\\n-x0', "{-#", "#-}", "->", "//", "loc(", ":99999999999"),
  fc.string({ maxLength: 3 }),
);
const mutated = (texts) =>
  fc
    .tuple(texts, fc.array(fc.tuple(fc.nat(), fc.nat(12), scraps), { minLength: 1, maxLength: 3 }))
    .map(([text, edits]) =>
      edits.reduce(
        (current, [at, length, scrap]) =>
          current.slice(0, at % (current.length + 1)) +
          scrap +
          current.slice((at % (current.length + 1)) + length),
        text,
      ),
    );

function unless(Refusal, work) {
  try {
    return work();
  } catch (error) {
    if (!(error instanceof Refusal)) throw error;
  }
}

it("prints whatever generic form it accepts as something that it accepts", () => {
  const law = fc.property(mutated(anyProgram), (text) => {
    const parsed = unless(ParseError, () => parse({ text }));
    const plain = parsed && print(parsed, "plain");
    if (plain) expect(print(parse(plain), "plain").text).toBe(plain.text);
  });
  fc.assert(law, RUNS);
});

it("outlines and edits any text", () => {
  const law = fc.property(
    mutated(fc.constantFrom(...["private-hal", "three-bugs", "bad-lookup"].map(program))),
    fc.nat(),
    (text, pick) => {
      const outline = parseText({ text });
      for (const { start, end } of outline.statements)
        expect(0 <= start && start <= end && end <= text.length).toBe(true);
      dropUnusedArguments(
        removeStatements(outline, new Set([outline.statements[pick % outline.statements.length]?.key])),
      );
    },
  );
  fc.assert(law, RUNS);
});

it("finds a failure in any output of a tool that fails", () => {
  const sample = `a.mlir:3:5: error: 'a.b' op is bad: %1 = "a.b"(%0) : (tensor<4x?xf32>) -> i1\nloc(callsite("m.py":4:0 at "n.py":5:0)): note: see current operation:\nld.lld: error: undefined symbol: f\n #4 0x00007f0b63b7adc6 f()\nf.c:1: OUT_OF_RANGE; no`;
  const law = fc.property(
    mutated(fc.constant(sample)),
    fc.constantFrom("compile", "run"),
    fc.constantFrom({ exitCode: 1 }, { signal: "SIGABRT" }),
    (output, stage, ending) => {
      const reader = new OutputReader(stage);
      for (const line of output.split("\n")) reader.line(line);
      expect(reader.failures({ output, ...ending })[0]).toMatchObject({ stage, key: expect.any(String) });
    },
  );
  fc.assert(law, RUNS);
});

it("reads a tensor whole or not at all", () => {
  const npy = writeNpy(tensorOf([2, 3], "f16", (i) => i)).toString("latin1");
  const law = fc.property(
    mutated(fc.constant(npy)),
    mutated(fc.constantFrom("2x2xi8=1 2 3 4", "1xcf64=0000803F00000000", "2xf32=[1e3,-inf]")),
    (file, text) => {
      const [type, values = ""] = text.split("=");
      const tensors = [
        unless(TensorError, () => readNpy(Buffer.from(file, "latin1"))),
        unless(TensorError, () => parseValues(parseType(type), values)),
      ];
      for (const { shape, element, data } of tensors.flat().filter(Boolean))
        expect(data.length).toBe(countOf(shape) * widthOf(element));
    },
  );
  fc.assert(law, RUNS);
});
