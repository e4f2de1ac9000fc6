/** No test here asserts on how long anything takes, beyond gaps of a hundred times. */
import { execa } from "execa";
import { delimiter, dirname } from "node:path";
import { describe, expect, it } from "vitest";
import { llvmToolsNamed } from "../../src/toolchains/tools.ts";
import { needs } from "../support/needs.ts";
import { PYTHON } from "../support/python.ts";
import { NEW, OLD, tool } from "../support/releases.ts";
import { workspace } from "../support/workspace.ts";

const [CPU, VMVX] = ["llvm-cpu", "vmvx"].map((target) => `--iree-hal-target-backends=${target}`);
const OUT = ["-o", "out", "--iree", NEW];
const toolsOf = (release) =>
  ["iree-compile", "iree-run-module"].map((name) => dirname(tool(release, name))).join(delimiter);

/** vmvx interprets the product, which makes it hundreds of times slower than compiled code. */
const T = "tensor<64x64xf32>";
const PRODUCT = `func.func @main(%x: ${T}, %w: ${T}, %small: tensor<4xf32>) -> (${T}, tensor<4xf32>) {
  %negated = stablehlo.negate %x : ${T}
  %product = stablehlo.dot %negated, %w : (${T}, ${T}) -> ${T}
  %other = stablehlo.abs %small : tensor<4xf32>
  return %product, %other : ${T}, tensor<4xf32>
}`;

describe("a slowdown", () => {
  const SLOWER = [...OUT, "--slower", "5", "--keep", "shapes", "--skip", "inputs"];

  it("is reduced to its op, and its script passes once the gap is gone", async () => {
    const { shrink, result, read, write, path, runScript } = workspace({ "model.mlir": PRODUCT });
    await shrink([
      ...SLOWER,
      "--against",
      "llvm-cpu",
      "--run=--device=local-sync",
      "--",
      "iree-compile",
      "model.mlir",
      VMVX,
    ]);

    const [failure] = result().failures;
    expect(failure).toMatchObject({
      kind: "slowdown",
      op: "stablehlo.dot",
      ops: { after: 1 },
      verified: true,
    });
    expect(failure.slowdown).toMatchObject({ factor: 5, dispatches: [expect.stringContaining("matmul")] });
    expect(failure.notes).toEqual([]);
    expect([failure.run[0], failure.reference.run[0]]).toEqual([
      "--device=local-sync",
      "--device=local-sync",
    ]);
    expect(read("out", failure.dir, "issue.md")).toMatch(
      /medians and ranges of \d+ rounds[^]*iree-benchmark-module/,
    );
    expect(read("out/report.html")).toContain("The gap by op");

    const script = `out/${failure.dir}/repro.sh`;
    const bisect = await execa("sh", [path(script), "--bisect"], {
      reject: false,
      env: { PATH: toolsOf(NEW) + delimiter + process.env.PATH },
    });
    expect(bisect.exitCode).toBe(1);
    write(script, read(script).replaceAll(VMVX, CPU));
    expect(await runScript(script, NEW)).toMatchObject({ exitCode: 0 });
  });

  it("against a framework comes with a script that times the framework", async () => {
    const { shrink, result, path } = workspace({ "model.mlir": PRODUCT });
    await shrink([
      ...SLOWER,
      "--against",
      "jax",
      "--python",
      PYTHON,
      "--",
      "iree-compile",
      "model.mlir",
      VMVX,
    ]);
    const [failure] = result().failures;
    expect(failure).toMatchObject({ kind: "slowdown", op: "stablehlo.dot", notes: [] });
    expect(Number((await execa(PYTHON, [path("out", failure.dir, "reference.py")])).stdout)).toBeGreaterThan(
      0,
    );
  });

  it("is not reported for the faster side", async () => {
    const { shrink } = workspace({ "model.mlir": PRODUCT });
    expect(
      await shrink([...SLOWER, "--against", "vmvx", "--", "iree-compile", "model.mlir", CPU]),
    ).toMatchObject({
      exitCode: 3,
      stderr: expect.stringContaining("No slowdown: on llvm-cpu, model.mlir takes under 5 times as long"),
    });
  });

  it("is asked for with a reference, if a line of the benchmark has none", async () => {
    const { shrink } = workspace({ "model.mlir": PRODUCT });
    const run = "iree-benchmark-module --module=m.vmfb --benchmark_repetitions=9 --time_unit=us";
    const { exitCode, stderr } = await shrink([
      ...OUT,
      "--run",
      run,
      "--",
      "iree-compile",
      "model.mlir",
      VMVX,
    ]);
    expect(exitCode).toBe(3);
    expect(stderr).toMatch(/Count +Op\n.* 1 +stablehlo\.dot\(64x64xf32[^]*--against 3\.5\.0 --slower/);
  });
});

/** The generic CPU lacks the instruction for this intrinsic. */
const CHECKSUM = `#map = affine_map<(d0) -> (d0)>
func.func @main(%a: tensor<2xi32>) -> tensor<2xi32> {
  %r = linalg.generic {indexing_maps = [#map], iterator_types = ["parallel"]} outs(%a : tensor<2xi32>) {
  ^bb0(%x: i32):
    %c = llvm.call_intrinsic "llvm.x86.sse42.crc32.32.32"(%x, %x) : (i32, i32) -> i32
    linalg.yield %c : i32
  } -> tensor<2xi32>
  return %r : tensor<2xi32>
}`;

it("hands over a failure of LLVM's back end as IR, with a line for llc", async (context) => {
  const llc = needs(
    context,
    llvmToolsNamed("llc").find((path) => path.endsWith("-22")),
    "llc-22 (Debian: llvm-22)",
  );
  const { shrink, result, read, path } = workspace({ "model.mlir": CHECKSUM });
  const target = [CPU, "--iree-llvmcpu-target-triple=x86_64-linux-gnu"];
  await shrink(["-o", "out", "--iree", OLD, "--only", "ops", "--", "iree-compile", "model.mlir", ...target]);

  const [{ dir, llvmIr }] = result().failures;
  expect(llvmIr.isReduced).toBe(true);
  expect(read("out", dir, "backend.ll").split("\n").length).toBeLessThan(30);
  const { stderr } = await execa(llc, llvmIr.command.slice(1), { cwd: path("out", dir), reject: false });
  expect(stderr).toContain("Cannot select: intrinsic");
  expect(read("out", dir, "issue.md")).toContain(llvmIr.command.join(" "));
});
