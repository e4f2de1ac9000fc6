import { expect, it } from "vitest";
import { graphOf } from "../../../src/mlir-edit/ir/graph.ts";
import { knownIn } from "../../../src/mlir-edit/ir/onnx-shapes.ts";
import { parse } from "../../../src/mlir-edit/syntax/parse.ts";

const OPEN = undefined;

/** Each line is `[kind, operands, result type, attributes]`, and an operand is the number of an earlier line. */
function lastOf(...lines) {
  const typeOf = (line) => `!torch.vtensor<${lines[line][2]}>`;
  const text = lines.map(
    ([kind, operands, , attributes = ""], i) =>
      `%${i} = "torch.operator"(${operands.map((each) => `%${each}`)}) <{name = "onnx.${kind}"}> {${attributes}} : (${operands.map(typeOf)}) -> ${typeOf(i)}`,
  );
  const program = parse({ text: text.join("\n") });
  return knownIn(program)(graphOf(program).ops.at(-1).results[0]);
}

const data = (shape) => ["Data", [], `[${shape}],f32`];
const ints = (...values) => [
  "Constant",
  [],
  `[${values.length}],si64`,
  `torch.onnx.value = dense<[${values}]>`,
];

it.each([
  [
    "a reshape with 0 and -1",
    [data("2,6,8"), ints(0, -1, 4), ["Reshape", [0, 1], "[?,?,?],f32"]],
    [2, 12, 4],
  ],
  ["a reshape of an open size", [data("?,8"), ints(-1, 4), ["Reshape", [0, 1], "[?,?],f32"]], [OPEN, 4]],
  ["a broadcast", [data("?,1,?"), data("5,7"), ["Add", [0, 1], "[?,?,?],f32"]], [OPEN, 5, 7]],
  ["a matmul", [data("3,2,8"), data("8,5"), ["MatMul", [0, 1], "[?,?,?],f32"]], [3, 2, 5]],
  ["a tile", [data("3,?"), ints(2, 2), ["Tile", [0, 1], "[?,?],f32"]], [6, OPEN]],
  [
    "a transpose",
    [data("3,4"), ["Transpose", [0], "[?,?],f32", "torch.onnx.perm = [1 : si64, 0 : si64]"]],
    [4, 3],
  ],
])("knows the sizes of %s", (_, lines, shape) => expect(lastOf(...lines).shape).toEqual(shape));

const SHAPE = [data("?,6,8"), ["Shape", [0], "[3],si64"]];

it.each([
  ["a gather", [ints(-1, 0), ["Gather", [1, 2], "[2],si64"]], [8, OPEN]],
  [
    "a slice with an open end",
    [ints(1), ints("9223372036854775807"), ["Slice", [1, 2, 3], "[2],si64"]],
    [6, 8],
  ],
  ["a division", [ints(4), ["Div", [1, 2], "[3],si64"]], [OPEN, 1, 2]],
  ["a division by zero", [ints(0), ["Div", [1, 2], "[3],si64"]], [OPEN, OPEN, OPEN]],
])("knows the elements of %s of a shape", (_, lines, elements) =>
  expect(lastOf(...SHAPE, ...lines).elements).toEqual(elements),
);
