import { expect, it } from "vitest";
import { bugId, groupsOf, isKnownAs } from "../../src/batch/grouping.ts";
import { bug, failureSummary, jobFailure } from "../support/failures.ts";

it.each([
  ["errors that point at one kind of op", {}, 1],
  ["errors that point nowhere", { blamed: undefined }, 2],
  ["link errors", { kind: "linker", blamed: undefined }, 1],
  ["crashes with a stack", { kind: "crash", blamed: undefined, hasStack: true }, 1],
  ["crashes without one", { kind: "crash", blamed: undefined }, 2],
  ["wrong values", { kind: "numerics", blamed: undefined }, 2],
])("groups %s", (_, symptom, groups) => {
  expect(groupsOf(["a", "b"].map((name) => jobFailure(name, symptom)))).toHaveLength(groups);
});

it("puts the quickest job of a group first", () => {
  expect(groupsOf([jobFailure("slow", { seconds: 9 }), jobFailure("quick")])[0][0].job.name).toBe("quick");
});

it("knows a bug in another job only if that job has the reproducer's ops", () => {
  const known = bug({ opKinds: ["demo.pack", "demo.fill"] });
  const failures = [jobFailure("b", {}, known.opKinds), jobFailure("b"), jobFailure("a")];
  expect(failures.map((failure) => isKnownAs(known, failure))).toEqual([true, false, true]);
});

it.each([
  ["diagnostic", 1],
  ["hang", 2],
])("gives a %s on two targets %i ids", (kind, count) => {
  expect(
    new Set(["vmvx", "cuda"].map((target) => bugId(failureSummary({ kind, targets: [target] })))).size,
  ).toBe(count);
});
