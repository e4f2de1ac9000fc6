import { appendFileSync } from "node:fs";
import { expect, it, vi } from "vitest";
import { Journal } from "../../src/oracle/journal.ts";
import { workspace } from "../support/workspace.ts";

const passing = (seconds) => ({ failures: [], matched: true, seconds, output: "" });
const hanging = (seconds) => ({ ...passing(seconds), failures: [{ stage: "compile", kind: "hang" }] });

it("gives a later run what an earlier one found, although a kill cut its last line", async () => {
  const path = workspace().path("journal");
  await new Journal(path).remember("key", {}, async () => passing(1));
  appendFileSync(path, '\n["other",{"fail');
  expect(await new Journal(path).remember("key", {}, () => Promise.reject())).toEqual(passing(1));
});

it.each([
  ["a hang under a shorter limit", hanging(5), 3, 1],
  ["a hang under a longer limit", hanging(5), 9, 2],
  ["a pass under a longer limit", passing(5), 9, 1],
  ["a pass under a shorter limit", passing(5), 3, 2],
])("runs %s again only if it could end otherwise", async (_, outcome, seconds, runs) => {
  const [journal, test] = [new Journal(), vi.fn(async () => outcome)];
  await journal.remember("key", {}, test);
  await journal.remember("key", { seconds }, test);
  expect(test).toHaveBeenCalledTimes(runs);
});

const using = (peakBytes) => ({ ...passing(1), peakBytes });
const exceeding = (maxBytes) => ({
  ...using(maxBytes + 1),
  maxBytes,
  failures: [{ stage: "compile", kind: "memory" }],
});

it.each([
  ["too much memory under a lower limit", exceeding(500), 300, 1],
  ["too much memory under a higher limit", exceeding(500), 900, 2],
  ["too much memory under no limit", exceeding(500), undefined, 2],
  ["a pass under a limit that it stayed within", using(500), 900, 1],
  ["a pass under a limit that it went over", using(500), 300, 2],
])("runs %s again only if it could end otherwise", async (_, outcome, maxBytes, runs) => {
  const [journal, test] = [new Journal(), vi.fn(async () => outcome)];
  await journal.remember("key", {}, test);
  await journal.remember("key", { maxBytes }, test);
  expect(test).toHaveBeenCalledTimes(runs);
});

it("gives an outcome of few timings only to a search, and keeps none that decides nothing", async () => {
  const journal = new Journal();
  const rough = vi.fn(async () => ({ ...passing(1), isProvisional: true }));
  for (const mayBeProvisional of [true, true, false])
    await journal.remember("rough", { mayBeProvisional }, rough);
  expect(rough).toHaveBeenCalledTimes(2);

  const noisy = vi.fn(async () => ({ ...passing(1), undecided: "noise" }));
  for (let run = 0; run < 2; run++) await journal.remember("noisy", { mayBeProvisional: true }, noisy);
  expect(noisy).toHaveBeenCalledTimes(2);
});
