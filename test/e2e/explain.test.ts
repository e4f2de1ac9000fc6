import { spawnSync } from "node:child_process";
import { expect, it } from "vitest";
import { NEW, tool } from "../support/releases.ts";
import { corpusInput, workspace } from "../support/workspace.ts";

it("names the pass that checks a limit and the one that passed it, with a test and a twin", async () => {
  const { shrink, result, path, read } = workspace();
  const flags = ["--iree-hal-target-backends=vulkan-spirv"];
  const input = corpusInput("sort-shared-memory").replace(/input\.mlir$/, "smallest.mlir");
  await shrink(["-o", "out", "--explain", "--iree", NEW, "--", "iree-compile", input, ...flags]);
  const [{ dir, explanation }] = result().failures;
  const pass = "iree-codegen-gpu-check-resource-usage";
  expect(explanation).toMatchObject({ pass, testedPasses: [pass], origin: { op: "memref.alloc" } });

  const run = (name, file, ...words) =>
    spawnSync(tool(NEW, name), [path("out", dir, file), ...words, "-o", "/dev/null"]);
  expect(run("iree-compile", "twin.mlir", ...flags).status).toBe(0);
  const pipeline = /'(--pass-pipeline=.*)'/.exec(read("out", dir, "pass.mlir"))[1];
  expect(run("iree-opt", "pass.mlir", pipeline).stderr.toString()).toContain("bytes of shared memory");
});
