import { availableParallelism } from "node:os";
import { expect, it } from "vitest";
import { availableCores } from "../../src/system/pool.ts";
import { workspace } from "../support/workspace.ts";

it.each([
  [{ "cpu.max": "50000 100000\n" }, 1],
  [{ "cpu.max": "max 100000\n" }, availableParallelism()],
  [{ "cpu/cpu.cfs_quota_us": "100000\n", "cpu/cpu.cfs_period_us": "100000\n" }, 1],
  [{ "cpu/cpu.cfs_quota_us": "-1\n", "cpu/cpu.cfs_period_us": "100000\n" }, availableParallelism()],
  [{}, availableParallelism()],
])("counts the cores of the control group %j", (files, cores) => {
  expect(availableCores(workspace(files).dir)).toBe(cores);
});
