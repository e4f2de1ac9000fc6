import fc from "fast-check";
import { describe, expect, it, vi } from "vitest";
import { compare } from "../../src/tensors/compare.ts";
import { expectationOf } from "../../src/tensors/expectation.ts";
import { numbersOf, tensorOf } from "../../src/tensors/tensor.ts";
import { parseType, parseValues } from "../../src/tensors/text.ts";

const read = (text) => parseValues(parseType(text.split("=")[0]), text.split("=")[1]);
const list = (values, element) => values && tensorOf([values.length], element, (i) => values[i]);

function comparisonOf(actual, own, { exact, spread, narrowest, element = "f32", ...tolerance } = {}) {
  const expected = {
    own: list(own, element),
    exact: list(exact, "f64"),
    spread: list(spread, "f64"),
    narrowest,
  };
  return compare(list(actual, element), expected, tolerance);
}
const wrongIn = (...args) => comparisonOf(...args).elements.wrong;

describe("without an exact run", () => {
  it.each([
    ["2xf32=1000.5 0.0005", "2xf32=1000 0"],
    ["f16=1.005", "f16=1"],
    ["2xf32=nan inf", "2xf32=nan inf"],
    ["ui8=200", "i8=-56"],
  ])("takes %s for %s", (actual, expected) => {
    expect(compare(read(actual), { own: read(expected) }, {}).mismatch).toBeUndefined();
  });

  it.each([
    ["f32=1.005", "f32=1", "[] is 1.005, not 1"],
    ["f32=0.00002", "f32=0.00001", "[] is 0.00002, not 0.00001"],
    ["2x2xf32=0 0 nan 0", "2x2xf32=0", "[1, 0] is nan, not 0"],
    ["1xf32=0", "1xf32=nan", "[0] is 0, not nan"],
    ["1xf32=1", "1xf32=inf", "[0] is 1, not inf"],
    ["1xf8E4M3FN=1.5", "1xf8E4M3FN=1", "[0] is 1.5, not 1"],
    ["1xi64=9007199254740993", "1xi64=9007199254740992", "[0] is 9007199254740993, not 9007199254740992"],
  ])("tells %s from %s", (actual, expected, example) => {
    expect(compare(read(actual), { own: read(expected) }, {}).mismatch.examples).toEqual([example]);
  });

  it("holds an f32 result to the narrowest type that it was computed in", () => {
    expect(wrongIn([1.02], [1])).toEqual([0]);
    expect(wrongIn([1.02], [1], { narrowest: "bf16" })).toEqual([]);
  });
});

describe("with an exact run", () => {
  it("takes the exact answer, however far the framework is from it", () => {
    expect(wrongIn([1, 2], [1.5, 2.5], { exact: [1, 2] })).toEqual([]);
  });

  it("allows a few times the framework's own error, and shows all three values", () => {
    expect(wrongIn([1.025], [0.99], { exact: [1] })).toEqual([]);
    const { mismatch, accuracy } = comparisonOf([1.5], [0.875], { exact: [1] });
    expect(mismatch.examples).toEqual(["[0] is 1.5, not 0.875 (exact: 1)"]);
    expect(accuracy).toMatchObject({ scale: 1, error: 0.5, ownError: 0.125 });
  });

  it("gives the same verdict at any scale", () => {
    const values = fc.array(fc.double({ min: 0.1, max: 10, noNaN: true }), { minLength: 3, maxLength: 3 });
    fc.assert(
      fc.property(values, values, fc.integer({ min: -60, max: 8 }), (actual, exact, power) => {
        const scaled = (all) => all.map((value) => value * 2 ** power);
        const verdict = (got, right) => wrongIn(got, right, { exact: right, narrowest: "bf16" });
        expect(verdict(scaled(actual), scaled(exact))).toEqual(verdict(actual, exact));
      }),
      { seed: 1 },
    );
  });

  it("does not let a mask hide an error in the other values", () => {
    expect(wrongIn([2, -1.0000001e9], [1, -1e9], { exact: [1, -1e9] })).toEqual([0]);
  });

  it("does not let one flip in the framework hide an error elsewhere", () => {
    const exact = Array(50).fill(1);
    expect(wrongIn(exact.with(0, 0).with(7, 1.5), exact.with(0, 0), { exact })).toEqual([7]);
  });

  it("takes any value where only the narrow type overflows", () => {
    expect(wrongIn([NaN, Infinity], [Infinity, 1], { exact: [1e5, 1], element: "f16" })).toEqual([1]);
  });

  it("takes zero for a subnormal f16, unless the whole result is that small", () => {
    const verdict = (actual, own) => wrongIn(actual, own, { exact: own, narrowest: "f16" });
    expect([verdict([2e-3, 0, 0], [2e-3, 3e-5, 1e-4]), verdict([0], [3e-5])]).toEqual([[2], [0]]);
  });

  it("takes either run's integer", () => {
    expect(wrongIn([3, 4, 9], [3, 3, 3], { exact: [4, 4, 4], element: "i32" })).toEqual([2]);
  });
});

describe("with spreads", () => {
  it("excuses only the elements that rounding moves, and only within reach", () => {
    const { elements, accuracy } = comparisonOf([4, 4, 90], [3, 3, 3], { spread: [1, 0, 1], element: "i32" });
    expect([elements.wrong, accuracy.excused]).toEqual([[1, 2], 1]);
  });

  it("excuses the noise of a sum that cancels to zero", () => {
    expect(wrongIn([1e-7], [0], { exact: [0] })).toEqual([0]);
    expect(wrongIn([1e-7], [0], { exact: [0], spread: [1e-5] })).toEqual([]);
  });

  it("excuses another shape only if rounding can change the shape", () => {
    const [actual, own] = [read("2xi64=1"), read("3xi64=1")];
    expect(compare(actual, { own, spread: read("3xf64=9") }, {}).mismatch.headline).toBe(
      "is 2xi64, not 3xi64",
    );
    expect(compare(actual, { own, spread: read("f64=inf") }, {}).mismatch).toBeUndefined();
  });
});

it("goes by the tolerances that are given, and never by them for a shape", () => {
  expect(wrongIn([1.4], [1], { atol: 0.5, exact: [1] })).toEqual([]);
  expect(wrongIn([1.4], [1], { rtol: 0.5 })).toEqual([]);
  expect(wrongIn([1.0001], [1], { rtol: 1e-6, exact: [1.0001], spread: [1] })).toEqual([0]);
  expect(compare(read("2xf32=1"), { own: read("3xf32=1") }, { atol: 100 }).mismatch).toBeDefined();
});

it("gives a script one threshold, with which exactly the wrong elements fail", () => {
  const [actual, own] = [
    [1.0001, 5, 2],
    [1, 1, 1],
  ];
  const comparison = comparisonOf(actual, own, { exact: own, spread: [0, 4, 0] });
  const { tensor, threshold, excused } = expectationOf(list(own, "f32"), comparison);
  const fails = [...numbersOf(tensor)].map((value, i) => Math.abs(value - actual[i]) > threshold);
  expect([fails, excused]).toEqual([[false, false, true], 1]);
});

it("looks at the element type once, however many elements it compares", () => {
  const patternsRunFor = (count) => {
    const [actual, own] = [0, 1].map((value) => tensorOf([count], "f32", () => value));
    const exec = vi.spyOn(RegExp.prototype, "exec");
    compare(actual, { own }, {});
    const calls = exec.mock.calls.length;
    exec.mockRestore();
    return calls;
  };
  expect(patternsRunFor(10_000)).toBe(patternsRunFor(10));
});
