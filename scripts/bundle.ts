/** Replaces the compiled command with a bundle. Loading its several hundred modules one by one doubles its start-up time. */
import { rm } from "node:fs/promises";
import { build } from "esbuild";

await rm("dist/bundle", { recursive: true, force: true });
await build({
  entryPoints: ["src/cli/main.ts"],
  outdir: "dist",
  entryNames: "cli/[name]",
  chunkNames: "bundle/[name]-[hash]",
  bundle: true,
  splitting: true,
  format: "esm",
  platform: "node",
  // These are optional, and may not be installed.
  external: ["bullmq", "ioredis"],
  // The CommonJS packages in the bundle call `require`.
  banner: { js: 'const require = (await import("node:module")).createRequire(import.meta.url);' },
});
