import { expect, it } from "vitest";
import { readSummary } from "../../src/result/summary.ts";
import { failureSummary } from "../support/failures.ts";
import { workspace } from "../support/workspace.ts";

it.each([
  ['{"format": 1', "Cannot read the summary"],
  ['{"format": 2}', "newer mlir-shrink"],
  ["null", "is not a summary.json"],
  ...[{ dir: "a/../../b" }, { dir: "/etc" }, { compile: "--x" }, { match: { source: "(", flags: "" } }].map(
    (fields) => [
      JSON.stringify({ format: 1, failures: [failureSummary(fields)] }),
      `at failures[0].${Object.keys(fields)[0]}`,
    ],
  ),
])("refuses the summary %s", async (text, message) => {
  await expect(readSummary(workspace({ "s.json": text }).path("s.json"))).rejects.toThrow(message);
});

it("reads a summary with a byte-order mark, and keeps fields that it does not know", async () => {
  const summary = { format: 1, failures: [failureSummary({ kind: "data-race", later: true })], later: true };
  expect(
    await readSummary(workspace({ "s.json": `\uFEFF${JSON.stringify(summary)}` }).path("s.json")),
  ).toEqual(summary);
});
