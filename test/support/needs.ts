import { spawnSync } from "node:child_process";
import { which } from "../../src/system/files.ts";
import { findMlirOpt } from "../../src/toolchains/tools.ts";
import { NEW, tool } from "./releases.ts";

/** Skips the test with a notice when a system package is missing. In CI that is a failure. */
export function needs(context, found, what) {
  if (found) return found;
  if (process.env.CI) throw new Error(`${what} is missing, and no test may be skipped in CI`);
  console.warn(`Skipped '${context.task.name}': it needs ${what}.`);
  context.skip();
}

export const needsMlirOpt = (context) => needs(context, findMlirOpt(), "mlir-opt (Debian: mlir-22-tools)");

export function needsVulkan(context) {
  const { stdout } = spawnSync(tool(NEW, "iree-run-module"), ["--list_devices=vulkan"], { encoding: "utf8" });
  needs(context, stdout.includes("vulkan://"), "a Vulkan driver (Debian: mesa-vulkan-drivers, libvulkan1)");
}

export const needsChromium = (context) =>
  needs(context, which("chromium") ?? which("chromium-browser"), "Chromium");

export const needsRedis = (context) =>
  needs(context, which("redis-server") ?? which("valkey-server"), "redis-server or valkey-server");
