/** Work is counted in blocks of code that V8 executes, which unlike time is the same on every machine. */
import { Session } from "node:inspector/promises";
import { afterAll, expect, it } from "vitest";
import { manyExecutables } from "../../support/programs.ts";

const inspector = new Session();
inspector.connect();
await inspector.post("Profiler.enable");
await inspector.post("Profiler.startPreciseCoverage", { callCount: true, detailed: true });
afterAll(() => inspector.disconnect());

// Only code that is loaded from here on has its blocks counted.
const { parse } = await import("../../../src/mlir-edit/syntax/parse.ts");
const { ALL_PASSES } = await import("../../../src/reduce/passes/index.ts");

async function blocksRunSinceLastCall() {
  const { result } = await inspector.post("Profiler.takePreciseCoverage");
  const ranges = result
    .filter(({ url }) => url.includes("/src/"))
    .flatMap(({ functions }) => functions.flatMap((each) => each.ranges));
  return ranges.reduce((total, { count }) => total + count, 0);
}

/** For the pass to find its targets, and to make its first two candidates. */
async function workOf(name, count) {
  const best = { program: parse({ text: manyExecutables(count) }), flags: [] };
  let left = 2;
  const tryFirst = async ([edit]) => edit && left-- > 0 && edit(best) && false;
  await blocksRunSinceLastCall();
  const pass = ALL_PASSES.find((each) => each.name === name);
  await pass.run({ best, blame: { ops: [], words: [] }, tryFirst, tryEach: tryFirst }, { maxChunks: 2 });
  return blocksRunSinceLastCall();
}

it.each(["symbols", "dispatches", "signatures"])(
  "%s does work in proportion to the program",
  async (name) => {
    expect((await workOf(name, 400)) / (await workOf(name, 100))).toBeLessThan(5.5);
  },
);
