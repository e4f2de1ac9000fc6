import { readdirSync } from "node:fs";
import { hostname } from "node:os";
import { afterEach, expect, it, vi } from "vitest";
import { tryLock } from "../../src/system/lock.ts";
import { workspace } from "../support/workspace.ts";

const DEAD = JSON.stringify({ pid: process.pid, host: hostname(), started: "long ago" });

afterEach(() => vi.restoreAllMocks());

it("is held until it is released", () => {
  const path = workspace().path("lock");
  const lock = tryLock(path);
  expect(tryLock(path)).toEqual({ heldBy: process.pid });
  lock.release();
  expect(tryLock(path)).toHaveProperty("release");
});

it.each([
  ["whose holder is dead", { lock: DEAD }],
  ["that cannot be read", { lock: "" }],
  ["that a dead run was taking over", { lock: DEAD, "lock.removal": DEAD }],
])("takes over a lock %s", (_, files) => {
  const { path, dir } = workspace(files);
  expect([Object.keys(tryLock(path("lock"))), readdirSync(dir)]).toEqual([["release"], ["lock"]]);
});

it("goes to only one of two runs that both find its holder dead", () => {
  const path = workspace({ lock: DEAD }).path("lock");
  let faster;
  // The second run gets in while the first is asking whether the holder lives.
  vi.spyOn(process, "kill").mockImplementationOnce(() => (faster = tryLock(path)));
  expect([tryLock(path), Object.keys(faster)]).toEqual([{ heldBy: process.pid }, ["release"]]);
});
