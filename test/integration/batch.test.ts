import { existsSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { execa } from "execa";
import { expect, it } from "vitest";
import { haystack } from "../support/programs.ts";
import { BATCH_COMMAND, EXPECTED_BUGS, groupsIn, suite } from "../support/suite.ts";
import { ROOT, until } from "../support/workspace.ts";

it("groups jobs by bug, reduces one of each group, and is not stopped by a bad job", async () => {
  const { shrink, result, write, read } = suite();
  write("models/broken.mlir", "\0");
  expect((await shrink(["batch", "models", "-o", "out", ...BATCH_COMMAND])).exitCode).toBe(0);
  const summary = result();
  expect(groupsIn(summary)).toEqual(EXPECTED_BUGS);
  // One for a and b each. The text that c and d share says nothing, so each of their jobs is reduced.
  expect(summary.reductions).toBe(5);
  expect(summary.failures[0].jobs).toHaveLength(3);
  expect(summary.jobs.filter(({ outcome }) => outcome !== "fails")).toMatchObject([
    { name: "broken.mlir", outcome: "error" },
    { name: "good.mlir", outcome: "passes" },
  ]);

  expect(read("out/report.html")).not.toContain("<b>");
  expect(read("out/report.md")).toContain("`` bug.a: cannot lower <b>this</b> \\| `op` ]]> ``");
  const parseXml =
    "import sys, xml.etree.ElementTree as E; print(E.parse(sys.stdin).find('.//failure').get('message'))";
  expect((await execa("python3", ["-c", parseXml], { input: read("out/junit.xml") })).stdout).toContain(
    "<b>this</b> | `op` ]]>",
  );
});

it("marks bugs as new, known or fixed, and fails only on new ones", async () => {
  const { shrink, result, write } = suite();
  const night = (output, ...options) =>
    shrink(["batch", "models", "-o", output, ...options, ...BATCH_COMMAND]);
  await shrink(["batch", "models/{a1,c1}.mlir", "-o", "first", ...BATCH_COMMAND]);
  write("bin/fixed", "");
  expect((await night("second", "--baseline", "first/summary.json")).exitCode).toBe(4);
  const { failures, fixed } = result("second");
  expect(failures.map(({ status, opKinds }) => `${status} ${opKinds}`).sort()).toEqual([
    "known bug.c",
    "new bug.b",
    "new bug.d",
  ]);
  expect(fixed).toMatchObject([{ opKinds: ["bug.a"] }]);

  expect((await night("third", "--baseline", "second/summary.json")).exitCode).toBe(0);
  expect(result("third")).toMatchObject({ reductions: 0, failures: Array(3).fill({ status: "known" }) });
});

it("gives the same bugs from shards as from one run", async () => {
  const { shrink, result } = suite();
  for (const part of [1, 2])
    await shrink(["batch", "models", "--shard", `${part}/2`, "-o", `part${part}`, ...BATCH_COMMAND]);
  await shrink(["merge", "part1", "part2", "-o", "out"]);
  expect([groupsIn(result()), result("part1").jobs.length]).toEqual([EXPECTED_BUGS, 4]);
  expect(await shrink(["merge", "part1", "part1"])).toMatchObject({
    exitCode: 2,
    stderr: expect.stringContaining("in two of these"),
  });
});

it("resumes after a kill without trying the jobs again", async () => {
  const { shrink, result, write, path, read } = suite(
    '[[ $1 = *candidate* ]] && has bug.d && [ ! -e "$here/go" ] && { touch "$here/stuck"; sleep 1000; }\n[[ $1 = *models/* ]] && echo "$1" >> "$here/whole.log"',
  );
  const args = ["batch", "models", "-o", "out", ...BATCH_COMMAND];
  const killed = shrink(args);
  await until(() => existsSync(path("bin/stuck")));
  killed.kill("SIGKILL");
  await killed;
  write("bin/go", "");
  await shrink(args);
  expect([groupsIn(result()), read("bin/whole.log").trim().split("\n").length]).toEqual([EXPECTED_BUGS, 8]);
});

it("gives up on a job that outlasts its budget, and does the rest", async () => {
  const { shrink, result, write } = suite("has demo.endless && sleep 1000");
  write("models/slow.mlir", haystack(3, { 1: "demo.endless" }));
  await shrink(["batch", "models/{b,slow}.mlir", "-o", "out", "--job-budget", "5s", ...BATCH_COMMAND]);
  expect(result()).toMatchObject({
    complete: false,
    failures: [{ jobs: ["models/b.mlir"] }],
    jobs: [{}, { error: expect.stringContaining("budget ran out") }],
  });
});

it("reads a manifest, and says where one breaks the schema", async () => {
  const { shrink, result, write } = suite();
  write(
    "models/night.yaml",
    "defaults:\n  command: ../bin/iree-compile {} --x\njobs:\n  - good.mlir\n  - { name: bee, input: b.mlir, targets: [vmvx] }\n",
  );
  write("bad.json", '{"jobs": [{"input": "a.mlir", "target": "vmvx"}]}');
  await shrink(["batch", "models/night.yaml", "-o", "out"]);
  expect(result().failures).toMatchObject([{ jobs: ["bee"], targets: ["vmvx"] }]);
  expect(await shrink(["batch", "bad.json"])).toMatchObject({
    exitCode: 2,
    stderr: expect.stringMatching(/"target".*jobs\[0\]/s),
  });
});

it("runs as the body of the GitHub Action", async () => {
  const { dir, path, read } = suite();
  const env = {
    MODELS: "models/b.mlir\nmodels/good.mlir\n",
    COMMAND: "bin/iree-compile {} --x='a b'",
    OUTPUT: "night",
    BASELINE: "night/summary.json",
    GITHUB_STEP_SUMMARY: path("step.md"),
  };
  const action = (extra) =>
    execa("bash", [join(ROOT, "scripts/action.sh")], { cwd: dir, env: { ...env, ...extra }, reject: false });
  expect([(await action()).exitCode, (await action({ MODELS: "models/*" })).exitCode]).toEqual([0, 4]);
  expect(read("step.md")).toContain("2 jobs: 1 pass, 1 fail. 1 bug.");
  const published = read("step.md");
  expect([(await action({ MODELS: "gone" })).exitCode, read("step.md")]).toEqual([2, published]);
});

it("replays a known bug with the variables that the command sets", async () => {
  const { shrink, result } = suite('[ -z "$STRICT" ] && exit 0');
  const command = ["--", "STRICT=1", ...BATCH_COMMAND.slice(1)];
  await shrink(["batch", "models/b.mlir", "-o", "first", ...command]);
  await shrink(["batch", "models/b.mlir", "-o", "out", "--baseline", "first", ...command]);
  expect(result()).toMatchObject({ failures: [{ status: "known" }], fixed: [] });
});

it("keeps what the user wrote in its folder, also once the bug is fixed", async () => {
  const { shrink, result, read, write, path } = suite();
  const night = () => shrink(["batch", "models/a1.mlir", "-o", "out", ...BATCH_COMMAND]);
  await night();
  const bug = `out/${result().failures[0].dir}`;
  for (const name of ["out/bugs/TRIAGE.md", `${bug}/notes.txt`, `${bug}/issue.md`]) write(name, "mine");
  const [, copy] = /A copy of it is in (.*)\.$/m.exec((await night()).stderr);
  write("models/a1.mlir", read("models/good.mlir"));
  expect(await night()).toMatchObject({ exitCode: 3, stderr: expect.not.stringContaining("A copy") });
  expect([read("out/bugs/TRIAGE.md"), read("out", copy), readdirSync(path(bug))]).toEqual([
    "mine",
    "mine",
    ["notes.txt"],
  ]);
});
