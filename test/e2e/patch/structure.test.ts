import { expect, it } from "vitest";
import { PYTHON } from "../../support/python.ts";
import { NEW } from "../../support/releases.ts";
import { workspace } from "../../support/workspace.ts";

async function patchOf(model, ...flags) {
  const { shrink, result, read } = workspace({ "model.mlir": model });
  const options = ["-o", "out", "--patch", "--iree", NEW, "--python", PYTHON];
  const { stdout } = await shrink([
    ...options,
    "--",
    "iree-compile",
    "model.mlir",
    "--iree-hal-target-backends=llvm-cpu",
    ...flags,
  ]);
  return { patch: result().patch, stdout, read };
}

it("keeps two ops apart that fail when they are fused", async () => {
  const { patch, read } =
    await patchOf(`func.func @keep_my_name(%x: tensor<8xf32>, %unused: tensor<f32>) -> tensor<4xf32> {
  %odd = stablehlo.slice %x [1:8:2] : (tensor<8xf32>) -> tensor<4xf32>
  %back = stablehlo.reverse %odd, dims = [0] : tensor<4xf32>
  return %back : tensor<4xf32>
}`);
  expect(patch).toMatchObject({
    passes: true,
    checkedAgainst: "jax",
    changes: [{ how: "stablehlo.reverse with a barrier before its operand 0" }],
  });
  expect(read("out/patched.mlir")).toMatch(/@keep_my_name\(%arg0: tensor<8xf32>.*%arg1: tensor<f32>/);
});

it("links to the system's library for a function that no rewrite can replace", async () => {
  const { patch } = await patchOf(
    `func.func @main(%x: tensor<8xf64>) -> tensor<8xf64> {
  %y = stablehlo.tanh %x : tensor<8xf64>
  return %y : tensor<8xf64>
}`,
    "--iree-input-demote-f64-to-f32=false",
  );
  expect(patch).toMatchObject({ passes: true, checkedAgainst: "jax", offers: [] });
  expect(patch.compile).toContain("--iree-llvmcpu-link-embedded=false");
});
