/** A step that cannot reach a verdict must not claim one or spoil the result, and one that has a verdict must stop. */
import { readdirSync } from "node:fs";
import { expect, it } from "vitest";
import { chain, haystack } from "../support/programs.ts";
import { BUGS, CURABLE, CURE, OFFLINE, RUNNER_WITHOUT_DEVICE } from "../support/situations.ts";
import { COMMAND, standIn } from "../support/stand-in.ts";
import { BATCH_COMMAND } from "../support/suite.ts";
import { workspace } from "../support/workspace.ts";

const MODEL = haystack(6, { 3: "bug.a" });
const BUG = 'has bug.a && fail bug.a "cannot lower"';
const opsIn = ({ text }) => text.match(/(?<=")(bug|demo)\.\w+/g);

it("does not say that the rest passes when there is no device to run it on", async () => {
  const { shrink, result } = workspace({
    "model.mlir": MODEL,
    ...standIn(BUG),
    "bin/iree-run-module": RUNNER_WITHOUT_DEVICE,
  });
  const { exitCode, stderr } = await shrink(["-o", "out", "--all", "--run", "auto", ...COMMAND]);
  expect(exitCode, stderr).toBe(0);
  expect(result().failures).toMatchObject([{ verified: true, opKinds: ["bug.a"] }]);
  expect(result().remainder).toBe("untried");
});

it("reduces the text with --all when the generic form does not fail", async () => {
  // The failure needs a spelling that only the input has, as a bug in a parser does.
  const { shrink, result } = workspace({
    "model.mlir": MODEL.replace('"bug.a"(', '"bug.a"   ('),
    ...standIn(`grep -qF '"bug.a"   (' "$file" && fail bug.a "cannot lower"`),
    "bin/iree-opt": `#!/bin/bash\nsed 's/" *(/"(/' "$1" > "\${@: -1}.new" && mv "\${@: -1}.new" "\${@: -1}"\n`,
  });
  for (const [folder, ...options] of [["plain"], ["all", "--all"]]) {
    const { exitCode, stderr } = await shrink(["-o", folder, ...options, ...COMMAND]);
    expect(exitCode, `${folder}: ${stderr}`).toBe(0);
    expect(result(folder).failures.map((each) => [each.verified, opsIn(each)])).toEqual([[true, ["bug.a"]]]);
  }
  expect(result("all").remainder).not.toBe("passes");
});

it("explains a failure that counts only with --match, in the same run or a later one", async () => {
  const { shrink, result } = workspace({
    "model.mlir": MODEL,
    ...standIn(`${CURABLE}\n${BUG}`),
    "bin/iree-opt": standIn(`${BUG} || cp "$1" "\${@: -1}"`)["bin/iree-compile"],
  });
  const run = (...args) => shrink(args, { env: OFFLINE });
  expect(await run("-o", "unasked", ...COMMAND)).toMatchObject({
    exitCode: 2,
    stderr: expect.stringContaining("ask for it with --match"),
  });
  expect((await run("-o", "later", "--match", "cannot lower", ...COMMAND)).exitCode).toBe(0);

  const later = await run("explain", "later");
  const same = await run("-o", "same", "--match", "cannot lower", "--explain", ...COMMAND);
  expect([later.exitCode, same.exitCode], `${later.stderr}\n${same.stderr}`).toEqual([0, 0]);
  for (const folder of ["later", "same"])
    expect(result(folder).failures).toMatchObject([{ explanation: { workarounds: [{ flags: [CURE] }] } }]);
});

it("tries workarounds on the input with its splats, when its weights were elided", async () => {
  // No flag makes up for the missing weights.
  const elided = `grep -qs __elided__ -- "$file" && { fail demo.op0 "elided attributes cannot be serialized"; exit 1; }`;
  const { shrink, result } = workspace({
    "model.mlir": MODEL.replace("%arg) :", "%arg) {w = dense_resource<__elided__> : tensor<4xf32>} :"),
    ...standIn(`${elided}\n${CURABLE}\n${BUG}`),
  });
  for (const args of [
    ["-o", "out", "--explain", ...COMMAND],
    ["explain", "out"],
  ]) {
    const { exitCode, stderr } = await shrink(args, { env: OFFLINE });
    expect(exitCode, stderr).toBe(0);
    const [{ message, explanation }] = result().failures;
    expect(message).toBe("cannot lower");
    expect(explanation.workarounds, JSON.stringify(explanation)).toMatchObject([
      { flags: [CURE], checkedOn: "input" },
    ]);
  }
});

it("stops trying the chunks of a split test once one has failed", async () => {
  const chunks = Array.from({ length: 40 }, (_, i) =>
    chain([`demo.chunk${i}`, i === 1 ? "bug.a" : "demo.fine"]),
  );
  const logsChunk = `grep -q '^// -----' "$file" || grep -oP 'demo\\.chunk\\K\\d+' "$file" >> "$here/alone.log"`;
  const { shrink, result, read } = workspace({
    "model.mlir": chunks.join("\n// -----\n\n"),
    ...standIn(`${logsChunk}\n${BUG}`),
  });
  const { exitCode, stderr } = await shrink(["-o", "out", "-j", "1", ...COMMAND, "--split-input-file"]);
  expect(exitCode, stderr).toBe(0);
  expect(result().failures).toMatchObject([{ verified: true, opKinds: ["bug.a"] }]);
  const alone = read("bin/alone.log").trim().split("\n").map(Number);
  expect(alone).toEqual(expect.arrayContaining([0, 1]));
  // A few chunks may have been started before the verdict came in.
  expect(alone.filter((chunk) => chunk >= 20)).toEqual([]);
});

it("reduces all the blockers of a batch's job in one go", async () => {
  const { shrink, result, path } = workspace({
    "models/three.mlir": haystack(12, { 2: "bug.a", 6: "bug.b", 10: "bug.c" }),
    ...standIn(
      'if has bug.a; then fail bug.a "red"; elif has bug.b; then fail bug.b "green"; elif has bug.c; then fail bug.c "blue"; fi',
    ),
  });
  const { exitCode, stderr } = await shrink(["batch", "models", "-o", "out", "--all", ...BATCH_COMMAND]);
  expect(exitCode, stderr).toBe(0);
  const bugs = result().failures.map((bug) => [bug.message, opsIn(bug), bug.verified]);
  expect(bugs.sort()).toEqual([
    ["blue", ["bug.c"], true],
    ["green", ["bug.b"], true],
    ["red", ["bug.a"], true],
  ]);
  // One folder is for trying the job, and the other for reducing all its failures.
  const foldersIn = (...names) =>
    readdirSync(path("out/.mlir-shrink/jobs", ...names), { withFileTypes: true })
      .filter((entry) => entry.isDirectory())
      .map(({ name }) => name);
  expect(foldersIn().map((job) => foldersIn(job).length)).toEqual([2]);
});

it("calls no flag needed when no pass has tried to drop it", async () => {
  const { shrink, result } = workspace({ "model.mlir": haystack(4, { 1: "bug.a" }), ...standIn(BUGS) });
  await shrink(["-o", "out", "--only", "ops", ...COMMAND, "--spare"]);
  const [{ compile, neededFlags }] = result().failures;
  expect([compile.at(-1), neededFlags]).toEqual(["--spare", undefined]);
});

it("does not say that there is no workaround when the time has run out", async () => {
  const { shrink, write } = workspace({
    "model.mlir": haystack(4, { 1: "bug.a" }),
    ...standIn(`${CURABLE}\n[ -e "$here/slow" ] && ! grep -q 4xf32 "$file" && sleep 1000\n${BUGS}`),
  });
  await shrink(["-o", "out", ...COMMAND]);
  write("bin/slow", "");
  const { stdout } = await shrink(["explain", "out", "--budget", "8s"], { env: OFFLINE });
  expect([stdout.includes("the time ran out"), stdout.includes("none found")]).toEqual([true, false]);
});
