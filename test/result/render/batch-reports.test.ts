import { expect, it } from "vitest";
import { batchJunit, batchMarkdown, batchPage, headline } from "../../../src/result/render/batch-reports.ts";
import { ranked } from "../../../src/result/batch-summary.ts";
import { bug } from "../../support/failures.ts";

const failing = (name, id) => ({
  name,
  outcome: "fails",
  failures: [{ message: "<bad>", targets: ["vmvx"], bug: id }],
});

const SUMMARY = {
  complete: false,
  seconds: 1,
  hasBaseline: true,
  failures: [bug({ id: "old", status: "known" }), bug({ id: "fresh", message: "<bad>", jobs: ["b"] })],
  fixed: [],
  jobs: [
    failing("a", "old"),
    failing("b", "fresh"),
    failing("c"),
    { name: "d", outcome: "error", error: "gone", failures: [] },
  ],
};

it("counts jobs and bugs, and lists the jobs that no bug explains", () => {
  expect(headline(SUMMARY)).toBe(
    "4 jobs: 0 pass, 3 fail, 1 could not be tried. 2 bugs: 1 new, 1 known; 0 fixed. Not everything was finished.",
  );
  expect(batchMarkdown(SUMMARY)).toContain("| `c` | `not reduced: <bad>` |\n| `d` | `gone` |");
});

it("fails a test for a new bug only, and keeps messages as text", () => {
  expect(batchJunit(SUMMARY).match(/(?<=<)(skipped|failure|error)\b/g)).toEqual([
    "skipped",
    "failure",
    "failure",
    "error",
  ]);
  expect(batchPage(SUMMARY, new Map())).not.toContain("<bad>");
});

it("joins the bugs with one id, keeps the smaller reproducer, and ranks by jobs blocked", () => {
  const bugs = [
    bug({ id: "x" }),
    bug({ id: "y", jobs: ["c"], ops: { after: 5 } }),
    bug({ id: "y", jobs: ["b"], ops: { after: 2 } }),
  ];
  expect(ranked(bugs)).toMatchObject([{ id: "y", jobs: ["b", "c"], ops: { after: 2 } }, { id: "x" }]);
});
