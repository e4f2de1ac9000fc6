import { readdirSync } from "node:fs";
import { afterEach, expect, it, vi } from "vitest";
import { cached } from "../../src/toolchains/cache.ts";
import { findTool, siblingOf } from "../../src/toolchains/tools.ts";
import { workspace } from "../support/workspace.ts";

afterEach(() => vi.unstubAllEnvs());

const SITE = "venv/lib/python3.99/site-packages/iree";
const venv = () =>
  workspace({
    "venv/bin/iree-compile":
      "#!/usr/bin/python3\nimport sys\nfrom iree.compiler.tools.scripts.iree_compile.__main__ import main\n",
    [`${SITE}/compiler/_mlir_libs/iree-compile`]: "#!/bin/sh\n",
    [`${SITE}/_runtime_libs/iree-run-module`]: "#!/bin/sh\n",
  });

it("finds the native tools behind a Python launcher on PATH", async () => {
  const { dir, path } = venv();
  vi.stubEnv("PATH", path("venv/bin"));
  const compiler = await findTool("iree-compile", { cwd: dir });
  expect(compiler.path).toBe(path(SITE, "compiler/_mlir_libs/iree-compile"));
  expect((await siblingOf(compiler, "iree-run-module")).path).toBe(
    path(SITE, "_runtime_libs/iree-run-module"),
  );
});

it("looks in the folder that --iree names", async () => {
  const { dir, path } = venv();
  expect((await findTool("iree-run-module", { iree: "venv", cwd: dir })).path).toBe(
    path(SITE, "_runtime_libs/iree-run-module"),
  );
  await expect(findTool("iree-opt", { iree: "venv", cwd: dir })).rejects.toThrow(
    "There is no iree-opt in venv",
  );
});

it("lets two installs race, and keeps nothing of one that fails", async () => {
  const { path, write, read } = workspace();
  vi.stubEnv("XDG_CACHE_HOME", path("cache"));
  const build = async (folder) => write(`${folder.slice(path().length)}/tool`, "whole");
  await expect(cached("thing", () => Promise.reject(new Error("offline")))).rejects.toThrow("offline");
  expect(new Set(await Promise.all([cached("thing", build), cached("thing", build)])).size).toBe(1);
  expect([readdirSync(path("cache/mlir-shrink")), read("cache/mlir-shrink/thing/tool")]).toEqual([
    ["thing"],
    "whole",
  ]);
});
