import { expect, it } from "vitest";
import { haystack } from "../support/programs.ts";
import { COMMAND, standIn } from "../support/stand-in.ts";
import { workspace } from "../support/workspace.ts";

const MODEL = haystack(150, { 10: "bug.a", 50: "bug.b", 90: "bug.b", 120: "bug.b", 140: "bug.c" }).replace(
  /%(\d+) = .*/g,
  '$& loc("model.py":$1:0)',
);
/** It stops at its first error, as a compiler does. */
const COMPILER = `
  if has bug.a; then fail bug.a "red"; elif has bug.b; then fail bug.b "green"
  elif has bug.c && [[ $2 = *vmvx ]]; then fail bug.c "blue"; fi`;
const project = (files = { "model.mlir": MODEL }, body = COMPILER) =>
  workspace({ ...files, ...standIn(body) });
const overview = ({ failures }) =>
  failures.map(({ message, sites, targets }) => [message, sites.length, targets.join()]);

it("finds each hidden failure with all its sites, and shows that the rest passes", async () => {
  const { shrink, result } = project();
  expect((await shrink(["-o", "out", ...COMMAND])).stdout).toContain("add --all");
  const { stdout } = await shrink(["-o", "out", "--all", ...COMMAND]);
  expect(overview(result())).toEqual([
    ["red", 1, "vmvx"],
    ["green", 3, "vmvx"],
    ["blue", 1, "vmvx"],
  ]);
  expect(result()).toMatchObject({
    remainder: "passes",
    complete: true,
    failures: [{}, { seenInInput: false }, {}],
  });
  expect(stdout).toMatch(/green +bug\.b/);
});

it("says on which targets each hidden failure is", async () => {
  const { shrink, result } = project();
  await shrink(["-o", "out", "--all", "--target", "llvm-cpu", "--target", "vmvx", ...COMMAND]);
  expect(overview(result())).toEqual([
    ["red", 1, "llvm-cpu,vmvx"],
    ["green", 3, "llvm-cpu,vmvx"],
    ["blue", 1, "vmvx"],
  ]);
});

it("lets --match reach a failure that others hide", async () => {
  const { shrink, result } = project();
  expect(await shrink(["-o", "first", "--match", "blue", ...COMMAND])).toMatchObject({
    exitCode: 3,
    stderr: expect.stringContaining("add --all"),
  });
  await shrink(["-o", "out", "--all", "--match", "blue", ...COMMAND]);
  expect(overview(result())).toEqual([["blue", 1, "vmvx"]]);
});

it("does not blame the model for a failure that only a piece of it has", async () => {
  const body =
    'if has bug.a; then fail bug.a "red"; elif has bug.c && ! has bug.b; then fail bug.c "alone"; fi';
  const { shrink, result } = project(
    { "model.mlir": haystack(150, { 10: "bug.a", 139: "bug.b", 140: "bug.c" }) },
    body,
  );
  await shrink(["-o", "out", "--all", ...COMMAND]);
  expect(result()).toMatchObject({ remainder: "passes", failures: [{ message: "red" }] });
});

it("does not blame the compiler for a piece that its own verifier rejects", async () => {
  const body =
    'if has bug.a; then fail bug.a "red"; elif has bug.c; then fail bug.c "expected attribute value"; fi';
  const { shrink, result } = workspace({
    "model.mlir": haystack(150, { 10: "bug.a", 140: "bug.c" }),
    ...standIn(body),
    "bin/iree-opt": '#!/bin/bash\ngrep -q bug.c "$1" && ! grep -q bug.a "$1" && exit 1\ncp "$1" "${@: -1}"\n',
  });
  await shrink(["-o", "out", "--all", ...COMMAND]);
  expect(result()).toMatchObject({ remainder: "fails", failures: [{ message: "red" }] });
});

it("finds a runaway of memory in a piece, and never compiles the whole rest with it", async () => {
  const body = `
    if has bug.a; then fail bug.a "red"
    elif has bug.b; then wc -l < "$file" >> "$here/sizes.log"; exec python3 "$here/hog.py"; fi`;
  const { shrink, result, read, path } = project(
    {
      "model.mlir": haystack(150, { 10: "bug.a", 90: "bug.b" }),
      "bin/hog.py": "import time\nheld = b'x' * 2**30\ntime.sleep(60)\n",
      "small-machine.cjs": "process.constrainedMemory = () => 2 ** 30;",
    },
    body,
  );
  const env = { NODE_OPTIONS: `--require "${path("small-machine.cjs")}"` };
  await shrink(["-o", "out", "--all", ...COMMAND], { env });
  expect(result()).toMatchObject({
    remainder: "passes",
    failures: [{ message: "red" }, { kind: "memory", ops: { after: 1 } }],
  });
  expect(Math.max(...read("bin/sizes.log").trim().split("\n").map(Number))).toBeLessThan(100);
});

it("ranks a batch's bugs by the models that each fix alone would unblock", async () => {
  const { shrink, result } = project({
    "models/1.mlir": haystack(20, { 5: "bug.a", 15: "bug.b" }),
    "models/2.mlir": haystack(20, { 5: "bug.a", 15: "bug.c" }),
    "models/3.mlir": haystack(20, { 15: "bug.b" }),
  });
  await shrink([
    "batch",
    "models",
    "-o",
    "out",
    "--all",
    "--",
    "bin/iree-compile",
    "{}",
    "--iree-hal-target-backends=vmvx",
  ]);
  expect(result().failures.map(({ message, jobs, unblocks }) => [message, jobs.length, unblocks])).toEqual([
    ["green", 2, 1],
    ["red", 2, 0],
    ["blue", 1, 0],
  ]);
});

it("compiles only the section around a failure that no piece shows, until that section passes", async () => {
  // The two ops of each pair are too far apart in the list of distinct ops to share a piece.
  const between = Object.fromEntries(Array.from({ length: 40 }, (_, i) => [305 + i, `demo.only${i}`]));
  const planted = { 10: "bug.a", ...between, 300: "bug.x1", 302: "bug.y1", 350: "bug.x2", 354: "bug.y2" };
  const body = `
    grep -c '"demo' "$file" >> "$here/sizes.log"
    if has bug.a; then fail bug.a "red"; elif has bug.x1 && has bug.x2; then fail bug.x2 "green"
    elif has bug.y1 && has bug.y2; then fail bug.y2 "blue"; fi`;
  const { shrink, result, read } = project({ "model.mlir": haystack(640, planted) }, body);
  await shrink(["-o", "out", "--all", ...COMMAND]);
  expect(result()).toMatchObject({
    remainder: "passes",
    failures: [
      { message: "red" },
      { message: "green", ops: { after: 2 } },
      { message: "blue", ops: { after: 2 } },
    ],
  });
  const wholeCompiles = read("bin/sizes.log")
    .split("\n")
    .filter((size) => size > 600);
  expect(wholeCompiles).toHaveLength(3);
});
