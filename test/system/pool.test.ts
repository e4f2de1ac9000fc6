import { availableParallelism } from "node:os";
import { setTimeout } from "node:timers/promises";
import { expect, it } from "vitest";
import { availableCores, Pool } from "../../src/system/pool.ts";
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

it("lets work run alone after the work before it, and before the work after it", async () => {
  const [pool, log] = [new Pool(3, Infinity), []];
  const logging = (name, ms) => async () => {
    log.push(`${name} starts`);
    await setTimeout(ms);
    log.push(`${name} ends`);
  };
  await Promise.all([
    pool.run(0, logging("a", 20)),
    pool.alone(logging("b", 5)),
    pool.alone(logging("c", 5)),
    pool.run(0, logging("d", 0)),
  ]);
  expect(log).toEqual(["a", "b", "c", "d"].flatMap((name) => [`${name} starts`, `${name} ends`]));
});
