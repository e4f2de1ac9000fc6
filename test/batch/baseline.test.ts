import { expect, it } from "vitest";
import { compareWithBaseline } from "../../src/batch/baseline.ts";
import { bug, jobFailure } from "../support/failures.ts";

it.each([
  ["its reproducer fails", "fails", [], ["a"], [1, 0, 0]],
  ["its reproducer passes, though a job reads alike", "passes", ["a"], ["a"], [0, 1, 1]],
  ["it has no reproducer, and its job still fails", "not comparable", ["a"], ["a"], [1, 0, 0]],
  ["it has no reproducer, and its job passes", "not comparable", [], ["a"], [0, 1, 0]],
  ["it has no reproducer, and its job was not tried", "not comparable", [], [], [1, 0, 0]],
])("counts known, fixed and new when %s", (_, verdict, failing, tried, counts) => {
  const failures = failing.map((name) => jobFailure(name));
  const { known, fixed, unknown } = compareWithBaseline(
    [{ bug: bug() }],
    [{ fares: verdict }],
    failures,
    new Set(tried),
  );
  expect([known.length, fixed.length, unknown.length]).toEqual(counts);
});
