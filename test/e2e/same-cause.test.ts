import { spawnSync } from "node:child_process";
import { expect, it } from "vitest";
import { NEW, tool } from "../support/releases.ts";
import { program, workspace } from "../support/workspace.ts";

async function reduce(name, ...flags) {
  const { shrink, result } = workspace({ "model.mlir": program(name) });
  await shrink(["-o", "out", "--iree", NEW, "--", "iree-compile", "model.mlir", ...flags]);
  return result().failures[0];
}

it("keeps the tiling that overflows shared memory, though a matmul with no fill overflows it too", async () => {
  const { text } = await reduce("config-is-the-cause", "--compile-mode=hal-executable");
  const input = text.replace(/\{lowering_config = .*?>\} ins/, "ins");
  expect(text).toContain("lowering_config");
  expect(
    spawnSync(tool(NEW, "iree-compile"), ["-", "--compile-mode=hal-executable", "-o", "/dev/null"], { input })
      .status,
  ).toBe(0);
});

it("keeps the axes and flags of a Torch op, and blames it for its leftover constants", async () => {
  const { text, op, notes } = await reduce("unlowered-logsumexp", "--iree-hal-target-backends=llvm-cpu");
  expect([op, notes]).toEqual(["torch.aten.logsumexp", []]);
  expect(text).toMatch(/constant\.int 1[^]*ListConstruct %\w+ :[^]*constant\.bool false/);
});

it("says that an op is unknown to the verifier", async () => {
  const { shrink, result } = workspace({
    "model.mlir": '"acme.op"() : () -> ()',
    "test.sh": '#!/bin/sh\ngrep -q acme "$1"',
  });
  await shrink(["model.mlir", "-o", "out", "--iree", NEW, "--test", "test.sh"]);
  expect(result().failures[0].notes.join()).toContain("no verifier here knows");
});

it("replaces the ops that compute a shape by the sizes that they give", async () => {
  const { ops, message, notes } = await reduce("computed-shape", "--iree-hal-target-backends=llvm-cpu");
  expect([message, notes]).toEqual([
    expect.stringContaining("expand_shape"),
    [expect.stringContaining("numbers")],
  ]);
  expect(ops.after).toBeLessThanOrEqual(4);
});
