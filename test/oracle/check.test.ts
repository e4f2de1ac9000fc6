import { expect, it } from "vitest";
import { check } from "../../src/oracle/check.ts";
import { Journal } from "../../src/oracle/journal.ts";
import { Runner } from "../../src/oracle/runner.ts";
import { fromDocument } from "../../src/oracle/source.ts";
import { Pool } from "../../src/system/pool.ts";
import { withScope } from "../../src/system/scope.ts";
import { failuresOf } from "../support/failures.ts";
import { pipelineOf } from "../support/pipelines.ts";

const ENDINGS = {
  passes: { exitCode: 0, output: "" },
  wanted: { exitCode: 1, output: "a.mlir:1:1: error: bad layout" },
  other: { exitCode: 1, output: "a.mlir:1:1: error: no memory space" },
  slow: { exceeded: "time", output: "" },
};
const [WANTED] = failuresOf(ENDINGS.wanted.output);

/** Checks a test whose runs end in these ways, one after the other. Gives the verdict and the number of runs. */
const verdictAfter = (endings, options, { timeoutSeconds, commands = ["iree-compile"] } = {}) =>
  withScope({ timeoutSeconds }, async (scope) => {
    const left = [...endings];
    const executor = {
      async run(_stage, _files, { newReader }) {
        const ending = ENDINGS[left.shift()];
        newReader()(ending.output);
        return { seconds: 1, peakBytes: 1, ...ending };
      },
    };
    const runner = new Runner({ scope, executor, pool: new Pool(1), journal: new Journal(), cwd: "/" });
    const test = { pipeline: pipelineOf(...commands), source: fromDocument({ text: "" }) };
    return [(await check(runner, test, WANTED, options)).verdict, runner.calls];
  });

it.each([
  [["wanted"], {}, "same", 1],
  [["passes"], {}, "passes", 1],
  [["other"], {}, "different", 1],
  [["passes", "other", "wanted"], { tries: 5 }, "same", 3],
  [["other", "passes", "passes"], { tries: 3 }, "different", 3],
  [["other", "wanted"], { tries: 5, stopsAtOtherFailure: true }, "different", 1],
  [["wanted", "wanted", "wanted"], { streak: 3 }, "same", 3],
  [["wanted", "passes", "wanted"], { tries: 5, streak: 2 }, "passes", 2],
  [["wanted", "wanted"], { tries: 2, accepts: async () => false }, "different", 2],
])("judges the runs %j with %j", async (endings, options, verdict, runs) => {
  expect(await verdictAfter(endings, options)).toEqual([verdict, runs]);
});

it("takes a timeout for a failure only if it is the user's", async () => {
  expect(await verdictAfter(["slow"], { seconds: 5 }, { timeoutSeconds: 60 })).toEqual(["inconclusive", 1]);
  expect(await verdictAfter(["slow"], { seconds: 60 }, { timeoutSeconds: 60 })).toEqual(["different", 1]);
});

it("cannot tell when a stage leaves the next one nothing to read", async () => {
  const commands = ["mlir-opt", "mlir-translate"];
  expect(await verdictAfter(["passes"], {}, { commands })).toEqual(["inconclusive", 1]);
});
