import { readdirSync } from "node:fs";
import { writeFile } from "node:fs/promises";
import { expect, it } from "vitest";
import { partialPathFor, removePartials, replaceFile } from "../../src/system/files.ts";
import { workspace } from "../support/workspace.ts";

it("lets two writers replace one file at once, and leaves one of them whole", async () => {
  const { path, read, dir } = workspace();
  const pause = () => new Promise((resolve) => setTimeout(resolve, 5));
  const inTwoHalves = (letter) =>
    replaceFile(path("file"), async (partial) => {
      await writeFile(partial, letter);
      await pause();
      await writeFile(partial, letter, { flag: "a" });
    });
  await Promise.all(["a", "b"].map(inTwoHalves));
  expect([read("file"), readdirSync(dir)]).toEqual([expect.stringMatching(/^(aa|bb)$/), ["file"]]);
});

it("keeps the old contents when a write fails", async () => {
  const { path, read, dir } = workspace({ file: "old" });
  const failing = (partial) => writeFile(partial, "ne").then(() => Promise.reject(new Error("no room")));
  await expect(replaceFile(path("file"), failing)).rejects.toThrow("no room");
  expect([read("file"), readdirSync(dir)]).toEqual(["old", ["file"]]);
});

it("removes what a killed run had half written, and nothing else", async () => {
  const { path, dir } = workspace({ "notes.partial": "" });
  await writeFile(partialPathFor(path("file")), "");
  await removePartials(dir);
  expect(readdirSync(dir)).toEqual(["notes.partial"]);
});
