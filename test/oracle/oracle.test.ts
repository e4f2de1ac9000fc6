import { expect, it } from "vitest";
import { parse } from "../../src/mlir-edit/syntax/parse.ts";
import { observe } from "../../src/find/observe.ts";
import { FailureOracle, NO_RETRIES } from "../../src/oracle/oracle.ts";
import { genericConfig } from "../../src/reduce/config.ts";
import { haystack } from "../support/programs.ts";
import { inSession } from "../support/session.ts";

/** The verdict on a candidate that has just these ops. */
const verdictOn = (body, ops, { policy, needsControl = false } = {}) =>
  inSession(body, async ({ job, session }) => {
    const { failures, input } = await observe(job, session);
    const config = await genericConfig(job, session, failures[0], input);
    const candidate = { ...config.start, program: parse({ text: haystack(ops.length, ops) }) };
    const request = { parent: config.start, needsControl, signal: session.scope.signal };
    return (
      await new FailureOracle(session.runner, config).test(candidate, request, { ...NO_RETRIES, ...policy })
    ).kind;
  });

it.each([
  [["bug.a", "bug.b"], "same"],
  [["bug.a"], "different"],
  [["bug.b"], "passes"],
])("says of %j: %s", async (ops, kind) => {
  const body = "if has bug.a && has bug.b; then fail bug.a first; elif has bug.a; then fail bug.a second; fi";
  expect(await verdictOn(body, ops)).toBe(kind);
});

it.each([
  [{}, "passes"],
  [{ tries: 3 }, "same"],
  [{ tries: 3, streak: 2 }, "passes"],
])("says of a candidate that fails in only its second run, under %j: %s", async (policy, kind) => {
  const body = '[[ $1 = *model* || $(wc -l < "$here/calls.log") = 4 ]] && has bug.a && fail bug.a broken';
  expect(await verdictOn(body, ["bug.a"], { policy })).toBe(kind);
});

it("rejects a risky edit that breaks a target which passed before", async () => {
  const body =
    "[[ $* = *vmvx* ]] && has bug.a && fail bug.a broken; has bad.shape && [[ $* != *vmvx* ]] && fail bad.shape no";
  const verdicts = [["bug.a"], ["bug.a", "bad.shape"]].map((ops) =>
    verdictOn(body, ops, { needsControl: true }),
  );
  expect(await Promise.all(verdicts)).toEqual(["same", "invalid"]);
});
