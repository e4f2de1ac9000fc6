import { expect, it } from "vitest";
import { factorOf, smallerSizes } from "../../src/explain/growth.ts";

it("doubles the sizes up to half of the reproducer's, and keeps them odd if that is", () => {
  expect(smallerSizes(64)).toEqual([2, 4, 8, 16, 32]);
  expect(smallerSizes(8400)).toEqual([65, 130, 260, 520, 1040, 2080, 4160]);
  expect(smallerSizes(49)).toEqual([3, 7, 13, 25]);
});

it("finds the factor of a doubling, without the cost that every compile has", () => {
  expect(factorOf([0.5, 0.51, 0.8, 1.7, 5.3], 0.25)).toBe(4);
});

it.each([
  ["the cost does not grow", [0.5, 0.52, 0.49, 0.55]],
  ["the cost jumps once", [0.5, 0.9, 1, 7]],
  ["only two sizes were measured", [0.5, 4]],
])("states no factor if %s", (_, costs) => {
  expect(factorOf(costs, 0.25)).toBeUndefined();
});
