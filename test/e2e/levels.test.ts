import { execFileSync, spawnSync } from "node:child_process";
import { expect, it } from "vitest";
import { NEW, OLD, tool } from "../support/releases.ts";
import { corpusInput, program, workspace } from "../support/workspace.ts";

const CPU = "--iree-hal-target-backends=llvm-cpu";

it("takes a crash out of a callee inside a loop", async () => {
  const { shrink, result } = workspace();
  await shrink(["-o", "out", "--", tool(OLD, "iree-compile"), corpusInput("gpt-sampling-crash"), CPU]);
  const [failure] = result().failures;
  expect(failure).toMatchObject({
    kind: "crash",
    ops: { after: 1 },
    text: expect.stringContaining("stablehlo.gather"),
  });
  expect(failure.text).not.toMatch(/jit_|mhlo\.|take_along/);
});

it("names the flag that is needed, and writes the failing dispatch on its own", async () => {
  const { shrink, result, read, path } = workspace({
    "model.mlir": program("three-bugs").replace("math.log10", "math.absf"),
  });
  const needed = "--iree-llvmcpu-sanitize=thread";
  const { stdout } = await shrink([
    "-o",
    "out",
    "--iree",
    NEW,
    "--",
    "iree-compile",
    "model.mlir",
    CPU,
    "--iree-opt-level=O2",
    needed,
  ]);
  const [failure] = result().failures;
  expect(failure).toMatchObject({ compile: [CPU, needed], neededFlags: [needed] });
  expect(stdout).toContain(`Flags that cannot be dropped: ${needed}`);

  const dispatch = read("out", failure.dir, "dispatch.mlir");
  const [name, ...args] = /^\/\/ RUN: (.*)/.exec(dispatch)[1].split(" ");
  const run = spawnSync(
    tool(NEW, name),
    args.map((arg) => (arg === "%s" ? path("out", failure.dir, "dispatch.mlir") : arg)),
    { encoding: "utf8" },
  );
  expect([run.status, dispatch.match(/hal\.executable public/g).length]).toEqual([1, 1]);
  expect(run.stderr).toContain("undefined symbol: __tsan_");
});

it.each(["flow", "stream", "executable-configurations"])(
  "keeps one dispatch of a snapshot at the %s phase",
  async (phase) => {
    const { shrink, result, path } = workspace({ "model.mlir": program("three-bugs") });
    execFileSync(
      tool(NEW, "iree-compile"),
      [path("model.mlir"), CPU, `--compile-to=${phase}`, "-o", path("snapshot.mlir")],
      { stdio: "pipe" },
    );
    await shrink([
      "-o",
      "out",
      "--iree",
      NEW,
      "--only",
      "slice,dispatches",
      "--",
      "iree-compile",
      "snapshot.mlir",
      `--compile-from=${phase}`,
    ]);
    const [{ text, verified }] = result().failures;
    expect([
      verified,
      text.match(/\.executable private/g).length,
      text.match(/\.dispatch @/g).length,
    ]).toEqual([true, 1, 1]);
    expect(text).toContain("math.log10");
  },
);

it("stops shrinking a dimension near the limit that the failure needs, and not at all with --keep", async () => {
  const { shrink, result } = workspace({ "model.mlir": program("three-bugs") });
  const command = ["model.mlir", "--iree", NEW, "--target", "vulkan-spirv"];
  await shrink([...command, "-o", "out"]);
  await shrink([...command, "-o", "kept", "--keep", "shapes"]);
  const [, used, limit] = /uses (\d+) bytes.*limit of (\d+)/.exec(result().failures[0].message).map(Number);
  expect(used / limit).toBeLessThan(2);
  expect(result("kept").failures[0].text).toContain("64x500xf32");
});
