import { expect, it } from "vitest";
import { argumentsOf } from "../../../src/mlir-edit/edits/signature.ts";
import { parse } from "../../../src/mlir-edit/syntax/parse.ts";
import { publicFunctions } from "../../../src/oracle/data/entry.ts";
import { feed, madeUpInput } from "../../../src/oracle/data/feed.ts";
import { packed } from "../../../src/tensors/packed.ts";
import { elementReader, tensorOf } from "../../../src/tensors/tensor.ts";
import { tensorFlags } from "../../../src/toolchains/running.ts";

const [I, F] = ["tensor<64xi32>", "tensor<64xf32>"];
const binary = (name, a, b, more = "") => `"${name}"(${a}, ${b}) ${more} : (${I}, ${I}) -> ${I}`;

const functionOf = (name, body, type = I, more = "") =>
  `"func.func"() <{function_type = (${type}, ${type}) -> (), sym_name = "${name}"${more}}> ({
^bb0(%a: ${type}, %b: ${type}):
${body}
"func.return"() : () -> ()
}) : () -> ()`;

function caseOf(...functions) {
  const program = parse({ text: `"builtin.module"() ({\n${functions.join("\n")}\n}) : () -> ()`, blobs: [] });
  return { program, flags: [], args: argumentsOf(publicFunctions(program)[0]) };
}

const distinctIn = (tensor) =>
  [...new Set(Array.from({ length: 64 }, (_, i) => elementReader(tensor)(i)))].sort().join("");

const madeUpFor = ({ program, args }) =>
  args.map((arg, i) => distinctIn(madeUpInput(program, arg, i, new Map())));

it.each([
  ["torch.aten.remainder.Tensor"],
  ["torch.aten.floor_divide"],
  ["torch.operator", '<{name = "onnx.Mod"}>'],
  ["stablehlo.divide"],
  ["arith.remsi"],
  ["tosa.intdiv"],
])("gives the divisor of %s no zeros", (name, more) => {
  expect(madeUpFor(caseOf(functionOf("main", `%0 = ${binary(name, "%a", "%b", more)}`)))).toEqual([
    "01",
    "123",
  ]);
});

it("follows a divisor through arithmetic and calls, also for the arguments that a reduction adds", () => {
  const testCase = caseOf(
    functionOf(
      "main",
      `%0 = ${binary("stablehlo.multiply", "%a", "%a")}
"func.call"(%b, %0) <{callee = @divide}> : (${I}, ${I}) -> ()`,
    ),
    functionOf("divide", `%0 = ${binary("stablehlo.divide", "%a", "%b")}`, I, ', sym_visibility = "private"'),
  );
  expect([...feed(testCase, testCase.args, new Map()).values()].map(distinctIn)).toEqual(["123", "01"]);
});

it("follows a divisor into the body of a linalg op", () => {
  const body = `%0 = "linalg.generic"(%b, %a) ({
^bb0(%x: i32, %y: i32):
%q = "arith.divsi"(%x, %y) : (i32, i32) -> i32
"linalg.yield"(%q) : (i32) -> ()
}) : (${I}, ${I}) -> ${I}`;
  expect(madeUpFor(caseOf(functionOf("main", body)))).toEqual(["123", "01"]);
});

it("keeps a divisor valid as an index, and leaves alone the indices that only select a divisor", () => {
  const body = `%0 = "stablehlo.gather"(%a, %b) : (${I}, ${I}) -> ${I}
%1 = "stablehlo.convert"(%0) : (${I}) -> ${F}
%2 = "stablehlo.divide"(%1, %1) : (${F}, ${F}) -> ${F}`;
  expect(madeUpFor(caseOf(functionOf("main", body)))).toEqual(["1", "01"]);
});

it("makes up and crops tensors of 4-bit integers, which the runner takes as packed files", () => {
  const testCase = caseOf(functionOf("main", "", "tensor<2x2xi4>"));
  const large = packed(
    tensorOf([2, 3], "ui8", (i) => i + 1),
    "i4",
  );
  const inputs = feed(testCase, testCase.args, new Map([[testCase.args[0].id, large]]));
  const { values, files } = tensorFlags([...inputs.values()], "input");
  expect(values).toEqual(["2x2xi4=@input-0.bin", "2x2xi4=@input-1.bin"]);
  expect([...files.values()].map((data) => data.toString("hex"))).toEqual([
    "2154",
    expect.stringMatching(/^[01]{4}$/),
  ]);
});
