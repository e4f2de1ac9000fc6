import { existsSync } from "node:fs";
import { expect, it } from "vitest";
import { haystack } from "../support/programs.ts";
import { COMMAND, standIn } from "../support/stand-in.ts";
import { isRunning, until, workspace } from "../support/workspace.ts";

/** The whole model compiles until the test writes the file `go`, and then does `whole`. Pieces do `piece` at once. */
const slowModel = (piece, whole = piece) =>
  workspace({
    "model.mlir": haystack(400, { 90: "bug.a", 300: "bug.b" }),
    ...standIn(`
      if [ "$(wc -l < "$file")" -lt 400 ]; then ${piece}; exit $status; fi
      until [ -e "$here/../go" ]; do sleep 0.05; done
      ${whole}`),
  });

const A = "if has bug.a; then fail bug.a 'cannot do a'; fi";
const B = "if has bug.b; then fail bug.b 'cannot do b'; fi";
const ARGS = ["-o", "out", "-j", "2", ...COMMAND];

/** Starts a run, and waits until it has shown its early reproducer. */
async function untilShown(shrink) {
  const run = shrink(ARGS);
  let said = "";
  run.stderr.on("data", (chunk) => (said += chunk));
  await until(() => said.includes("Ctrl-C keeps it"));
  return { run };
}

it("has the reproducer before the whole input fails, and it is the one that a single job gives", async () => {
  const { shrink, result, write } = slowModel(A);
  const { run } = await untilShown(shrink);
  expect(result()).toMatchObject({
    complete: false,
    failures: [{ verified: true, seenInInput: false, opKinds: ["bug.a"] }],
  });

  write("go", "");
  expect((await run).stderr).toContain('"bug.a"');
  await shrink(["-o", "alone", "-j", "1", ...COMMAND]);
  expect(result().failures).toEqual(result("alone").failures);
  expect(result().failures[0]).not.toHaveProperty("seenInInput");
});

it("does not wait for the whole input with --quick, and checks it in a later run", async () => {
  const { shrink, result, write, read } = slowModel(A);
  const { stdout, exitCode } = await shrink(["--quick", ...ARGS]);
  expect(exitCode).toBe(0);
  expect(stdout).toContain("The whole model was not seen to fail");
  expect(result().failures).toMatchObject([{ verified: true, seenInInput: false, ops: { after: 1 } }]);
  expect(read("bin/calls.log").trim().split("\n").map(Number).filter(isRunning)).toEqual([]);

  write("go", "");
  expect((await shrink(ARGS)).stdout).not.toContain("was not seen to fail");
  expect(result().failures).toHaveLength(1);
  expect(result().failures[0]).not.toHaveProperty("seenInInput");
});

it("keeps an early reproducer that the whole input does not show as a side finding", async () => {
  const { shrink, result, write, read } = slowModel(`${A}; [ $status = 0 ] && ${B}`, B);
  const { run } = await untilShown(shrink);
  write("go", "");
  await run;
  const { failures, sideFindings } = result();
  expect(failures).toMatchObject([{ dir: expect.stringMatching(/^1-/), opKinds: ["bug.b"] }]);
  expect(sideFindings[0]).toMatchObject({ message: "cannot do a", seenInInput: false });
  expect(read("out", sideFindings[0].file)).toContain("bug.a");
});

it("reports nothing if only a piece fails", async () => {
  const { shrink, write, path } = slowModel(A, "true");
  const { run } = await untilShown(shrink);
  write("go", "");
  expect(await run).toMatchObject({ exitCode: 3, stderr: expect.stringContaining("is removed") });
  expect(existsSync(path("out"))).toBe(false);
});

it.each(["SIGINT", "SIGKILL"])("leaves nothing running after %s, and resumes", async (signal) => {
  const { shrink, result, write, read } = slowModel(A);
  const { run } = await untilShown(shrink);
  run.kill(signal);
  await run;
  await until(() => !read("bin/calls.log").trim().split("\n").map(Number).some(isRunning));
  expect(result().failures).toMatchObject([{ verified: true, ops: { after: 1 } }]);

  write("go", "");
  await shrink(ARGS);
  expect(result()).toMatchObject({ complete: true, failures: [{ verified: true, ops: { after: 1 } }] });
});

it("finds a logged crash in a piece, on the target that has it", async () => {
  const crash = "iree-compile: a.cpp:7: f(): Assertion `ok' failed.";
  const { shrink, result, write } = slowModel(
    `if has bug.b && [[ $* = *llvm-cpu* ]]; then cat "$here/../crash.txt" >&2; kill -ABRT $$; fi`,
  );
  write("crash.txt", `${crash}\n`);
  write("ci.log", `2026-01-02T03:04:05Z building\n2026-01-02T03:04:06Z ${crash}\nAborted (core dumped)\n`);
  await shrink(["--log", "ci.log", "--target", "vmvx", "--target", "llvm-cpu", ...ARGS]);
  expect(result().failures).toMatchObject([
    { kind: "crash", verified: true, targets: ["llvm-cpu"], opKinds: ["bug.b"] },
  ]);
  expect(result().failures[0]).not.toHaveProperty("seenInInput");
});

it("takes a log without an error for a hang, given a timeout", async () => {
  const { shrink, result, write } = slowModel("if has bug.b; then sleep 600; fi");
  write("ci.log", "compiling model.mlir\nThe job has timed out.\n");
  const { stderr } = await shrink(["--log", "ci.log", "--timeout", "0.5", ...ARGS]);
  expect(stderr).not.toContain("Trying the input");
  expect(result().failures).toMatchObject([{ kind: "hang", verified: true, opKinds: ["bug.b"] }]);
});
