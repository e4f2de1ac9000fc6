import { execa } from "execa";
import { totalmem } from "node:os";
import { expect, it } from "vitest";
import { haystack } from "../support/programs.ts";

import { COMMAND, standIn } from "../support/stand-in.ts";
import { workspace } from "../support/workspace.ts";

const project = (body) =>
  workspace({ "model.mlir": haystack(40, { 7: "bug.a", 29: "bug.b" }), ...standIn(body) });
const opsIn = ({ text }) => text.match(/(?<=")(bug|demo)\.\w+/g);

/** True one time in three, by a sequence that the seed and the number of the call fix. */
const sometimes = (seed) =>
  `(( $(echo ${seed} $(wc -l < "$here/calls.log") | cksum | cut -d' ' -f1) % 3 == 0 ))`;

it.each([1, 2, 3])(
  "ends at the planted minimum of a failure that shows one time in three (seed %i)",
  async (seed) => {
    const { shrink, result, read } = project(
      `has bug.a && has bug.b && ${sometimes(seed)} && fail bug.a "now and then"`,
    );
    const { stdout } = await shrink(["-o", "out", "-j", "1", ...COMMAND]);
    const [failure] = result().failures;
    expect([opsIn(failure), failure.verified]).toEqual([["bug.a", "bug.b"], true]);
    expect(stdout).toMatch(/failed in \d of 10 runs/);
    expect(read("out", failure.dir, "repro.sh")).toContain("for _ in");
  },
);

it("steadies a race by turning threads off", async () => {
  const { shrink, result } = project(
    `has bug.a && { [[ $* = *disable-threading* ]] || ${sometimes(1)}; } && fail bug.a "a race"`,
  );
  await shrink(["-o", "out", "-j", "1", ...COMMAND]);
  const [failure] = result().failures;
  expect([opsIn(failure), failure.neededFlags, failure.rate]).toEqual([
    ["bug.a"],
    ["--mlir-disable-threading"],
    undefined,
  ]);
});

it("ends a hang well clear of the timeout", async () => {
  const { shrink, result, read } = project(
    "if has bug.a && has bug.b; then sleep 1000; elif has bug.a; then sleep 1.5; fi",
  );
  await shrink(["-o", "out", "--timeout", "1", "--only", "sample,ops", ...COMMAND]);
  const [failure] = result().failures;
  expect([failure.kind, opsIn(failure)]).toEqual(["hang", ["bug.a", "bug.b"]]);
  expect(read("out", failure.dir, "repro.sh")).toContain("timeout 1 iree-compile");
});

it("waits out the timeout of a hanging compile only for the first candidates and the result", async () => {
  const { shrink, result, read } = project(
    'has bug.a && has bug.b && { sleep 3.5; grep -c demo.op "$file" >> "$here/long.log"; sleep 1000; }',
  );
  await shrink(["-o", "out", "-j", "1", "--timeout", "4", "--only", "ops", ...COMMAND]);
  expect(result().failures).toMatchObject([{ verified: true, opKinds: ["bug.a", "bug.b"] }]);
  const healthyOps = read("bin/long.log").trim().split("\n").map(Number);
  expect(healthyOps.filter((count) => count > 0 && count < healthyOps[0] / 2)).toEqual([]);
});

it("reduces a use of too much memory, and its script sees it too", async () => {
  const { shrink, result, path } = project(
    `has bug.b && "${process.execPath}" -e 'kept = Buffer.alloc(400e6, 1); setTimeout(() => kept, 1e6)'`,
  );
  await shrink(["-o", "out", "--max-memory", "200M", "--only", "sample,ops", ...COMMAND]);
  const [failure] = result().failures;
  expect([failure.kind, opsIn(failure)]).toEqual(["memory", ["bug.b"]]);
  const script = await execa("bash", [path("out", failure.dir, "repro.sh")], {
    reject: false,
    env: { PATH: `${path("bin")}:${process.env.PATH}` },
  });
  expect(script).toMatchObject({ exitCode: 1, stderr: expect.stringContaining("too much memory") });
});

it("sets a limit of its own where the input has run out of memory", async () => {
  const { shrink, result } = project('has bug.b && { echo "LLVM ERROR: out of memory" >&2; kill -ABRT $$; }');
  await shrink(["-o", "out", "--only", "sample,ops", ...COMMAND]);
  const [{ kind, opKinds, limits }] = result().failures;
  expect([kind, opKinds]).toEqual(["memory", ["bug.b"]]);
  expect(limits.maxMemoryBytes).toBeLessThanOrEqual(totalmem() / 4);
});

it("gives up on a candidate that hangs, when the failure is an error", async () => {
  const { shrink, result } = project(
    'if has bug.a && has bug.b; then fail bug.a "broken"; elif has bug.a && ! has demo.op.; then sleep 1000; fi',
  );
  const { stderr } = await shrink(["-o", "out", "--verbose", "--only", "sample,ops", ...COMMAND]);
  expect([stderr.includes("out-of-time"), opsIn(result().failures[0])]).toEqual([true, ["bug.a", "bug.b"]]);
});

it("ends a run that is only slow at a case that still takes longer than the timeout", async () => {
  const { shrink, result, write } = project('cp "$file" "${@: -1}"');
  write("model.mlir", haystack(4, { 1: "bug.a", 3: "bug.b" }));
  write(
    "bin/iree-run-module",
    `#!/bin/bash
    module=$(printf '%s\\n' "$@" | sed -n 's/^--module=//p')
    if grep -q bug.a "$module"; then grep -q bug.b "$module" && sleep 5 || sleep 2.5; fi`,
  );
  await shrink(["-o", "out", "--timeout", "3.5", "--run", "auto", "--only", "forward", ...COMMAND]);
  const [failure] = result().failures;
  expect([failure.kind, opsIn(failure), failure.verified]).toEqual([
    "runtime-hang",
    ["bug.a", "bug.b"],
    true,
  ]);
});

it.each([1, 2])("reduces a crash whose stack is lost in its first %i runs", async (runs) => {
  const { shrink, result } = project(`
    has bug.a || exit 0
    (( $(wc -l < "$here/calls.log") > ${runs} )) && for i in 0 1 2 3 4 5 6 7; do echo " #$i 0x00007f000000a0$i$i" >&2; done
    kill -SEGV $$`);
  await shrink(["-o", "out", "-j", "1", "--only", "sample,ops", ...COMMAND]);
  expect(result().failures.map(opsIn)).toEqual([["bug.a"]]);
});

it.each([
  ["ends at a bad address", ["(/lib/libc.so.6+0x3c050)", ""]],
  ["is a rare one", ["(/lib/libc.so.6+0x3c050)", "rare", "rare", "rare", "rare"]],
])("does not search the whole input in vain when its first stack %s", async (_, frames) => {
  const { shrink, result } = project(`
    has bug.a || exit 0
    if (( $(wc -l < "$here/calls.log") == 1 )); then
      ${frames.map((name, i) => `echo " #${i} 0x00007f000000af0${i} ${name}" >&2`).join("; ")}
    else for i in 0 1 2 3 4 5 6 7; do echo " #$i 0x00007f000000a0$i$i" >&2; done; fi
    kill -SEGV $$`);
  const { stderr } = await shrink(["-o", "out", "-j", "1", "--verbose", "--only", "sample,ops", ...COMMAND]);
  expect([result().failures.map(opsIn), stderr.includes(": different;")]).toEqual([[["bug.a"]], false]);
});

it("compiles the input only once more to see that its stack is steady", async () => {
  const { shrink, read } = project(`
    has bug.a || exit 0
    if (( $(wc -l < "$file") >= $(wc -l < "@WORKSPACE@/model.mlir") )); then page=a; else page=b; fi
    if [ $page = b ]; then echo part; elif [[ $* != *compile-to* ]]; then echo whole; fi >> "$here/order.log"
    for i in 0 1 2 3 4 5 6 7; do echo " #$i 0x00007f0000000$page$i$i" >&2; done
    kill -SEGV $$`);
  await shrink(["-o", "out", "-j", "1", "--only", "sample,ops", ...COMMAND]);
  expect(read("bin/order.log").split("\n").slice(0, 4)).toEqual(["whole", "part", "whole", "part"]);
});

it.each([
  ["a reduction", ["-o", "out", ...COMMAND]],
  ["a batch", ["batch", "model.mlir", "-o", "out", "--", "bin/iree-compile", "{}"]],
])("does not recall in %s a failure that showed only once", async (_, args) => {
  const { shrink } = workspace({
    "model.mlir": haystack(4, { 2: "bug.a" }),
    ...standIn('has bug.a && mkdir "$here/once" 2>/dev/null && fail bug.a "cannot link"'),
  });
  expect((await shrink(args)).stderr).toContain("cannot link");
  expect((await shrink(args)).exitCode).toBe(3);
});

it("does not call another target healthy after one run of a flaky failure", async () => {
  const { shrink, result, read } = project(`has bug.a || exit 0
    if [[ $* = *llvm-cpu* ]]; then echo >> "$here/cpu"; (( $(wc -l < "$here/cpu") > 4 )); else [[ $* = *vmvx* ]] && ${sometimes(1)}; fi && fail bug.a "now and then"`);
  await shrink(["-o", "out", "-j", "1", ...COMMAND]);
  expect(read("out", result().failures[0].dir, "issue.md")).toMatch(
    /`llvm-cpu` \| fails the same way[^]*`vulkan-spirv` \| passes: `in 30 runs`/,
  );
});
