import { existsSync, mkdirSync, rmSync } from "node:fs";
import { expect, it } from "vitest";
import { observe } from "../../src/find/observe.ts";
import { genericConfig } from "../../src/reduce/config.ts";
import { Reduction } from "../../src/reduce/reduction.ts";
import { FailureFolder } from "../../src/result/failure-folder.ts";
import { ResultStore } from "../../src/result/store.ts";
import { inSession } from "../support/session.ts";

/** Calls `work` with the folder of the input's failure, and the state of its reduction at the start. */
const withFolder = (work) =>
  inSession('has bug.a && fail bug.a "broken in $PWD/model.mlir"', async (place) => {
    const { job, session } = place;
    const { failures, input } = await observe(job, session);
    const { state } = new Reduction(await genericConfig(job, session, failures[0], input), session);
    const results = await ResultStore.open(job, session);
    return work({
      ...place,
      state,
      results,
      folder: new FailureFolder(job, session, results, { input, finding: failures[0] }, "1-a"),
    });
  });

it("saves again after a save has failed", () =>
  withFolder(async ({ folder, state, path, result }) => {
    mkdirSync(path("out", folder.dir, "repro.mlir"), { recursive: true });
    await expect(folder.save(state)).rejects.toThrow();
    rmSync(path("out", folder.dir, "repro.mlir"), { recursive: true });
    await folder.save(state);
    expect(result().failures).toMatchObject([{ text: expect.stringContaining("bug.a") }]);
  }));

it("reports a failed save to each caller that waits for it", () =>
  withFolder(async ({ folder, state, path }) => {
    mkdirSync(path("out", folder.dir, "repro.mlir"), { recursive: true });
    const saves = await Promise.allSettled([folder.save(state), folder.save(state)]);
    expect(saves.map(({ status }) => status)).toEqual(["rejected", "rejected"]);
  }));

it("publishes an issue, a zip and a page that name no folder of this machine", () =>
  withFolder(async ({ folder, state, results, read, dir, path }) => {
    await folder.save(state);
    await folder.publish({
      targets: [{ target: "cuda", result: "fails differently", detail: `in ${dir}/x` }],
    });
    await results.finish({ complete: true });
    const texts = [`${folder.dir}/issue.md`, "report.html", "summary.json"].map((name) => read("out", name));
    for (const text of texts)
      expect([text.includes("broken in model.mlir"), text.includes(dir)]).toEqual([true, false]);
    expect(existsSync(path("out", folder.dir, "repro.zip"))).toBe(true);
  }));

it("leaves no issue of another reproducer beside the one that it saves", () =>
  withFolder(async ({ folder, state, path, write }) => {
    write(`out/${folder.dir}/issue.md`, "about an earlier reproducer");
    await folder.save(state);
    expect(existsSync(path("out", folder.dir, "issue.md"))).toBe(false);
  }));
