import { cpSync, readFileSync, rmSync, utimesSync } from "node:fs";
import { join } from "node:path";
import { expect, it } from "vitest";
import { ROOT, workspace } from "../support/workspace.ts";
import { interfaceOf } from "./interface.ts";

const STORED = join(ROOT, "test/released/173ccaf");
const JOB = [
  "-j",
  "1",
  "--",
  "bin/iree-compile",
  "models/a.mlir",
  "--iree-hal-target-backends=vmvx",
  "--spare",
];

/** A result folder remembers when its compiler was last changed, which a checkout does not. */
const COMPILER_CHANGED = 1_700_000_000;

function stored() {
  const place = workspace();
  cpSync(STORED, place.dir, { recursive: true });
  utimesSync(place.path("bin/iree-compile"), COMPILER_CHANGED, COMPILER_CHANGED);
  return place;
}

it("still has every export, flag, pass name and JSON field", async () => {
  const released = JSON.parse(readFileSync(join(STORED, "interface.json"), "utf8"));
  const current = await interfaceOf(ROOT);
  const missing = Object.entries(released).flatMap(([part, names]) =>
    names.filter((name) => !current[part].includes(name)),
  );
  expect(missing).toEqual([]);
});

it("runs again in a finished result folder, and keeps its result", async () => {
  const { shrink, result } = stored();
  const { failures, targets } = result("finished");
  expect((await shrink(["-o", "finished", ...JOB])).exitCode).toBe(0);
  expect(result("finished")).toMatchObject({ format: 1, complete: true, failures, targets });
});

it("reads a finished result folder for `releases`", async () => {
  const { stdout } = await stored().shrink(["releases", "finished", "--among", "9.9.9", "--json"]);
  expect(JSON.parse(stdout)).toMatchObject([
    {
      dir: "1-vmvx-fuse",
      firstFailing: "9.9.9",
      conclusion: expect.any(String),
      tried: [{ release: "9.9.9", fares: "fails" }],
    },
  ]);
});

it("finishes an interrupted run from its best case, although its journal is for tools at another path", async () => {
  const { shrink, result, read, write, path } = stored();
  // The stand-in logs into its current folder, which is a copy. Bash runs this first, and leads the log back here.
  write("link-log.sh", `ln -sf "${path("all-sizes.log")}" sizes.log`);
  const env = { BASH_ENV: path("link-log.sh") };
  expect((await shrink(["-o", "interrupted", ...JOB], { env })).exitCode).toBe(0);
  expect(result("interrupted")).toMatchObject({
    complete: true,
    failures: [{ dir: "1-vmvx-fuse", verified: true, ops: { before: 30, after: 2 } }],
  });
  const [input, ...candidates] = read("all-sizes.log").trim().split("\n").map(Number);
  expect([input, Math.max(...candidates)]).toEqual([30, 15]);
});

it.each([
  ["with its reproducers", () => undefined],
  ["without them", ({ path }) => rmSync(path("baseline/bugs"), { recursive: true })],
])("knows the bugs of a baseline %s", async (_, change) => {
  const place = stored();
  const ids = place.result("baseline").failures.map(({ id }) => ({ id, status: "known" }));
  change(place);
  const { exitCode, stdout } = await place.shrink(["batch", "jobs.yaml", "--baseline", "baseline", "--json"]);
  expect([exitCode, JSON.parse(stdout)]).toMatchObject([0, { reductions: 0, fixed: [], failures: ids }]);
});

it("gives the same bugs for a manifest, in the folder of its earlier batch", async () => {
  const { shrink, result } = stored();
  const { failures, jobs } = result("baseline");
  await shrink(["batch", "jobs.yaml", "-o", "baseline"]);
  expect(result("baseline")).toMatchObject({ failures, jobs });
});

it("merges a batch", async () => {
  const { shrink, result } = stored();
  await shrink(["merge", "baseline", "-o", "out"]);
  expect(result()).toMatchObject(result("baseline"));
});
