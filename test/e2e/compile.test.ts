import { execFileSync } from "node:child_process";
import { join } from "node:path";
import { expect, it } from "vitest";
import { NothingFailsError, shrink as shrinkLibrary } from "../../src/index.ts";
import { NEW, OLD, tool } from "../support/releases.ts";
import { corpusInput, program, ROOT, workspace } from "../support/workspace.ts";

const CPU = "--iree-hal-target-backends=llvm-cpu";

it("reduces a BERT to a reshape and an add", async () => {
  const bert = execFileSync(join(ROOT, "node_modules/.bin/tsx"), [
    join(ROOT, "scripts/bert.ts"),
    "--layers",
    "1",
  ]);
  const { shrink, result, runScript, read, dir } = workspace({ "my bert.mlir": bert });
  const { stdout } = await shrink([
    "--iree",
    OLD,
    "--",
    "iree-compile",
    "my bert.mlir",
    CPU,
    "-o",
    "bert.vmfb",
  ]);
  const [failure] = result("my bert.shrink").failures;
  expect(failure).toMatchObject({
    dir: "1-llvm-cpu-unresolved-materialization",
    compiler: OLD,
    verified: true,
    ops: { after: 2 },
  });
  expect(failure.text.match(/(?<=torch\.operator )"[\w.]+"/g)).toEqual(['"onnx.Reshape"', '"onnx.Add"']);
  expect(failure.text.split("\n")[0]).toBe(`// RUN: iree-compile %s ${CPU} -o /dev/null`);
  expect(stdout).toContain(failure.text);
  expect(
    Math.max(
      ...failure.text
        .match(/(?<=vtensor<\[)[^\]]*/g)
        .join()
        .match(/\d+/g),
    ),
  ).toBeLessThanOrEqual(4);
  execFileSync(tool(OLD, "iree-compile"), ["-", "--iree-hal-target-backends=vmvx", "-o", "/dev/null"], {
    input: failure.text,
  });
  expect(read("my bert.shrink", failure.dir, "output.txt")).not.toContain(dir);

  const script = `my bert.shrink/${failure.dir}/repro.sh`;
  expect(await runScript(script, OLD)).toMatchObject({
    exitCode: 1,
    all: expect.stringContaining("unresolved materialization"),
  });
  expect((await runScript(script, NEW)).exitCode).toBe(0);
});

it("finds a different bug on each of the three targets, from bytecode", async () => {
  const { shrink, result, path } = workspace({
    "model.mlir": program("three-bugs"),
  });
  execFileSync(tool(NEW, "iree-opt"), [path("model.mlir"), "--emit-bytecode", "-o", path("model.mlirbc")]);
  // A temporary folder with a space in its name would break IREE's linker.
  await shrink(["model.mlirbc", "--iree", NEW], { env: { TMPDIR: path() } });
  expect(result("model.shrink").failures).toMatchObject([
    { targets: ["llvm-cpu"], kind: "linker", text: expect.stringContaining("math.log10"), ops: { after: 1 } },
    {
      targets: ["vmvx"],
      kind: "diagnostic",
      text: expect.stringContaining("arith.fptoui"),
      ops: { after: 1 },
    },
    {
      targets: ["vulkan-spirv"],
      message: expect.stringContaining("shared memory"),
      text: expect.stringContaining("stablehlo.sort"),
    },
  ]);
});

it.each([
  {
    name: "unique-unstable-stack",
    release: OLD,
    ops: 1,
    needs: "onnx.Unique",
    why: "a crash whose stack moves as the program shrinks",
  },
  {
    name: "resource-reshape-crash",
    release: OLD,
    ops: 2,
    needs: "dense_resource",
    why: "a crash that needs a resource",
  },
  {
    name: "any-dim-unlocated",
    release: OLD,
    ops: 3,
    needs: "aten.any.dim",
    why: "an error with no location",
  },
])("reduces $why", async ({ name, release, ops, needs }) => {
  const { shrink, result } = workspace();
  await shrink(["-o", "out", "--", tool(release, "iree-compile"), corpusInput(name), CPU]);
  expect(result().failures).toMatchObject([
    { verified: true, ops: { after: ops }, text: expect.stringContaining(needs) },
  ]);
});

it("works as a library", async () => {
  const { dir, path } = workspace({
    "model.mlir": program("three-bugs"),
  });
  const events = [];
  const options = { input: "model.mlir", iree: NEW, targets: ["vmvx"], cwd: dir };
  await expect(shrinkLibrary({ ...options, match: /never printed/ })).rejects.toThrow(NothingFailsError);
  const { folder, summary } = await shrinkLibrary({ ...options, onEvent: ({ type }) => events.push(type) });
  expect([folder, summary.failures[0].ops.after]).toEqual([path("model.shrink"), 1]);
  expect(events).toEqual(expect.arrayContaining(["observed", "progress"]));
});

it("gives the same reproducer in fewer calls when it remembers the verdicts of an earlier run", async () => {
  const { shrink, result, path } = workspace({ "model.mlir": program("three-bugs") });
  const env = { XDG_CACHE_HOME: path("cache"), MLIR_SHRINK_NO_VERDICT_CACHE: "" };
  for (const output of ["first", "second"])
    await shrink(["-o", output, "-j", "1", "--", tool(NEW, "iree-compile"), "model.mlir", CPU], { env });
  const [first, second] = [result("first"), result("second")];
  expect(second.failures).toMatchObject([{ verified: true, text: first.failures[0].text }]);
  expect(second.calls).toBeLessThan(first.calls / 2);
});
