import fc from "fast-check";
import { describe, expect, it } from "vitest";
import { readNpy, writeNpy } from "../../src/tensors/npy.ts";
import { seededTensor } from "../../src/tensors/seeded.ts";
import { crop, elementReader, numbersOf, tensorOf } from "../../src/tensors/tensor.ts";
import { inlineText, parseType, parseValues } from "../../src/tensors/text.ts";
import { parseRunCommand } from "../../src/toolchains/iree/run-command.ts";
import { workspace } from "../support/workspace.ts";

const read = (text) => parseValues(parseType(text.split("=")[0]), text.split("=")[1]);

describe("tensors as text", () => {
  it.each([
    "2x2xf32=0.1 -0 inf nan",
    "3xf16=65504 0.33325195 5.9604645e-8",
    "bf16=3.140625",
    "2xi64=9007199254740993 -1",
    "2xui8=255 0",
    "3xi1=01 00 01",
    "1000x1000xf64=0.1",
  ])("read and write %s", (text) => {
    expect(inlineText(read(text))).toBe(text);
  });

  it("keep every f16 and bf16 value exactly", () => {
    const law = fc.property(
      fc.constantFrom("f16", "bf16"),
      fc.uint8Array({ minLength: 2, maxLength: 2 }),
      (element, bytes) => {
        const tensor = { shape: [1], element, data: Buffer.from(bytes) };
        fc.pre(!Number.isNaN(elementReader(tensor)(0)));
        expect(read(inlineText(tensor)).data).toEqual(tensor.data);
      },
    );
    fc.assert(law, { seed: 1, numRuns: 3000 });
  });
});

it("writes the bytes that NumPy does", () => {
  const header =
    "\x93NUMPY\x01\x00\x76\x00" +
    "{'descr': '<i2', 'fortran_order': False, 'shape': (2,), }".padEnd(117) +
    "\n";
  expect(writeNpy(read("2xi16=1 -1")).toString("latin1")).toBe(`${header}\x01\x00\xff\xff`);
});

it("crops to a corner, and refuses to grow", () => {
  const tensor = tensorOf([3, 3], "i32", (i) => i);
  expect([inlineText(crop(tensor, [2, 2])), crop(tensor, [4, 1])]).toEqual(["2x2xi32=0 1 3 4", undefined]);
});

it("reads every form of input", () => {
  const arrays = Buffer.concat(["2xf32=1 2", "i1=01", "1xi64=7"].map((text) => writeNpy(read(text))));
  const { dir } = workspace({ "all.npy": arrays, "raw.bin": Buffer.from([1, 2, 3, 4]) });
  const line =
    "iree-run-module --module=m.vmfb --input=@all.npy --input=*all.npy --input=2xi8=@raw.bin --input=2xi8=+raw.bin --input=-3 --input=2xf16 '--input=2x1xi32=[[1][2]]'";
  expect(readNpy(arrays)).toHaveLength(3);
  expect(parseRunCommand(line, "--run", dir).inputs.map(inlineText)).toEqual([
    "2xf32=1 2",
    "i1=01",
    "1xi64=7",
    "2xi8=1 2",
    "2xi8=3 4",
    "-3",
    "2xf16=0",
    "2x1xi32=1 2",
  ]);
});

it.each([
  ["f8E4M3FN", 448, 2 ** -9],
  ["f8E5M2", 57344, 2 ** -16],
  ["f8E4M3FNUZ", 240, 2 ** -10],
  ["f8E5M2FNUZ", 57344, 2 ** -17],
  ["f8E8M0FNU", 2 ** 127, 2 ** -127],
])("reads and writes every value of %s", (element, largest, smallest) => {
  const all = numbersOf({ shape: [256], element, data: Buffer.from([...Array(256).keys()]) });
  const positive = all.filter((value) => value > 0 && value < Infinity);
  expect([Math.max(...positive), Math.min(...positive)]).toEqual([largest, smallest]);
  expect(numbersOf(tensorOf([positive.length], element, (i) => 1.01 * positive[i]))).toEqual(positive);
});

it("makes up an input of the demoted type, except for a Torch tensor", () => {
  const elementOf = (type) => seededTensor(type, 0, new Map([["f64", "f32"]])).element;
  expect(["tensor<2xf64>", "!torch.vtensor<[2],f64>"].map(elementOf)).toEqual(["f32", "f64"]);
});
