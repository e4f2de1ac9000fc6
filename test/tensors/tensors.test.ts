import fc from "fast-check";
import { describe, expect, it, vi } from "vitest";
import { compare } from "../../src/tensors/compare.ts";
import { readNpy, writeNpy } from "../../src/tensors/npy.ts";
import { seededTensor } from "../../src/tensors/seeded.ts";
import { crop, elementReader, tensorOf } from "../../src/tensors/tensor.ts";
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

describe("compare", () => {
  it.each([
    ["2xf32=1000.5 0.0005", "2xf32=1000 0"],
    ["f16=1.005", "f16=1"],
    ["2xf32=nan inf", "2xf32=nan inf"],
    ["ui8=200", "i8=-56"],
  ])("takes %s for %s", (actual, expected) => {
    expect(compare(read(actual), read(expected), {})).toBeUndefined();
  });

  it.each([
    ["f32=1.005", "f32=1", "[] is 1.005, not 1"],
    ["2x2xf32=0 0 nan 0", "2x2xf32=0", "[1, 0] is nan, not 0"],
    ["1xf32=0", "1xf32=nan", "[0] is 0, not nan"],
    ["1xi64=9007199254740993", "1xi64=9007199254740992", "[0] is 9007199254740993, not 9007199254740992"],
  ])("tells %s from %s", (actual, expected, example) => {
    expect(compare(read(actual), read(expected), {}).examples).toEqual([example]);
  });

  it("goes by the tolerances that are given, and never by them for a shape", () => {
    expect(compare(read("f32=1.4"), read("f32=1"), { atol: 0.5 })).toBeUndefined();
    expect(compare(read("2xf32=1"), read("3xf32=1"), { atol: 100 }).headline).toBe("is 2xf32, not 3xf32");
  });
});

it("looks at the element type once, however many elements it compares", () => {
  const patternsRunFor = (count) => {
    const [actual, expected] = [0, 1].map((value) => tensorOf([count], "f32", () => value));
    const exec = vi.spyOn(RegExp.prototype, "exec");
    compare(actual, expected, {});
    const calls = exec.mock.calls.length;
    exec.mockRestore();
    return calls;
  };
  expect(patternsRunFor(10_000)).toBe(patternsRunFor(10));
});

it("makes up an input of the demoted type, except for a Torch tensor", () => {
  const elementOf = (type) => seededTensor(type, 0, new Map([["f64", "f32"]])).element;
  expect(["tensor<2xf64>", "!torch.vtensor<[2],f64>"].map(elementOf)).toEqual(["f32", "f64"]);
});
