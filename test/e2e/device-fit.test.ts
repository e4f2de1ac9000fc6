import { expect, it } from "vitest";
import { Journal } from "../../src/oracle/journal.ts";
import { Runner } from "../../src/oracle/runner.ts";
import { Prover } from "../../src/rewrite/prover.ts";
import { parseFlags } from "../../src/system/flags.ts";
import { Pool } from "../../src/system/pool.ts";
import { withScope } from "../../src/system/scope.ts";
import { ireeCompile } from "../../src/toolchains/iree/compile.ts";
import { findTool } from "../../src/toolchains/tools.ts";
import { needsVulkan } from "../support/needs.ts";
import { NEW } from "../support/releases.ts";
import { workspace } from "../support/workspace.ts";

const canRun = (...flags) =>
  withScope({}, async (scope) => {
    const lookup = { scope, cwd: import.meta.dirname, iree: NEW, notify: () => {} };
    const runner = new Runner({ scope, pool: new Pool(1), journal: new Journal(), cwd: lookup.cwd });
    const prover = await Prover.create({ runner, lookup, emit: () => {} });
    const stage = {
      toolchain: ireeCompile,
      tool: await findTool("iree-compile", lookup),
      flags: parseFlags(["--iree-hal-target-device=vulkan", ...flags]),
    };
    return (await prover.runningOn([stage])) !== undefined;
  });

it("checks no values on a Vulkan device whose subgroups are not those of the GPU compiled for", async (context) => {
  needsVulkan(context);
  expect(await canRun()).toBe(true);
  // These two have subgroups of 16 and of 64, so no device can be both.
  const named = [await canRun("--iree-vulkan-target=valhall3"), await canRun("--iree-vulkan-target=adreno")];
  expect(named).toContain(false);
});

it("takes the wrong sums of such a device for no bug, unless --match asks for them", async (context) => {
  needsVulkan(context);
  const { shrink } = workspace({
    "sum.mlir": `func.func @main(%a: tensor<4x1024xf32>, %b: tensor<4xf32>) -> tensor<4xf32> {
  %sums = linalg.reduce { arith.addf } ins(%a : tensor<4x1024xf32>) outs(%b : tensor<4xf32>) dimensions = [1]
  return %sums : tensor<4xf32>
}`,
  });
  const gpu = (await canRun("--iree-vulkan-target=adreno")) ? "valhall3" : "adreno";
  const command = [
    "iree-compile",
    "sum.mlir",
    "--iree-hal-target-device=vulkan",
    `--iree-vulkan-target=${gpu}`,
  ];
  const run = (...options) => shrink([...options, "--iree", NEW, "--against", "llvm-cpu", "--", ...command]);
  expect(await run("-o", "refused")).toMatchObject({
    exitCode: 2,
    stderr: expect.stringContaining("not the GPU that the command compiles for"),
  });
  expect((await run("-o", "asked", "--match", "elements wrong")).exitCode).toBe(0);
});
