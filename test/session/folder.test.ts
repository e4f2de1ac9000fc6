import { existsSync } from "node:fs";
import { expect, it } from "vitest";
import { journalIn, lockResultFolder } from "../../src/session/folder.ts";
import { UsageError } from "../../src/system/errors.ts";
import { withScope } from "../../src/system/scope.ts";
import { workspace } from "../support/workspace.ts";

const open = (path, fingerprint, work = () => undefined) =>
  withScope({}, (scope) => lockResultFolder(path, fingerprint, scope).then(work));

it("leaves nothing behind of a command that is refused", async () => {
  const { path } = workspace();
  await expect(open(path("out"), { input: "1" }, () => Promise.reject(new UsageError("no")))).rejects.toThrow(
    "no",
  );
  expect(existsSync(path("out"))).toBe(false);
});

it("starts afresh for another job while it has no results, and refuses one once it has", async () => {
  const { path, write } = workspace();
  await open(path("out"), { input: "1" }, () => write("out/.mlir-shrink/journal.jsonl", "stale"));
  await open(path("out"), { input: "2" }, () => write("out/summary.json", "{}"));
  expect(existsSync(journalIn(path("out")))).toBe(false);
  await expect(open(path("out"), { input: "3" })).rejects.toThrow("The input changed");
});

it("refuses the state of a later release", async () => {
  const { path } = workspace({ "out/.mlir-shrink/state.json": '{"format": 99}' });
  await expect(open(path("out"), {})).rejects.toThrow("newer mlir-shrink");
});
