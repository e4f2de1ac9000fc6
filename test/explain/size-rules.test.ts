import fc from "fast-check";
import { expect, it } from "vitest";
import { findRule, predictsFailure, ruleText } from "../../src/explain/size-rules.ts";

async function ruleFor(fails, size) {
  const first = new Map([size, 2, size + 1, 2 * size].map((each) => [each, fails(each)]));
  return (await findRule(first, (each) => Promise.resolve(fails(each)))).rule;
}

it.each([
  ["a threshold", (n) => n >= 24, 100, "24 or more"],
  ["an upper limit", (n) => n <= 12, 8, "12 or less"],
  ["a multiple", (n) => n % 16 === 0, 16, "a multiple of 16"],
  ["no multiple", (n) => n % 4 !== 0, 7, "no multiple of 4"],
  ["a large multiple", (n) => n % 32 === 0 && n >= 256, 512, "a multiple of 32 that is 256 or more"],
  ["one size", (n) => n === 16, 16, undefined],
  ["powers of two", (n) => n >= 2048 && Number.isInteger(Math.log2(n)), 2048, undefined],
])("for %s", async (_title, fails, size, text) => {
  const rule = await ruleFor(fails, size);
  expect(rule && ruleText(rule)).toBe(text);
});

it("gives no rule that cannot be tested", async () => {
  const first = new Map([
    [100, true],
    [2, false],
  ]);
  expect((await findRule(first, () => Promise.resolve(undefined))).rule).toBeUndefined();
});

it("is right about sizes that it has never tried", () =>
  fc.assert(
    fc.asyncProperty(
      fc.integer({ min: 3, max: 3000 }),
      fc.constantFrom(1, 2, 8, 64),
      fc.integer({ min: 1, max: 20_000 }),
      async (least, step, fresh) => {
        const fails = (n) => n >= least && n % step === 0;
        const rule = await ruleFor(fails, step * least);
        if (rule) expect(predictsFailure(rule, fresh)).toBe(fails(fresh));
      },
    ),
    { seed: 1, numRuns: 500 },
  ));
