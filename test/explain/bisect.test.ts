import { expect, it } from "vitest";
import { bisect } from "../../src/explain/bisect.ts";
import { compareReleases } from "../../src/toolchains/releases.ts";

const VERDICTS = { x: "fails", X: "fails", ".": "passes", "?": "not comparable" };

it.each([
  ["..xxXxx....", 2, 7],
  ["??xXxxxx", 2, undefined],
  ["Xx??..", 0, 4],
  ["xX???", 0, undefined],
  ["xXx.??", 0, 3],
])("in %s, finds the first to fail at %s and the fix at %s", async (history, first, fixed) => {
  const releases = [...history].map((_, i) => `${i}`);
  const found = await bisect(
    releases,
    `${history.indexOf("X")}`,
    async (release) => VERDICTS[history[release]],
  );
  expect(found).toEqual({ firstFailing: `${first}`, firstFixed: fixed && `${fixed}` });
});

it("orders releases across the change of numbering", () => {
  expect(["3.10.0", "3.2.0", "20241104.1068", "2.9.0", "20240828.999"].sort(compareReleases)).toEqual([
    "20240828.999",
    "20241104.1068",
    "2.9.0",
    "3.2.0",
    "3.10.0",
  ]);
});
