import { totalmem } from "node:os";
import { expect, it } from "vitest";
import { parse } from "../../src/mlir-edit/syntax/parse.ts";
import { CandidateLimits } from "../../src/oracle/candidate-limits.ts";
import { haystack } from "../support/programs.ts";

const caseOf = (ops) => ({ program: parse({ text: haystack(ops, {}) }), flags: [] });
const limitsFor = (kind, options) =>
  new CandidateLimits({ wanted: { kind, stage: "compile" }, start: caseOf(200), options });

it("gives a hang its share of the timeout, once a candidate has passed quickly", () => {
  const limits = limitsFor("hang", { seconds: 100 });
  const seconds = () => [100, 2].map((ops) => limits.of(caseOf(ops)).seconds);
  limits.notePassed({ failures: [], seconds: 15 });
  expect(seconds()).toEqual([100, 100]);
  limits.notePassed({ failures: [], seconds: 5 });
  expect(seconds()).toEqual([50, 20]);
  expect(limits.of(caseOf(2), 20, 2).seconds).toBe(200);
});

it("keeps a small candidate from filling the memory, unless the user has set a limit", () => {
  expect(limitsFor("diagnostic", {}).of(caseOf(2)).maxBytes).toBeLessThan(totalmem() / 2);
  expect(limitsFor("diagnostic", {}).of(caseOf(150)).maxBytes).toBeUndefined();
  expect(limitsFor("diagnostic", { maxBytes: 1e12 }).of(caseOf(2)).maxBytes).toBe(1e12);
});
