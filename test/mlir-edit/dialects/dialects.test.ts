import { expect, it } from "vitest";
import { constantLike } from "../../../src/mlir-edit/edits/constants.ts";
import { hasTrait, kindOf } from "../../../src/mlir-edit/ir/traits.ts";
import { tensorType } from "../../../src/mlir-edit/ir/types.ts";
import { parse } from "../../../src/mlir-edit/syntax/parse.ts";

const opIn = (text) => parse({ text }).ops[0];
const named = (name, attributes = "") => opIn(`"${name}"() {${attributes}} : () -> ()`);

it.each([
  ["util.func", "function", true],
  ["llvm.func", "function", false],
  ["llvm.func", "functionLike", true],
  ["acme.cond_br", "conditionalJump", true],
  ["linalg.index", "indexing", false],
  ["stablehlo.dynamic_slice", "indexing", true],
])("says whether %s is a %s: %s", (name, trait, expected) => {
  expect(hasTrait(named(name), trait)).toBe(expected);
});

it("gives a wrapper the traits and the name of the op that it wraps", () => {
  const op = named("torch.operator", 'name = "onnx.Reshape"');
  expect([kindOf(op), hasTrait(op, "reshape"), hasTrait(op, "unverified")]).toEqual([
    "onnx.Reshape",
    true,
    true,
  ]);
});

it.each([
  ["tensor<2x?xf32>", { shape: [2, undefined], element: "f32" }],
  ["!torch.vtensor<[2,?],si64>", { shape: [2, undefined], element: "si64" }],
  ["memref<2xf32>", undefined],
])("reads the type %s", (type, expected) => {
  expect(tensorType(type)).toEqual(expected);
});

it.each([
  ["f32", "stablehlo.add", "arith.constant"],
  ["tensor<2xf32>", "linalg.add", "arith.constant"],
  ["tensor<2xf32>", "stablehlo.add", "stablehlo.constant"],
  ["tensor<2xui8>", "linalg.add", "stablehlo.constant"],
  ["!torch.vtensor<[2],si64>", "torch.operator", "torch.vtensor.literal"],
  ["i32", "vm.add.i32", undefined],
])("makes a constant of %s beside %s with %s", (type, neighbour, expected) => {
  expect(constantLike(type, named(neighbour))?.name).toBe(expected);
});
