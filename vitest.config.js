import { availableParallelism } from "node:os";
import { defineConfig } from "vitest/config";

/** These run the built command, or a real compiler. */
const SLOW = ["test/{integration,released,e2e}/**/*.test.ts"];

const shared = {
  env: { MLIR_SHRINK_STRICT: "1", MLIR_SHRINK_NO_VERDICT_CACHE: "1" },
  // Only to end a stuck run. No test asserts on time.
  testTimeout: 300_000,
  hookTimeout: 300_000,
};

export default defineConfig({
  test: {
    // Most slow tests keep only one core busy, so a machine with two cores runs two files at once.
    maxWorkers: Math.max(2, availableParallelism() - 1),
    reporters: ["default", "./test/support/tally.ts"],
    projects: [
      { test: { ...shared, name: "unit", include: ["test/**/*.test.ts"], exclude: SLOW } },
      { test: { ...shared, name: "slow", include: SLOW, globalSetup: "test/support/install.ts" } },
    ],
  },
});
