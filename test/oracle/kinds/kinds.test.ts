import { expect, it } from "vitest";
import { compareFailures, withKind } from "../../../src/oracle/failure.ts";
import { changedCounts } from "../../../src/oracle/kinds/kind.ts";
import { wrongValues } from "../../../src/oracle/kinds/numerics.ts";
import { topicOf } from "../../../src/result/names.ts";
import { failuresOf } from "../../support/failures.ts";

const ERROR = "a.mlir:3:5: error: bad layout";
const LINK_ERROR = "ld.lld: error: undefined symbol: log10f";
const BANNER = "Please report issues and include the crash backtrace.";

it.each([
  [ERROR, { exitCode: 1 }, "compile", ["diagnostic"]],
  [ERROR, { exitCode: 0 }, "compile", []],
  [ERROR, { signal: "SIGSEGV" }, "compile", ["crash"]],
  [ERROR, { signal: "SIGKILL", exceeded: "time" }, "compile", ["hang"]],
  [`${ERROR}\n${LINK_ERROR}`, { exitCode: 1 }, "compile", ["linker", "diagnostic"]],
  [BANNER, { exitCode: 1 }, "compile", ["crash"]],
  [`${BANNER}\n${ERROR}`, { exitCode: 1 }, "compile", ["diagnostic"]],
  ["LLVM ERROR: out of memory", { signal: "SIGABRT" }, "compile", ["memory"]],
  ["", { signal: "SIGKILL", exceeded: "time" }, "run", ["runtime-hang"]],
  ["f.c:1: OUT_OF_RANGE; no", { exitCode: 1 }, "run", ["runtime-error"]],
  [ERROR, { exitCode: 0, isTestScript: true }, "compile", ["script"]],
  [ERROR, { exitCode: 1, isTestScript: true }, "compile", []],
])("finds in %j, ending with %j in the %s stage: %j", (output, result, stage, kinds) => {
  expect(failuresOf(output, result, stage).map(({ kind }) => kind)).toEqual(kinds);
});

it("takes wrong values for the same only while they are clearly wrong, and repeatable", () => {
  const wrongBy = (severity, isRepeatable = true) =>
    withKind("numerics", [wrongValues([{ severity, headline: "", examples: [] }], isRepeatable)])[0];
  const matches = [wrongBy(6), wrongBy(2), wrongBy(100, false)].map((seen) =>
    compareFailures(wrongBy(100), seen),
  );
  expect(matches).toEqual(["same", "same-key", "unlike"]);
});

it("has rules for a kind from a later release's summary", () => {
  expect(topicOf({ kind: "data-race", message: "" })).toBe("data-race");
});

it("quotes a message's numbers exactly, however large they are", () => {
  const doubt = changedCounts({ message: "at offset 18446744073709551604" }, { message: "at offset 8" });
  expect(doubt).toContain("has 18446744073709551604, and this one has 8");
});
