import { expect, it } from "vitest";
import { shrink, UsageError } from "../src/index.ts";
import { validateOptions } from "../src/options.ts";

it.each([
  [{ jobs: 0 }, "The option jobs is invalid. Give a whole number, 1 or more."],
  [{ rtol: -1 }, "rtol is invalid. Give a number, 0 or more"],
  [{ timeoutSeconds: "10" }, "timeoutSeconds is invalid"],
  [{ command: "iree-compile model.mlir" }, "command is invalid"],
  [{ match: "text" }, "Give a regular expression"],
  [{ keep: ["weights"] }, "Give shapes, flags or names"],
  [{ only: ["slice", "dice"] }, "no pass named 'dice'"],
  [{ test: "t.sh", command: ["x"] }, "not both"],
  [{ test: "t.sh", run: "auto" }, "no effect with --test"],
  [{ againstRun: "--device=vulkan" }, "needs --against"],
])("has the library refuse %j", async (options, message) => {
  const error = await shrink({ input: "model.mlir", ...options }).catch((thrown) => thrown);
  expect([error instanceof UsageError, error.message]).toEqual([true, expect.stringContaining(message)]);
});

it("takes an endless limit, an option that is undefined, and a field that it does not know", () => {
  expect(validateOptions({ budgetSeconds: Infinity, jobs: undefined, label: "mine" })).toEqual({
    budgetSeconds: Infinity,
  });
});
