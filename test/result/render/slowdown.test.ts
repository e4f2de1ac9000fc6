import { expect, it } from "vitest";
import { explanationText } from "../../../src/result/render/explanation.ts";
import { slowdownLines } from "../../../src/result/render/slowdown.ts";
import { failureSummary } from "../../support/failures.ts";

const times = (median) => ({ median, least: median, most: median });
const inModel = { own: times(0.998), reference: times(0.1), rounds: 14 };
const slowdown = { factor: 2, threads: 2, inModel };

it.each([
  [0.01, "account for almost none of its gap"],
  [0.6, "account for about 60% of its gap"],
  [1.1, "account for all of its gap"],
  [1.64, "add up to 1.6 times its gap"],
])("words a share of %d", (share, words) => {
  expect(slowdownLines(failureSummary({ slowdown: { ...slowdown, share } }))).toEqual([
    "For the model, the ratio is 10: 1 s against 100 ms.",
    expect.stringContaining(words),
  ]);
});

it.each([
  [{ flags: [], release: "3.14.0" }, true],
  [{ flags: ["--fast"] }, false],
])("says whether no flag restores the speed, beside the workaround %j", (workaround, saysSo) => {
  const explanation = { conditions: [], workarounds: [workaround], flagsTried: { count: 72, of: 212 } };
  const text = explanationText(failureSummary({ slowdown, explanation })).join("\n");
  expect(text.includes("no flag was found among the 72 likeliest of 212 flag settings")).toBe(saysSo);
});
