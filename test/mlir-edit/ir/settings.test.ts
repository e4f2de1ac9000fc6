import { expect, it } from "vitest";
import { resize } from "../../../src/mlir-edit/edits/resize.ts";
import { parse } from "../../../src/mlir-edit/syntax/parse.ts";
import { print } from "../../../src/mlir-edit/syntax/print.ts";
import { reduceWith } from "../../support/search.ts";

const T = "!torch.vtensor<[8,8],f32>";
const LIST = "!torch.list<int>";

const inFunction = (
  type,
  ...lines
) => `"func.func"() <{function_type = (${type}) -> ${type}, sym_name = "main"}> ({
^bb0(%x: ${type}):
${lines.join("\n")}
"func.return"(%y) : (${type}) -> ()
}) : () -> ()`;
const int = (name, value) => `${name} = "torch.constant.int"() <{value = ${value} : i64}> : () -> !torch.int`;
const list = (name, ...items) =>
  `${name} = "torch.prim.ListConstruct"(${items}) : (${items.map(() => "!torch.int")}) -> ${LIST}`;
const aten = (result, op, input, setting, type = LIST) =>
  `${result} = "torch.aten.${op}"(${input}, ${setting}) : (${T}, ${type}) -> ${T}`;
const onnx = (op, values) => {
  const type = `!torch.vtensor<[${values.length}],si64>`;
  return [
    `%c = "torch.operator"() <{name = "onnx.Constant"}> {torch.onnx.value = dense<[${values}]> : tensor<${values.length}xsi64>} : () -> ${type}`,
    `%y = "torch.operator"(%x, %c) <{name = "onnx.${op}"}> : (${T}, ${type}) -> ${T}`,
  ];
};
const resized = (text) => {
  const program = resize(parse({ text }), new Map([[8, 2]]));
  return program && print(program, "plain").text;
};

it.each([
  [
    "a list of axes, beside another op's list",
    inFunction(
      T,
      int("%a", 3),
      list("%s", "%a", "%a"),
      aten("%c", "roll", "%x", "%s"),
      int("%b", 1),
      list("%d", "%b"),
      aten("%y", "bug", "%c", "%d"),
    ),
    /value = 1 : i64[^]*ListConstruct"\(%\w+\) /,
  ],
  [
    "a number that is computed",
    inFunction(
      T,
      int("%a", 3),
      `%n = "torch.aten.neg.int"(%a) : (!torch.int) -> !torch.int`,
      aten("%y", "bug", "%x", "%n", "!torch.int"),
    ),
    /value = 3 : i64[^]*neg\.int/,
  ],
  [
    "ONNX pads",
    inFunction(T, ...onnx("Pad", [0, 0, 1, 8, 0, 0, 2, 2])).replace('onnx.Pad"}>', 'onnx.Pad"}> {bug}'),
    /\[0,0,1,8,0,0,2,2\]> : tensor<8xsi64>/,
  ],
  [
    "the axis of an unknown op",
    inFunction(
      "tensor<8xf32>",
      `%a = "arith.constant"() <{value = 8 : i32}> : () -> i32`,
      `%y = "acme.bug"(%x, %a) : (tensor<8xf32>, i32) -> tensor<8xf32>`,
    ),
    /value = 8 : i32[^]*tensor<2xf32>/,
  ],
])("keeps %s through a whole reduction", async (_, text, kept) => {
  expect((await reduceWith(text, (candidate) => candidate.includes("bug"))).text).toMatch(kept);
});

it.each([
  [
    "a view's sizes",
    [int("%a", 8), list("%s", "%a", "%a"), aten("%y", "view", "%x", "%s")],
    "value = 2 : i64",
  ],
  ["an ONNX shape", onnx("Reshape", [8, 8]), "dense<[2,2]>"],
  [
    "no stride",
    [int("%a", 8), list("%s", "%a", "%a"), aten("%y", "max_pool2d", "%x", "%s")],
    "value = 8 : i64",
  ],
  [
    "no other attribute",
    [`%y = "acme.quantize"(%x) {group_size = 8 : i64, shape = [8, 8]} : (${T}) -> ${T}`],
    "group_size = 8 : i64, shape = [2, 2]",
  ],
])("resizes %s", (_, lines, expected) => {
  expect(resized(inFunction(T, ...lines))).toContain(expected);
});

it.each([
  [
    "a size and a shift",
    [int("%a", 8), list("%s", "%a", "%a"), aten("%v", "view", "%x", "%s"), aten("%y", "roll", "%v", "%s")],
  ],
  ["in an affine map", [`%y = "acme.op"(%x) {map = affine_map<(d0) -> (d0 * 8)>} : (${T}) -> ${T}`]],
])("leaves a dimension whose number is %s", (_, lines) => {
  expect(resized(inFunction(T, ...lines))).toBeUndefined();
});
