import { execFileSync } from "node:child_process";
import { mkdirSync, symlinkSync } from "node:fs";
import { afterEach, expect, it, vi } from "vitest";
import { withScope } from "../../src/system/scope.ts";
import { cachedVenv } from "../../src/toolchains/pip.ts";
import { workspace } from "../support/workspace.ts";

afterEach(() => vi.unstubAllEnvs());

it("makes an environment again once the Python that it links to is gone", async () => {
  const { path } = workspace({ "cache/mlir-shrink/env/pyvenv.cfg": "" });
  mkdirSync(path("cache/mlir-shrink/env/bin"));
  symlinkSync(path("removed/python3"), path("cache/mlir-shrink/env/bin/python"));
  vi.stubEnv("XDG_CACHE_HOME", path("cache"));
  const python = await withScope({}, (scope) =>
    cachedVenv("env", () => [], { scope, notify: () => undefined }),
  );
  expect(execFileSync(python, ["-c", "print(6 * 7)"], { encoding: "utf8" })).toBe("42\n");
});
