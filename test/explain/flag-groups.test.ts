import { expect, it } from "vitest";
import { effectiveIn, groupsOf } from "../../src/explain/flag-groups.ts";
import { flag } from "../../src/system/flags.ts";

const switches = (count) =>
  Array.from({ length: count }, (_, i) =>
    ["false", "true"].map((value) => ({ flag: flag(`f${i}`, value) })),
  ).flat();

it("tries the likeliest settings alone, and never two values of a flag together", () => {
  const settings = switches(18);
  const groups = groupsOf(settings);
  expect(groups.map(({ length }) => length)).toEqual([...Array(12).fill(1), 6, 6, 6, 6]);
  expect(new Set(groups.flat())).toEqual(new Set(settings));
  for (const group of groups) expect(new Set(group.map(({ flag }) => flag.name)).size).toBe(group.length);
});

it.each([
  [[], 1],
  [["e"], 7],
  [["a", "f"], 9],
])("finds the effective settings %j of a group in %i tests", async (effective, tests) => {
  let count = 0;
  const hasEffect = async (some) => (count++, some.some((each) => effective.includes(each)));
  expect([await effectiveIn([..."abcdef"], hasEffect), count]).toEqual([effective, tests]);
});
