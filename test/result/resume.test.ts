import { expect, it } from "vitest";
import { countOps } from "../../src/mlir-edit/module.ts";
import { observe } from "../../src/find/observe.ts";
import { resumeFrom } from "../../src/result/resume.ts";
import { wordsOf } from "../../src/system/flags.ts";
import { failureSummary } from "../support/failures.ts";
import { haystack } from "../support/programs.ts";
import { inSession } from "../support/session.ts";

const resumeWith = (text, compile) =>
  inSession(
    'has bug.a && fail bug.a "broken"',
    async ({ job, session, write }) => {
      write("out/1-a/repro.mlir", text);
      const { failures } = await observe(job, session);
      const start = await resumeFrom(failureSummary({ dir: "1-a", compile }), job, session, failures[0]);
      return start && [countOps(start.input.program), wordsOf(start.finding.pipeline[0].flags)];
    },
    {
      command: ["bin/iree-compile", "model.mlir", "--spec=a/b.txt", "--spare"],
    },
  );

it("starts from the stored program, with the flags that it kept and the user's paths in them", async () => {
  expect(await resumeWith(haystack(2, { 1: "bug.a" }), ["--spec=b.txt"])).toEqual([2, ["--spec=a/b.txt"]]);
});

it.each([haystack(2, {}), ""])("does not start from a stored file that no longer fails", async (text) => {
  expect(await resumeWith(text, [])).toBeUndefined();
});
