import { expect, it } from "vitest";
import { parse } from "../../../src/mlir-edit/syntax/parse.ts";
import { History } from "../../../src/reduce/history.ts";
import { PASSES } from "../../../src/reduce/passes/index.ts";
import { FlakinessCheck } from "../../../src/reduce/refinements/flakiness.ts";
import { FrameworkControl } from "../../../src/reduce/refinements/framework.ts";
import { otherStacks } from "../../../src/reduce/refinements/stacks.ts";
import { haystack } from "../../support/programs.ts";
import { pipelineOf } from "../../support/pipelines.ts";

const [large, medium, small] = [9, 5, 2].map((ops) => ({
  program: parse({ text: haystack(ops, {}) }),
  flags: [],
}));
const DIAGNOSTIC = { stage: "compile", kind: "diagnostic", key: "bad" };

function historyOf(start, ...accepted) {
  const history = new History(start);
  for (const each of accepted) history.add(each);
  return history;
}

/** The restarts of a review, where each search ends at the case that it starts from. */
async function restartsOf(refinement, history) {
  const restarts = [];
  for await (const restart of refinement.review(history)) {
    restarts.push(restart);
    if (restart.from) history.add(restart.from);
  }
  return restarts;
}

it("accepts other stacks only for a crash, and with more tries for a memory fault", async () => {
  const policiesFor = async (wanted) =>
    (await restartsOf(otherStacks(wanted, PASSES), historyOf(large, small))).map(({ policy }) => policy);
  expect(await policiesFor(DIAGNOSTIC)).toEqual([]);
  expect(await policiesFor({ kind: "crash", key: "SIGABRT" })).toEqual([
    { acceptsOtherStacks: true, tries: 1 },
  ]);
  expect(await policiesFor({ kind: "crash", key: "SIGSEGV" })).toEqual([
    { acceptsOtherStacks: true, tries: 4 },
  ]);
});

/** A control whose framework gives `answerFor(program)`. */
function controlWith(answerFor) {
  const process = {
    framework: { name: "torch" },
    version: async () => "2",
    check: async ({ program }) => answerFor(program),
  };
  const config = { pipeline: pipelineOf("iree-compile"), options: {} };
  return new FrameworkControl({ of: async () => process }, config, "/");
}

it("goes back to the latest case that the framework accepts, and then allows no other", async () => {
  const control = controlWith((program) =>
    program === small.program ? { error: "bad shape" } : { isLegal: true },
  );
  expect(await restartsOf(control, historyOf(large, medium, small))).toEqual([{ from: medium }]);
  expect(control.factsAbout(medium)).toEqual({ opinion: { framework: "torch", version: "2" } });
  expect(await control.allows(small, { parent: medium })).toBe(false);
});

it("has no opinion where the framework gives no answer", async () => {
  const control = controlWith(() => ({ error: "It ran out of time.", isInconclusive: true }));
  expect(await restartsOf(control, historyOf(large, small))).toEqual([]);
  expect(control.factsAbout(small).opinion).toBeUndefined();
});

it("gives candidates more tries once the result turns out to fail in half of its runs", async () => {
  const oracle = {
    config: { wanted: DIAGNOSTIC, start: large, pipeline: [{ toolchain: {} }] },
    check: async (_, { repeat = 0 } = {}) => ({
      outcome: { seconds: 0.01 },
      seen: repeat % 2 ? undefined : DIAGNOSTIC,
    }),
  };
  const history = historyOf(large, small);
  const flakiness = new FlakinessCheck(oracle, history);
  expect(await restartsOf(flakiness, history)).toEqual([{ from: small, policy: { tries: 10 } }]);
  expect(flakiness.factsAbout(small).rate).toEqual({ failed: 5, runs: 10 });
});
