import { expect, it } from "vitest";
import { previewOf } from "../../../src/result/render/preview.ts";
import { workspace } from "../../support/workspace.ts";

it("shows the ops that follow a line of data", async () => {
  const { path } = workspace({ "a.mlir": `data = "0x${"AB".repeat(30_000)}"\nreturn\n` });
  expect(await previewOf(path("a.mlir"))).toMatch(/^data = "0x[AB]{900,1000}\.\.\.\nreturn$/);
});

it("says where a long program is cut off", async () => {
  const { path } = workspace({ "a.mlir": "demo.op\n".repeat(5000) });
  expect(await previewOf(path("a.mlir"))).toMatch(/^(demo\.op\n){1000}\n\[\.\.\.\]$/);
});
