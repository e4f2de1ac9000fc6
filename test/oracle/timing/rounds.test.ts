import { describe, expect, it } from "vitest";
import { compareSpeed, FOR_REPORT, FOR_SEARCH, leastOf, ratioOf } from "../../../src/oracle/timing/rounds.ts";

/** A seeded generator of numbers from 0 to 1. */
const generator = (seed) => () => (seed = (Math.imul(seed, 1664525) + 1013904223) >>> 0) / 2 ** 32;

async function verdicts(count, makeTimers, factor, certainty) {
  const random = generator(7);
  const counts = { slower: 0, "not slower": 0, "cannot tell": 0 };
  for (let i = 0; i < count; i++)
    counts[(await compareSpeed(makeTimers(random), factor, certainty, random)).verdict]++;
  return counts;
}

const steady = (seconds) => async () => seconds;
/** One timing in five is up to four times too long. */
const noisy = (seconds, random) => async () =>
  seconds * (1 + 0.05 * random()) * (random() < 0.2 ? 1 + 3 * random() : 1);

describe("on a quiet machine", () => {
  it.each([
    [3, FOR_REPORT, "slower", 14],
    [1, FOR_REPORT, "not slower", 9],
    [3, FOR_SEARCH, "slower", 5],
    [1, FOR_SEARCH, "not slower", 2],
  ])(
    "decides on a ratio of %d in the documented number of rounds",
    async (ratio, certainty, verdict, rounds) => {
      const result = await compareSpeed([steady(ratio), steady(1)], 2, certainty);
      expect(result).toMatchObject({ verdict, timing: { rounds } });
      expect(ratioOf(result.timing)).toBe(ratio);
    },
  );
});

describe("on a busy machine", () => {
  it("keeps false alarms under their rate, even for a program right at the factor", async () => {
    const timers = (random) => [noisy(1.2, random), noisy(1, random)];
    const counts = await verdicts(2000, timers, 1.2, FOR_REPORT);
    expect(counts.slower).toBeLessThanOrEqual(2000 * FOR_REPORT.falseAlarm + 2);
    expect(counts["cannot tell"]).toBeGreaterThan(1900);
  });

  it("is not fooled by a load that hits whichever side is timed first", async () => {
    const timers = () => {
      let turn = 0;
      const timer = async () => (turn++ % 2 === 0 ? 4 : 1);
      return [timer, timer];
    };
    expect((await verdicts(500, timers, 1.2, FOR_REPORT)).slower).toBeLessThanOrEqual(1);
  });

  it("still finds a real slowdown", async () => {
    const timers = (random) => [noisy(3, random), noisy(1, random)];
    expect((await verdicts(200, timers, 1.5, FOR_REPORT)).slower).toBeGreaterThan(160);
  });
});

it("takes the least time of each timer", async () => {
  const from = (times) => async () => times.shift();
  expect(await leastOf([from([5, 2]), from([1, 9])])).toEqual([2, 1]);
});
