import { expect, it } from "vitest";
import { confirmedFactor, doublingSizes } from "../../src/explain/growth.ts";

it("doubles the sizes up to half of the model's, and keeps them odd if that is", () => {
  expect(doublingSizes(64, 64)).toEqual([2, 4, 8, 16, 32]);
  expect(doublingSizes(8400, 8400)).toEqual([65, 130, 260, 520, 1040, 2080, 4160]);
  expect(doublingSizes(49, 49)).toEqual([3, 7, 13, 25]);
});

it("goes on past the reproducer's size if the model's is larger", () => {
  expect(doublingSizes(92, 840)).toEqual([2, 4, 8, 16, 32, 64, 128, 256]);
});

const factorWith = (costAt, sizes = [8, 16, 32, 64]) =>
  confirmedFactor(
    sizes.map((size) => ({ size, cost: costAt(size) })),
    0.25,
    async (size) => costAt(size),
  );

it("finds the factor of a doubling, without the cost that every compile has", async () => {
  expect(await factorWith((size) => 0.5 + (size / 32) ** 2, [1, 16, 32, 64])).toBe(4);
  expect(await factorWith((size) => 0.5 + size / 32, [1, 64, 128])).toBe(2);
});

it.each([
  ["the cost does not grow", () => 0.5],
  ["the cost jumps once", (size) => (size < 64 ? 0.5 + size / 64 : 7)],
  ["a larger size does not end", (size) => (size > 64 ? Infinity : size / 16)],
])("states no factor if %s", async (_, costAt) => {
  expect(await factorWith(costAt)).toBeUndefined();
});
