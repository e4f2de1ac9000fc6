import { defineConfig } from "vitest/config";

export default defineConfig({
  test: {
    include: ["test/**/*.test.ts"],
    globalSetup: "test/support/install.ts",
    reporters: ["default", "./test/support/tally.ts"],
    // Only to end a stuck run. No test asserts on time.
    testTimeout: 300_000,
    hookTimeout: 300_000,
  },
});
