import { expect, it } from "vitest";
import { PASSES } from "../../../src/reduce/passes/index.ts";
import { selectPasses } from "../../../src/reduce/passes/selection.ts";

const namesFor = (options) => selectPasses(PASSES, options).structure.map(({ name }) => name);

it("applies --only and --skip to the bolder forms of a pass too", () => {
  expect(namesFor({ only: ["slice", "ops"] })).toEqual(["slice", "wide-slice", "ops"]);
  expect(namesFor({ only: ["chunks"] })).toEqual(["chunks"]);
  expect(namesFor({ skip: ["forward"] })).not.toContain("chunks");
});
