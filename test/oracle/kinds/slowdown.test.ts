import { expect, it } from "vitest";
import { isSameFailure } from "../../../src/oracle/failure.ts";
import { slowdown, slower } from "../../../src/oracle/kinds/slowdown.ts";

const times = (median) => ({ median, least: median, most: median });
const withRatio = (ratio) => ({
  kind: "slowdown",
  ...slower({ own: times(ratio / 1000), reference: times(1 / 1000), rounds: 14 }),
});

it("has the ratio in its message, and not in its key", () => {
  expect(withRatio(8.14).message).toBe("runs 8.1 times as long as the reference");
  expect(withRatio(8).key).toBe(withRatio(3).key);
});

it("is the same slowdown only while it keeps half of the ratio, and a candidate must keep more", () => {
  expect([20, 6, 4].map((ratio) => isSameFailure(withRatio(10), withRatio(ratio)))).toEqual([
    true,
    true,
    false,
  ]);
  expect([8, 6].map((ratio) => slowdown.canShareCause(withRatio(10), withRatio(ratio)))).toEqual([
    true,
    false,
  ]);
});

it("refuses shapes at which the ratio fades, or jumps to that of another cause", () => {
  const kept = [7, 9, 15, 30].filter((ratio) => slowdown.survivesOtherData(withRatio(10), withRatio(ratio)));
  expect(kept).toEqual([9, 15]);
});

it("refuses shapes that bring the reference near the cost of a call, and allows other data there", () => {
  const at = (ms) => ({
    ...slower({ own: times(ms / 100), reference: times(ms / 1000), rounds: 14 }),
    blurredSeconds: 0.3 / 1000,
  });
  expect(slowdown.survivesOtherData(at(2), at(0.5))).toBe(true);
  expect(slowdown.survivesOtherData(at(0.5), at(0.1))).toBe(false);
  expect(slowdown.survivesOtherData(at(0.1), at(0.09))).toBe(true);
});

it("asks for less if the op that explains the gap has a lower ratio, but for over half of the model's", () => {
  expect(slowdown.canShareCause(withRatio(40), withRatio(25))).toBe(false);
  expect(slowdown.canShareCause({ ...withRatio(40), opRatio: 13 }, withRatio(25))).toBe(true);
  expect(slowdown.canShareCause({ ...withRatio(40), opRatio: 13 }, withRatio(19))).toBe(false);
});
