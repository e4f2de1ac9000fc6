/** These tests check what a result says around its reproducer. */
import { existsSync } from "node:fs";
import { expect, it } from "vitest";
import { chain } from "../support/programs.ts";
import { COMMAND, standIn } from "../support/stand-in.ts";
import { workspace } from "../support/workspace.ts";

async function run(
  compiler,
  { model = chain(["demo.a", "bug.a", "demo.b"]), options = [], flags = [] } = {},
) {
  const space = workspace({ "model.mlir": model, ...standIn(compiler) });
  return { ...space, ...(await space.shrink(["-o", "out", ...options, ...COMMAND, ...flags])) };
}

it("says so if repro.sh does not show the failure away from this machine's files", async () => {
  const { result, read } = await run('has bug.a && [[ $PWD != */unpacked ]] && fail bug.a "no"');
  const [{ dir, notes }] = result().failures;
  expect(notes).toEqual([expect.stringMatching(/repro.sh .* does not show the failure: .it exits with 0/)]);
  expect(read("out", dir, "issue.md")).toContain(notes[0]);
});

it("has no such note, and names no target, if the script fails everywhere", async () => {
  const { result, read } = await run('has bug.a && fail bug.a "no 0x55d0c0ffee00: way"');
  const [{ dir, notes }] = result().failures;
  expect([notes, read("out", dir, "issue.md").split("\n")[0]]).toEqual([[], "# `bug.a: no way`"]);
});

it("makes one issue of two errors that have the same reproducer", async () => {
  const { result, path } = await run('has bug.a && { fail bug.a "first thing"; fail bug.a "second thing"; }');
  expect(result().failures).toMatchObject([
    { message: "first thing", notes: [expect.stringContaining("second thing")] },
  ]);
  expect(existsSync(path("out/2-vmvx-second-thing"))).toBe(false);
});

const UNKNOWN_GPU = `[[ $* = *sm_89* ]] && grep -q 'arith\\|demo' "$file" && {
  echo "$file:1:1: error: missing GPU target" >&2
  echo "$file:1:1: error: failed to run configuration of source executable" >&2
  status=1; }`;

it("blames the flag if a trivial kernel fails too, and offers the nearest value", async () => {
  const { exitCode, stderr } = await run(UNKNOWN_GPU, { flags: ["--iree-cuda-target=sm_89"] });
  expect([exitCode, stderr]).toEqual([
    2,
    expect.stringMatching(/with --iree-cuda-target=sm_89.* works is --iree-cuda-target=sm_86/),
  ]);
});

it("reduces such a failure if it is asked for", async () => {
  const { exitCode } = await run(UNKNOWN_GPU, {
    flags: ["--iree-cuda-target=sm_89"],
    options: ["--match", "missing"],
  });
  expect(exitCode).toBe(0);
});

it("names a device that the command lacks, once", async () => {
  const message = "references a promised device that was not declared: #hal.device.promise<@gpu3>";
  const { exitCode, stderr } = await run(
    `has bug.a && { fail bug.a "'a.b' op ${message}"; fail demo.b "'c.d' op ${message}"; }`,
  );
  expect([exitCode, stderr]).toEqual([2, expect.stringContaining("uses the device gpu3, which")]);
});

it("gives the model's own sizes, and lists the sizes that follow no rule", async () => {
  const compiler = `[ "$1" = --help ] && { printf '  %s - Switches it\\n' --iree-a --iree-b; exit; }
    has bug.a && grep -qE 'tensor<(2|16|128)xf32' "$file" && fail bug.a "cannot tile"`;
  const model = chain(["bug.a"], { type: "tensor<128xf32>" });
  const { result, read, stdout } = await run(compiler, { model, options: ["--explain"] });
  const [{ dir, explanation }] = result().failures;
  expect(read("out", dir, "issue.md")).toContain(
    "The model's own sizes: `bug.a(128xf32, 128xf32) -> 128xf32`",
  );
  expect(explanation.conditions[0]).toMatch(
    /^dimension 0 of argument 0: it fails with 2(, \d+)*; passes with 1, 3/,
  );
  expect(stdout).toContain("none found among all 4 flag settings");
});

it("takes a failure that a RUN line expects for no bug, but not a crash in its place", async () => {
  const { shrink, write, path } = workspace(
    standIn('has bug.a && fail bug.a "no"; has bug.b && kill -SEGV $$'),
  );
  const exitCodeFor = async (op) => {
    write(`${op}.mlir`, `// RUN: not iree-compile %s --iree-hal-target-backends=vmvx -o %t\n${chain([op])}`);
    return (await shrink(["--trust", "--only", "names", "--iree", path("bin"), `${op}.mlir`])).exitCode;
  };
  expect([await exitCodeFor("bug.a"), await exitCodeFor("bug.b")]).toEqual([3, 0]);
});

it("makes one issue of two errors that come down to the same op, with different reproducers", async () => {
  const { result } = await run(
    'has bug.a && { fail bug.a "first thing"; [[ $* = *--fuse* ]] && fail bug.a "second thing"; }',
    { flags: ["--fuse"] },
  );
  expect(result().failures).toMatchObject([{ notes: [expect.stringContaining("second thing")] }]);
});

it("names a limit on the number of elements, and runs the script with the twin", async () => {
  const { result } = await run(
    `count=$(grep -om1 '<[0-9]*x[0-9]*x' "$file" | head -n1 | sed 's/<//; s/x$//; s/x/*/')
    has bug.a && [ $((\${count:-0})) -gt 1000 ] && fail bug.a "too large"`,
    { model: chain(["bug.a"], { type: "tensor<300x4xf32>" }), options: ["--explain"] },
  );
  const { conditions, audits } = result().failures[0].explanation;
  expect(conditions[0]).toMatch(
    /enough elements .* fails with 1004 or more in all; passes with 1000 or fewer/,
  );
  expect(audits).toEqual([{ script: "repro.sh", cure: "twin.mlir", passes: true }]);
});

it("keeps a flag without which the compiler reports a second error", async () => {
  const { result } = await run(
    '[[ $* = *--chip* ]] || { has bug.a && fail bug.a "no chip is set"; }; has bug.a && fail bug.a "bad op"',
    { flags: ["--chip"] },
  );
  expect(result().failures[0].neededFlags).toEqual(["--chip"]);
});

const BREAKS_EVERY_KERNEL = (pattern) => UNKNOWN_GPU.replace("*sm_89*", pattern);

it("offers the signs that CPU features lack", async () => {
  const { stderr } = await run(BREAKS_EVERY_KERNEL("*=avx2*"), {
    flags: ["--iree-hal-target-backends=llvm-cpu", "--iree-llvmcpu-target-cpu-features=avx2,-fma"],
    options: ["--target", "llvm-cpu"],
  });
  expect(stderr).toContain("works is --iree-llvmcpu-target-cpu-features=+avx2,-fma");
});

it("names a flag that breaks every kernel in the issue, and no op", async () => {
  const { result, read } = await run(BREAKS_EVERY_KERNEL("*--sanitize*"), { flags: ["--sanitize"] });
  const [{ dir, op }] = result().failures;
  expect([op, read("out", dir, "issue.md")]).toEqual([
    undefined,
    expect.stringContaining("compiles without --sanitize"),
  ]);
});

it("quotes what a compiler says before it crashes on a wrong value", async () => {
  const { stderr } = await run(
    `printf 'Unknown chip\\nStack dump:\\n0 lib.so 0x7f00001\\n' >&2; kill -SEGV $$`,
  );
  expect(stderr).toMatch(/not the model:\n +Unknown chip\nCorrect/);
});
