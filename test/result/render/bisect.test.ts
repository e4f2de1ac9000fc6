import { spawnSync } from "node:child_process";
import { describe, expect, it } from "vitest";
import { bisectLines, errorPhraseOf, signsOf } from "../../../src/result/render/bisect.ts";
import { quoteWords } from "../../../src/system/shell.ts";
import { failuresOf } from "../../support/failures.ts";
import { workspace } from "../../support/workspace.ts";

/** Returns a function that gives the status of `--bisect` when the tool prints this and exits with this status. */
function bisecting(output, result, stage) {
  const [failure] = failuresOf(output, result, stage);
  const { write, path } = workspace();
  return (printed, status) => {
    const body = `printf '%s' ${quoteWords([printed])} >&2; exit ${status}`;
    write("repro.sh", [...bisectLines(signsOf(failure, output), errorPhraseOf(failure)), body].join("\n"));
    return spawnSync("sh", [path("repro.sh"), "--bisect"]).status;
  };
}

describe("an error", () => {
  const error = (line, bytes, op) =>
    `repro.mlir:${line}:3: error: '${op}' op uses ${bytes} bytes of "shared" memory; $(exit) exceeded the limit`;

  it("is the same with other numbers, and another on another op", () => {
    const status = bisecting(error(3, 400, "func.func"));
    expect(status(error(7, 512, "func.func"), 1)).toBe(1);
    expect(status(error(3, 400, "scf.forall"), 1)).toBe(125);
  });

  it("is not fixed while a tool that exits 0 still prints it, unless as a warning", () => {
    const status = bisecting(error(3, 400, "func.func"));
    expect(status(error(3, 400, "func.func"), 0)).toBe(125);
    expect(status(error(3, 400, "func.func").replace("error:", "warning:"), 0)).toBe(0);
  });

  it("tells a fix from a tool that is missing", () => {
    const status = bisecting(error(3, 400, "func.func"));
    expect(status("", 0)).toBe(0);
    expect(status("iree-compile: command not found", 127)).toBe(125);
  });
});

it("knows a crash by its signal and its assertion", () => {
  const assertion = (text) => `iree-compile: /src/Tile.cpp:12: void tile(): Assertion \`${text}' failed.`;
  const status = bisecting(assertion("rank > 0"), { signal: "SIGABRT" });
  expect([134, 250, 139].map((code) => status(assertion("rank > 0"), code))).toEqual([1, 1, 125]);
  expect(status(assertion("isLegal"), 134)).toBe(125);
});

it("knows a hang by the status of timeout", () => {
  const status = bisecting("", { exceeded: "time" });
  expect([124, 1].map((code) => status("", code))).toEqual([1, 125]);
});
