import { expect, it } from "vitest";
import { reproScript } from "../../../src/result/render/script.ts";
import { flag } from "../../../src/system/flags.ts";
import { pipelineOf } from "../../support/pipelines.ts";

const COMPILE = { pipeline: pipelineOf("iree-compile"), call: [] };
const RUN = { pipeline: pipelineOf("iree-compile", "iree-run-module"), call: [flag("input", "1")] };

const scriptOf = (recipe, failure, facts) =>
  reproScript({ summary: {}, recipe, failure: { key: "", ...failure }, facts, output: "" });

it.each([
  ["diagnostic", COMPILE, "iree-compile repro.mlir -o /dev/null"],
  ["hang", COMPILE, "timeout 9 iree-compile repro.mlir -o /dev/null"],
  ["memory", COMPILE, "within_memory iree-compile repro.mlir -o /dev/null"],
  ["runtime-hang", RUN, "-o repro.vmfb\ntimeout 9 iree-run-module --module=repro.vmfb --input=1"],
  ["numerics", RUN, "--input=1 --expected_output=@e.npy --expected_f16_threshold=0.5"],
])("checks a failure of the kind %s", (kind, recipe, line) => {
  const facts = {
    tries: 1,
    timeoutSeconds: 9,
    maxBytes: 1 << 20,
    expected: [{ value: "@e.npy", threshold: 0.5 }],
  };
  const script = scriptOf(recipe, { kind, message: "", details: "" }, facts);
  expect([script.includes(line), script.includes("within_memory() {")]).toEqual([true, kind === "memory"]);
});

it("repeats a flaky failure, and keeps a message of several lines a comment", () => {
  const script = scriptOf(COMPILE, { kind: "crash", message: "one\ntouch two" }, { tries: 30 });
  expect(script).toMatch(/^# .*one touch two$[^]*^for _ in \$\(seq 30\); do\n {2}iree-compile/m);
});

it("does not pass for wrong values whose right values are not known yet", () => {
  const script = scriptOf(COMPILE, { kind: "numerics", message: "", details: "" }, { tries: 1 });
  expect(script.trimEnd()).toMatch(/exit 2$/);
});
