import { expect, it } from "vitest";
import { seededTensor } from "../../src/tensors/seeded.ts";
import { elementReader } from "../../src/tensors/tensor.ts";

const valuesIn = (tensor) => Array.from({ length: tensor.shape[0] }, (_, i) => elementReader(tensor)(i));

it.each([
  ["f64", 2000],
  ["f32", 1995],
  ["f16", 1000],
  ["bf16", 192],
  ["f8E4M3FN", 12],
])("makes up %s values in [0.5, 1.5) with the type's full precision", (element, distinct) => {
  const values = valuesIn(seededTensor(`tensor<2000x${element}>`, 0, new Map()));
  expect(new Set(values).size).toBeGreaterThanOrEqual(distinct);
  expect(values.filter((value) => !(value >= 0.5 && value < 1.5))).toEqual([]);
});

it("makes up both parts of a complex number", () => {
  const tensor = seededTensor("tensor<3xcomplex<f32>>", 0, new Map());
  expect([tensor.shape, tensor.element, tensor.data.length]).toEqual([[3], "cf64", 24]);
  expect(Math.min(...valuesIn({ ...tensor, shape: [6], element: "f32" }))).toBeGreaterThanOrEqual(0.5);
});

it("makes up floats of 4 bits that are 0.5 or 1", () => {
  const { data, verbatim } = seededTensor("tensor<64xf4E2M1FN>", 0, new Map());
  expect([verbatim, new Set([...data].flatMap((byte) => [byte & 15, byte >> 4]))]).toEqual([
    "64xf4E2M1FN=@",
    new Set([1, 2]),
  ]);
});
