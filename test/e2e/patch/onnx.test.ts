import { existsSync, readFileSync } from "node:fs";
import { execa } from "execa";
import { expect, it } from "vitest";
import { PYTHON } from "../../support/python.ts";
import { NEW } from "../../support/releases.ts";
import { workspace } from "../../support/workspace.ts";

const OPTIONS = ["-o", "out", "--iree", NEW, "--python", PYTHON];

/** Saves a model from ONNX's text format, with each node named after its result. */
const SAVE = `import onnx, sys
model = onnx.parser.parse_model(sys.argv[2])
for node in model.graph.node:
    node.name = "/net/" + node.output[0]
onnx.save(model, sys.argv[1])`;

const save = (dir, name, body, result = "float[batch, 4] y") =>
  execa(
    PYTHON,
    [
      ...["-c", SAVE, name],
      `<ir_version: 10, opset_import: ["": 24]> net (float[batch, 4] x) => (${result}) <float[4] gain = {1, 2, 3, 4}> { ${body} }`,
    ],
    { cwd: dir },
  );

const COMPARE = `import numpy as np, onnx, onnxruntime
model = onnx.load("out/patched.onnx")
assert [each.name for each in model.graph.initializer][0] == "gain"
assert model.graph.input[0].type.tensor_type.shape.dim[0].dim_param == "batch"
kinds = {node.op_type: node.name for node in model.graph.node}
assert kinds["Neg"] == "/net/c" and "Swish" not in kinds, kinds
x = np.linspace(-9, 9, 28, dtype=np.float32).reshape(7, 4)
swish = lambda v: v / (1 + np.exp(-v))
np.testing.assert_allclose(onnxruntime.InferenceSession("out/patched.onnx").run(["y"], {"x": x})[0], swish(-swish(x) * [1, 2, 3, 4]), 1e-4, 1e-5)`;

it("patches an ONNX model on two targets, and keeps its names, its weights and its batch size", async () => {
  const { dir, path, shrink, result, read } = workspace();
  await save(dir, "model.onnx", "a = Swish(x) b = Mul(a, gain) c = Neg(b) y = Swish(c)");
  const before = readFileSync(path("model.onnx"));
  const args = [...OPTIONS, "--target", "llvm-cpu", "--target", "vmvx", "model.onnx"];
  await shrink(["--patch", "--explain", ...args]);

  const { patch, failures } = result();
  expect(patch).toMatchObject({
    onnx: "patched.onnx",
    passes: true,
    checkedAgainst: "onnxruntime",
    checkedOn: ["llvm-cpu", "vmvx"],
    compileFor: { vmvx: ["--iree-hal-target-backends=vmvx"] },
    changes: [{ how: "onnx.Swish as ONNX defines it", sites: 2, valuesChecked: true }],
  });
  expect(read("out/patched.mlir")).toContain('loc("/net/c"(');
  expect(read("out/patched.mlir")).not.toContain("mlir-shrink-");
  expect(readFileSync(path("model.onnx"))).toEqual(before);
  await execa(PYTHON, ["-c", COMPARE], { cwd: dir });

  // The issue has the rewrite of the reproducer, and the zip has nothing of the patched model.
  expect(read("out", failures[0].dir, "issue.md")).toMatch(
    /`onnx.Swish` as ONNX defines it[^]*\+ .*onnx\.Sigmoid/,
  );
  expect(readFileSync(path("out", failures[0].dir, "repro.zip"), "latin1")).not.toContain("patched");

  // A later run that makes no patch, or has no time for one, keeps the earlier patch.
  await shrink(["--patch", "--budget", "0.001", ...args]);
  expect(result().patch).toEqual(patch);
  expect(existsSync(path("out/patched.onnx"))).toBe(true);
});

it("says in a batch which models pass once patched, and what is left of the others", async () => {
  const { dir, path, shrink, read } = workspace();
  await save(dir, "cured.onnx", "y = Swish(x)");
  await save(dir, "stuck.onnx", "a = Swish(x) y = RandomUniformLike<seed = 1.0>(a)");
  const command = ["--", "iree-compile", "{}", "--iree-hal-target-backends=vmvx"];
  const { stdout } = await shrink(["batch", "cured.onnx", "stuck.onnx", "--patch", ...OPTIONS, ...command]);

  const { jobs, failures } = JSON.parse(read("out/summary.json"));
  const idOf = (op) => failures.find((bug) => bug.op === op).id;
  expect(jobs.map(({ patch }) => patch)).toMatchObject([
    { file: "patched/cured.onnx/patched.mlir", passes: true, left: [] },
    { passes: false, changes: [{ failure: idOf("onnx.Swish") }], left: [idOf("onnx.RandomUniformLike")] },
  ]);
  expect(existsSync(path("out/patched/stuck.onnx/patched.onnx"))).toBe(true);
  expect(stdout).toContain("2 fail (1 of them pass once patched)");
  expect(read("out/report.md")).toContain("does not pass: 1 failure with no way past");

  await shrink(["merge", "out/summary.json", "-o", "merged"]);
  expect(read("merged/patched/cured.onnx/patched.mlir")).toBe(read("out/patched/cured.onnx/patched.mlir"));
});

it("puts barriers on tensors of a dynamic size", async () => {
  const { dir, path, shrink, result } = workspace();
  // Fused, the mean and its neighbours need more shared memory than the default Vulkan device has.
  const model = `<ir_version: 10, opset_import: ["": 17]> net (uint8[1, n, 384] x, float scale) => (float[1, n, 384] y) {
    a = DequantizeLinear(x, scale) mean = ReduceMean<axes = [-1]>(a) y = Sub(a, mean) }`;
  await execa(PYTHON, ["-c", SAVE, "model.onnx", model], { cwd: dir });
  await shrink(["--patch", ...OPTIONS, "--keep", "shapes", "--target", "vulkan-spirv", "model.onnx"]);
  expect(result().patch).toMatchObject({
    passes: true,
    changes: [{ how: expect.stringContaining("barrier") }],
  });
  expect(existsSync(path("out/patched.onnx"))).toBe(true);
});

it("patches and tests a model for one target, even if the rewrite cannot work on another", async () => {
  const { dir, shrink, result } = workspace();
  // vmvx has no f16 at all.
  const model = `<ir_version: 10, opset_import: ["": 24]> net (float16[n] x) => (float16[n] y) { y = Swish(x) }`;
  await execa(PYTHON, ["-c", SAVE, "model.onnx", model], { cwd: dir });
  const targets = ["--target", "llvm-cpu", "--target", "vmvx"];
  const { stdout } = await shrink(["--patch", ...OPTIONS, ...targets, "model.onnx"]);
  expect(result().patch).toMatchObject({
    passes: false,
    passesOn: ["llvm-cpu"],
    changes: [{ targets: ["llvm-cpu"] }],
  });
  expect(stdout).toContain("no way past was found on its other targets");
  expect(stdout).toContain("no way past. For llvm-cpu, it compiles, and gives the values of onnxruntime.");
  expect(stdout.match(/iree-compile \S+patched.mlir.*/g)).toEqual([expect.stringContaining("llvm-cpu")]);
});
