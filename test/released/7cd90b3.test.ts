import { cpSync, readFileSync, utimesSync } from "node:fs";
import { join } from "node:path";
import { expect, it } from "vitest";
import { ROOT, workspace } from "../support/workspace.ts";
import { interfaceOf } from "./interface.ts";

const STORED = join(ROOT, "test/released/7cd90b3");
const COMMAND = [
  "STRICT=1",
  "bin/iree-compile",
  "models/a.mlir",
  "--iree-hal-target-backends=vmvx",
  "--spare",
];
const JOB = ["-j", "1", "--", ...COMMAND];

/** A result folder remembers when its compiler was last changed, which a checkout does not. */
const COMPILER_CHANGED = 1_700_000_000;

function stored() {
  const place = workspace();
  cpSync(STORED, place.dir, { recursive: true });
  utimesSync(place.path("bin/iree-compile"), COMPILER_CHANGED, COMPILER_CHANGED);
  return place;
}

const essentials = ({ failures }) =>
  failures.map(({ dir, key, ops, compile, text, explanation }) => ({
    dir,
    key,
    ops,
    compile,
    text,
    flags: explanation?.workarounds.flatMap(({ flags }) => flags),
  }));

it("still has every export, flag, pass name and JSON field", async () => {
  const released = JSON.parse(readFileSync(join(STORED, "interface.json"), "utf8"));
  const current = await interfaceOf(ROOT);
  const missing = Object.entries(released).flatMap(([part, names]) =>
    names.filter((name) => !current[part].includes(name)),
  );
  expect(missing).toEqual([]);
});

it("runs again in a result with --all and --explain, and keeps its reproducers and their explanations", async () => {
  const { shrink, result } = stored();
  const before = result("explained");
  expect((await shrink(["-o", "explained", "--all", ...JOB])).exitCode).toBe(0);
  expect(result("explained")).toMatchObject({ format: 1, complete: true, remainder: "passes" });
  expect(essentials(result("explained"))).toEqual(essentials(before));
});

it("explains that result again, with the variable that one failure needs", async () => {
  const { shrink, result } = stored();
  const before = result("explained");
  const { exitCode, stderr } = await shrink(["explain", "explained", "--iree", "bin", "--trust"]);
  expect([exitCode, stderr]).toEqual([0, expect.not.stringContaining("not explained")]);
  // The input is no longer where the result says, so workarounds are now tried on the reproducers alone.
  const butFlags = (summary) => essentials(summary).map((each) => ({ ...each, flags: undefined }));
  expect(butFlags(result("explained"))).toEqual(butFlags(before));
});

it("reads that result for `releases`", async () => {
  const args = ["releases", "explained/1-vmvx-fuse", "--among", "9.9.9", "--json"];
  const { stdout } = await stored().shrink(args);
  expect(JSON.parse(stdout)).toMatchObject([{ dir: "1-vmvx-fuse", firstFailing: "9.9.9" }]);
});

it("finishes an interrupted run from its best case", async () => {
  const { shrink, result, read, path } = stored();
  const { after } = result("interrupted").failures[0].ops;
  const env = { SIZES: path("sizes.log") };
  expect((await shrink(["-o", "interrupted", ...JOB], { env })).exitCode).toBe(0);
  expect(result("interrupted")).toMatchObject({
    complete: true,
    failures: [{ dir: "1-vmvx-fuse", verified: true, ops: { before: 30, after: 2 } }],
  });
  const [input, ...candidates] = read("sizes.log").trim().split("\n").map(Number);
  expect([after < 30, input, Math.max(...candidates)]).toEqual([true, 30, after]);
});

it("knows the bugs of a baseline without asking, because its variable is one of the jobs' own", async () => {
  const { shrink, result } = stored();
  const ids = result("baseline").failures.map(({ id }) => ({ id, status: "known" }));
  const { exitCode, stdout } = await shrink(["batch", "jobs.yaml", "--baseline", "baseline", "--json"]);
  expect([exitCode, JSON.parse(stdout)]).toMatchObject([0, { reductions: 0, fixed: [], failures: ids }]);
});
