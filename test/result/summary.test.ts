import { expect, it } from "vitest";
import { readSummary } from "../../src/result/summary.ts";
import { workspace } from "../support/workspace.ts";

it.each([
  ['{"format": 1', "Cannot read the summary"],
  ['{"format": 2}', "newer mlir-shrink"],
  ["null", "is not a summary.json"],
  ['{"format": 1, "failures": [{"key": "k", "dir": "a/../../b"}]}', "is not a summary.json"],
])("refuses the summary %s", async (text, message) => {
  await expect(readSummary(workspace({ "s.json": text }).path("s.json"))).rejects.toThrow(message);
});

it("reads a summary with a byte-order mark, and keeps fields that it does not know", async () => {
  const summary = { format: 1, failures: [{ key: "k", dir: "1-a", later: true }], later: true };
  expect(
    await readSummary(workspace({ "s.json": `\uFEFF${JSON.stringify(summary)}` }).path("s.json")),
  ).toEqual(summary);
});
