import { execFileSync } from "node:child_process";
import { join } from "node:path";
import { cacheFolder } from "../../src/toolchains/cache.ts";

export const OLD = "20241104.1068";
export const NEW = "3.14.0";

export function tool(release, name) {
  const folder = name === "iree-run-module" ? "iree/_runtime_libs" : "iree/compiler/_mlir_libs";
  return join(cacheFolder(), `iree-${release}`, folder, name);
}

export function ireeOpt(input, ...flags) {
  return execFileSync(tool(NEW, "iree-opt"), ["--allow-unregistered-dialect", ...flags], {
    input,
    encoding: "latin1",
    stdio: "pipe",
  });
}
