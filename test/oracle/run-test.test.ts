import { expect, it } from "vitest";
import { runTest } from "../../src/oracle/run-test.ts";
import { inSession } from "../support/session.ts";

const messagesOf = ({ failures }) => failures.map(({ message }) => message);

it("repeats no call, unless the tool's environment differs", () =>
  inSession('[ -n "$BREAK" ] && fail bug.a "broken"', async ({ job, session: { runner } }) => {
    const run = (env) =>
      runTest(
        runner,
        { pipeline: [{ ...job.compiler, tool: { ...job.compiler.tool, env } }], source: job.input.source },
        {},
      );
    const outcomes = await Promise.all([{}, { BREAK: "1" }, {}].map(run));
    expect([outcomes.map(messagesOf), runner.calls]).toEqual([[[], ["broken"], []], 2]);
  }));

it("gives each stage what the one before it wrote, and stops at the first that fails", () =>
  inSession(
    'has bug.c && fail bug.c "too late"; sed s/bug.a/bug.c/ "$1" > "${@: -1}"',
    async ({ job: { compiler, input }, session: { runner } }) => {
      const outcome = await runTest(
        runner,
        { pipeline: [compiler, compiler, compiler], source: input.source },
        {},
      );
      expect([messagesOf(outcome), runner.calls]).toEqual([["too late"], 2]);
    },
  ));

it("points the flags that write files at its own folder, and no others", () =>
  inSession(
    'echo "$*"',
    async ({ job: { compiler, input }, session: { runner, scope } }) => {
      const { output } = await runTest(runner, { pipeline: [compiler], source: input.source }, {});
      expect(output.replaceAll(new RegExp(`${scope.scratch.root}/\\w+`, "g"), "OWN")).toContain(
        "--iree-hal-dump-executable-files-to=OWN/own-b --compile-to=flow --iree-opt-export-parameters=s=OWN/own-w.irpa",
      );
    },
    {
      command: [
        "bin/iree-compile",
        "model.mlir",
        "--iree-hal-dump-executable-files-to=a/b",
        "--compile-to=flow",
        "--iree-opt-export-parameters=s=w.irpa",
      ],
    },
  ));

it("asks the verdict cache only for the first run of a test that guides a search", () =>
  inSession('fail bug.a "real"', async ({ job: { compiler, input }, session: { runner } }) => {
    const recalled = { failures: [], matched: true, seconds: 0, output: "", isRecalled: true };
    runner.config.verdicts = { isTrusted: true, recall: async () => recalled };
    const seen = [];
    for (const options of [{ mayRecall: true }, { mayRecall: true, repeat: 1 }, {}])
      seen.push(messagesOf(await runTest(runner, { pipeline: [compiler], source: input.source }, options)));
    expect(seen).toEqual([[], ["real"], ["real"]]);
  }));
