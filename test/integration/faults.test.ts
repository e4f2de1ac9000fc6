import { chmodSync, existsSync, readdirSync } from "node:fs";
import fc from "fast-check";
import { expect, it } from "vitest";
import { parse } from "../../src/mlir-edit/syntax/parse.ts";
import { haystack } from "../support/programs.ts";
import { COMMAND, standIn } from "../support/stand-in.ts";
import { isRunning, until, workspace } from "../support/workspace.ts";

const PLANTED = { 11: "bug.a", 97: "bug.b", 160: "bug.c", 243: "bug.d" };
const MODEL = haystack(256, { ...Array.from({ length: 256 }, (_, i) => `demo.kind${i}`), ...PLANTED });
const FAILS = 'has bug.a && has bug.b && has bug.c && has bug.d && { echo "error: broken" >&2; status=1; }';
const ARGS = ["-o", "out", "-j", "1", ...COMMAND];

const project = (body = "") => workspace({ "model.mlir": MODEL, ...standIn(`${body}\n${FAILS}`) });
const callsIn = ({ path, read }) =>
  existsSync(path("bin/calls.log")) ? read("bin/calls.log").trim().split("\n").map(Number) : [];

it("loses nothing to 20 kills at random moments", async () => {
  const undisturbed = project("sleep 0.05");
  await undisturbed.shrink(ARGS);

  const place = project("sleep 0.05");
  const moments = fc.sample(fc.record({ calls: fc.integer({ min: 1, max: 3 }), ms: fc.nat(70) }), {
    seed: 1,
    numRuns: 20,
  });
  let smallest = Infinity;
  for (const { calls, ms } of moments) {
    const before = callsIn(place).length;
    const run = place.shrink(ARGS);
    await until(() => callsIn(place).length >= before + calls || run.exitCode !== null);
    setTimeout(() => run.kill("SIGKILL"), ms);
    expect((await run).signal).toBe("SIGKILL");
    await until(() => !callsIn(place).some(isRunning) && readdirSync(place.tmp).length === 0);
    if (!existsSync(place.path("out/summary.json"))) continue;
    const [{ text, ops }] = place.result().failures;
    expect([parse({ text }).ops.length, text.match(/bug\.\w/g).sort()]).toEqual([1, Object.values(PLANTED)]);
    expect(ops.after).toBeLessThanOrEqual(smallest);
    smallest = ops.after;
  }

  await place.shrink(ARGS);
  expect(smallest).toBeLessThan(256);
  expect(place.result().failures).toEqual(undisturbed.result().failures);
  // Each kill can cost the one call that was under way. How often a cheap result is checked again depends on the clock.
  expect(callsIn(place).length).toBeLessThanOrEqual(callsIn(undisturbed).length + moments.length + 10);
});

it("keeps only the calls under way in its temporary folder", async () => {
  const place = project(
    'find "$TMPDIR/.." -name mirror -prune -o -name "*.mlir" -print | wc -l >> "$here/files.log"',
  );
  await place.shrink(ARGS);
  const counts = place.read("bin/files.log").trim().split("\n").map(Number);
  expect(counts.length).toBeGreaterThan(50);
  expect(Math.max(...counts)).toBeLessThan(6);
});

it("refuses a second run on a folder in use", async () => {
  const place = project("sleep 1000");
  const first = place.shrink(ARGS);
  await until(() => callsIn(place).length > 0);
  expect(await place.shrink(ARGS)).toMatchObject({
    exitCode: 2,
    stderr: expect.stringContaining(`process ${first.pid}`),
  });
  first.kill("SIGTERM");
  expect([(await first).exitCode, readdirSync(place.tmp)]).toEqual([130, []]);
});

it.each([
  ["input", ({ write }) => write("model.mlir", `${MODEL}\n`), []],
  ["command", () => undefined, ["--more"]],
  ["compiler", ({ write, read }) => write("bin/iree-compile", `${read("bin/iree-compile")}\n`), []],
])("notices a changed %s, and keeps the results", async (part, change, flags) => {
  const place = project();
  await place.shrink(["--only", "names", ...ARGS]);
  change(place);
  expect(await place.shrink([...ARGS, ...flags])).toMatchObject({
    exitCode: 2,
    stderr: expect.stringContaining(`The ${part} changed`),
  });
  expect(place.result().failures).toHaveLength(1);
});

const AFTER_FIVE = '[ $(wc -l < "$here/calls.log") -gt 5 ] &&';

it.each([
  ["vanishes", `${AFTER_FIVE} rm "$0" "$here/iree-compile"`, "is gone"],
  ["is killed every time", `${AFTER_FIVE} kill -9 $$`, "killed from outside"],
  [
    "finds the disk full",
    `${AFTER_FIVE} { echo "error: No space left on device" >&2; exit 1; }`,
    "disk is full",
  ],
])("stops with a message when the compiler %s", async (_, body, message) => {
  const place = project(body);
  expect(await place.shrink(ARGS)).toMatchObject({ exitCode: 1, stderr: expect.stringContaining(message) });
  expect([place.result(), readdirSync(place.tmp)]).toMatchObject([
    { complete: false, failures: [{ message: "broken" }], sideFindings: [] },
    [],
  ]);
});

it("does not take one kill from outside for a failure", async () => {
  const place = project('[ ! -e "$here/once" ] && { touch "$here/once"; kill -9 $$; }');
  await place.shrink(["--only", "names", ...ARGS]);
  expect(place.result().failures).toMatchObject([{ kind: "diagnostic", verified: true }]);
});

it.runIf(existsSync("/dev/full"))("says so when the disk of the result folder fills up", async () => {
  const place = project(`${AFTER_FIVE} ln -sf /dev/full "$here"/../out/.mlir-shrink/journal.jsonl`);
  expect(await place.shrink(ARGS)).toMatchObject({
    exitCode: 1,
    stderr: expect.stringContaining("the disk is full"),
  });
  expect(place.result().failures).toHaveLength(1);
});

/** Root writes anywhere, unless it gives up the right to. */
const AS_A_USER = { launcher: process.getuid() === 0 ? ["setpriv", "--bounding-set=-dac_override"] : [] };

it.each([
  ["the folder for the result", ({ dir }) => dir, false],
  ["an earlier result", ({ path }) => path("out"), true],
  ["the temporary folder", ({ tmp }) => tmp, true],
])("says so when %s is read-only", async (_, folderOf, hasResult) => {
  const place = project();
  place.write("bin/calls.log", "");
  if (hasResult) await place.shrink(["--only", "names", ...ARGS]);
  chmodSync(folderOf(place), 0o555);
  const { exitCode, stderr } = await place.shrink(ARGS, AS_A_USER);
  chmodSync(folderOf(place), 0o755);
  expect([exitCode, readdirSync(place.tmp)]).toEqual([1, []]);
  expect(stderr).toMatch(/Cannot write .*: permission is denied/);
  expect(hasResult ? place.result().failures[0].message : existsSync(place.path("out"))).toBe(
    hasResult && "broken",
  );
});

it("finds the error in a gigabyte of output with a small heap", async () => {
  const place = project(
    '[[ $1 = */model.mlir ]] && { head -c 1000000000 /dev/zero | tr "\\0" x | fold -w 100000; echo; } >&2',
  );
  await place.shrink(["--only", "names", ...ARGS], { env: { NODE_OPTIONS: "--max-old-space-size=100" } });
  expect(place.result().failures).toMatchObject([{ message: "broken" }]);
});

const ONNX_MODEL = haystack(6, { 3: "onnx.Neg" });
const PYTHON_WITHOUT_PACKAGES = '#!/bin/sh\n[ "$1" = -c ] && exit 1\n';

it.each([
  ["the cache cannot be written", `${PYTHON_WITHOUT_PACKAGES}exit 1`, "model.mlir"],
  ["Python cannot make an environment", `${PYTHON_WITHOUT_PACKAGES}exit 1`, "cache"],
])("goes on without an optional framework when %s", async (_, python, cache) => {
  const { shrink, path } = workspace({
    "model.mlir": ONNX_MODEL,
    "bin/python3": python,
    ...standIn('has onnx.Neg && fail onnx.Neg "no"'),
  });
  const env = { PATH: `${path("bin")}:/usr/bin:/bin`, XDG_CACHE_HOME: path(cache) };
  expect(await shrink(ARGS, { env })).toMatchObject({
    exitCode: 0,
    stderr: expect.stringContaining("Going on without onnxruntime"),
  });
});

it.each([[["model.mlir"]], [["batch", "model.mlir"]]])(
  "ends an install that stalls at --budget, in %j",
  async (args) => {
    const { shrink, path, tmp } = workspace({
      "model.mlir": MODEL,
      "bin/python3": "#!/bin/sh\nmktemp; sleep 1000",
    });
    const env = { PATH: `${path("bin")}:/usr/bin:/bin`, XDG_CACHE_HOME: path("cache") };
    const { exitCode, stdout, stderr } = await shrink([...args, "--budget", "1s", "--iree", "9.9.9"], {
      env,
    });
    expect([exitCode, stdout + stderr, readdirSync(tmp)]).toEqual([
      1,
      expect.stringContaining("budget ran out"),
      [],
    ]);
  },
);
