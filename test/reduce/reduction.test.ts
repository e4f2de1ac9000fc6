import { existsSync } from "node:fs";
import { appendFile } from "node:fs/promises";
import { afterEach, expect, it, vi } from "vitest";
import { countOps } from "../../src/mlir-edit/module.ts";
import { observe } from "../../src/find/observe.ts";
import { genericConfig } from "../../src/reduce/config.ts";
import { slice } from "../../src/reduce/passes/slice.ts";
import { Reduction } from "../../src/reduce/reduction.ts";
import { inSession } from "../support/session.ts";

afterEach(() => vi.unstubAllEnvs());

const FAILS = 'has bug.a && fail bug.a "broken"';

/** Reduces with a pass that does this before the real ones. */
const reduceAfter = (run) =>
  inSession(FAILS, async ({ job, session, events }) => {
    const { failures, input } = await observe(job, session);
    const config = await genericConfig(job, session, failures[0], input);
    const schedule = { structure: [{ name: "faulty", run }, slice], polish: [] };
    const reduction = new Reduction({ ...config, schedule }, session);
    await reduction.run();
    return {
      ops: countOps(reduction.state.best.program),
      warnings: events.filter(({ type }) => type === "warning"),
    };
  });

const buggy = async () => undefined.length;

it("warns a user of a bug in a pass, and goes on", async () => {
  vi.stubEnv("MLIR_SHRINK_STRICT", "");
  expect(await reduceAfter(buggy)).toMatchObject({
    ops: 1,
    warnings: [{ message: expect.stringContaining("'faulty' has a bug") }],
  });
});

it("fails on a bug in a pass under test", async () => {
  await expect(reduceAfter(buggy)).rejects.toThrow(TypeError);
});

it.runIf(existsSync("/dev/full"))("never takes a full disk for a bug in a pass", async () => {
  vi.stubEnv("MLIR_SHRINK_STRICT", "");
  await expect(reduceAfter(() => appendFile("/dev/full", "x"))).rejects.toThrow("the disk is full");
});
