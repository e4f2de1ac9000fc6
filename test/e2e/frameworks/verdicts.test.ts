/** These tests run the whole command on programs that are healthy or wrong, and check which verdict each gets. */
import { execa } from "execa";
import { beforeEach, describe, expect, it } from "vitest";
import { needsTorch, PYTHON } from "../../support/python.ts";
import { NEW } from "../../support/releases.ts";
import { workspace } from "../../support/workspace.ts";

const OPTIONS = ["-o", "out", "--iree", NEW, "--python", PYTHON];
const COMMAND = ["--", "iree-compile", "model.mlir", "--iree-hal-target-backends=llvm-cpu"];

async function run(model, ...options) {
  const space = workspace({ "model.mlir": model });
  return { ...space, ...(await space.shrink([...OPTIONS, ...options, ...COMMAND])) };
}

const EXPORT = `import sys, torch
import torch.ao.quantization.fx._decomposed
from torch.nn import functional as F
from iree.turbine import aot

Q, INT8 = torch.ops.quantized_decomposed, (0.1, 0, -128, 127, torch.int8)
x, y = torch.ones(64, 64), torch.ones(64, 64)
for name, body in zip(sys.argv[1::2], sys.argv[2::2]):
    net = type("Net", (torch.nn.Module,), {"forward": eval("lambda self, x, y: " + body)})()
    aot.export(net, x, y).save_mlir(name + ".mlir")`;

const LOG_SIGMOID = `!v = !torch.vtensor<[4],f32>
func.func @main(%x: !v) -> !v {
  %y = torch.aten.log_sigmoid %x : !v -> !v
  return %y : !v
}`;

describe("against PyTorch", () => {
  beforeEach(needsTorch);

  it("passes rounding, ties and boundaries, and fails what is wrong at any scale", async () => {
    const healthy = {
      autocast: "F.gelu(x.bfloat16() * 3 + y.bfloat16()).sqrt().float()",
      ties: "x.bfloat16().float().topk(9)[1]",
      "gather-at-ties": "y.gather(1, x.round().argsort(1))",
      boundary: "torch.where(x.bfloat16() * 0.7 + y.bfloat16() * 0.3 > 1, x, -y)",
      cast: "(x.half() * 70.1 * y.half()).long()",
      cancelling: "x * y * 0.3 - x * (y * 0.3)",
      duplicates: "x.scatter(1, (y > 1).long(), y)",
      quantized: "Q.dequantize_per_tensor(Q.quantize_per_tensor(x * 0.7, *INT8), *INT8).tanh()",
      view: "x.t().reshape(-1) + x.t().contiguous().view(-1)",
      "eight-bits": "(x * 3.3).to(torch.float8_e4m3fn).float() * y",
    };
    const wrong = {
      small: "F.logsigmoid(x * -200) * 1e-9",
      "behind-mask":
        "((1 - (y > 1).float()) * -3e38 + F.logsigmoid(x * -200).clamp(min=-1e3) / 500).softmax(1)",
      "beside-ties": "torch.where(x.bfloat16() * 0.7 > y.bfloat16(), F.logsigmoid(x * -200), y)",
    };
    const { dir, shrink, read, write } = workspace({ "export.py": EXPORT });
    await execa(PYTHON, ["export.py", ...Object.entries({ ...healthy, ...wrong }).flat()], { cwd: dir });
    const jobs = Object.keys({ ...healthy, ...wrong }).map((name) => ({ name, input: `${name}.mlir` }));
    const command = "iree-compile {} --iree-hal-target-backends=llvm-cpu";
    write("jobs.json", JSON.stringify({ defaults: { command, against: "torch" }, jobs }));
    const { stderr } = await shrink(["batch", "jobs.json", ...OPTIONS, "--only", "names"]);
    expect(stderr).toContain(`[${jobs.length}/${jobs.length}]`);
    const outcomes = JSON.parse(read("out/summary.json")).jobs.map(({ name, outcome }) => [name, outcome]);
    expect(Object.fromEntries(outcomes)).toEqual(
      Object.fromEntries(jobs.map(({ name }) => [name, name in wrong ? "fails" : "passes"])),
    );
  });

  const stateful = (op) => `!v = !torch.vtensor<[4],f32>
util.global private mutable @total = dense<1.0> : tensor<4xf32>
func.func @main(%cache: !torch.tensor<[4],f32>, %x: !v) -> !v {
  %stored = util.global.load @total : tensor<4xf32>
  %old = torch_c.from_builtin_tensor %stored : tensor<4xf32> -> !v
  %new = torch.aten.mul.Tensor %old, %x : !v, !v -> !v
  %plain = torch_c.to_builtin_tensor %new : !v -> tensor<4xf32>
  util.global.store %plain, @total : tensor<4xf32>
  %kept = torch.copy.to_vtensor %cache : !v
  %factor = torch.constant.float -200.0
  %large = torch.aten.mul.Scalar %kept, %factor : !v, !torch.float -> !v
  %update = torch.aten.${op} %large : !v -> !v
  torch.overwrite.tensor.contents %update overwrites %cache : !v, !torch.tensor<[4],f32>
  %again = util.global.load @total : tensor<4xf32>
  %y = torch_c.from_builtin_tensor %again : tensor<4xf32> -> !v
  return %y : !v
}`;

  it("answers a pass with a line for each result and each piece of state", async () => {
    const { exitCode, stderr } = await run(stateful("tanh"), "--against", "torch");
    expect(exitCode).toBe(3);
    expect(stderr).toMatch(/^Nothing fails: model\.mlir gives the right results on llvm-cpu\.$/m);
    expect(stderr).toMatch(/Scale +IREE's error +Error of PyTorch/);
    for (const name of ["result 0", "the update of @total", "the update of argument 0"])
      expect(stderr).toMatch(new RegExp(`^ +${name} +4xf32( +[\\d.e-]+){4}$`, "m"));
    expect(stderr).toContain("The inputs were made up");
  });

  it("finds a wrong value that only the stored state has, and draws the error along the ops", async () => {
    const { result, read } = await run(stateful("log_sigmoid"), "--against", "torch");
    const [{ opKinds, dir }] = result().failures;
    expect(opKinds).toEqual(["torch.aten.log_sigmoid"]);
    expect(read("out", dir, "issue.md")).toMatch(/is -inf, not (-[\d.]+) \(exact: -[\d.]+\)/);
    expect(read("out/report.html")).toContain("first wrong: torch.aten.log_sigmoid");
  });

  it("does not trade an infinity for a slight inaccuracy of the same op at another input", async () => {
    const input = '"--input=4xf32=21 21 -200 21"';
    const { result, read } = await run(LOG_SIGMOID, "--against", "torch", "--run", input);
    expect(read("out", result().failures[0].dir, "output.txt")).toContain("is -inf, not -200");
  });

  it("shows the framework's and the exact values when the reference is something else", async () => {
    const { result, read } = await run(
      LOG_SIGMOID,
      "--run",
      "--input=4xf32=-200 --expected_output=4xf32=-100",
    );
    expect(read("out", result().failures[0].dir, "issue.md")).toMatch(
      /PyTorch .* disagrees[^]*\(exact: -200\)/,
    );
  });
});

const product = (
  length,
) => `func.func @main(%a: tensor<2x${length}xf16>, %b: tensor<${length}x3xf16>) -> (tensor<2x3xf16> {jax.result_info = "logits"}) {
  %y = stablehlo.dot_general %a, %b, contracting_dims = [1] x [0] : (tensor<2x${length}xf16>, tensor<${length}x3xf16>) -> tensor<2x3xf16>
  return %y : tensor<2x3xf16>
}`;

describe("against JAX", () => {
  it("names a narrow accumulator as a loss of precision", async () => {
    const { result, read, path, runScript } = await run(product(4096), "--against", "jax");
    const [{ dir, precisionLoss }] = result().failures;
    expect(precisionLoss).toMatchObject({ element: "f16", wider: "f32" });
    expect(read("out", dir, "issue.md")).toMatch(/^# .*loses precision in a long f16 sum[^]*is right in f32/);
    expect((await runScript(`out/${dir}/repro.sh`, NEW)).all).toContain("FAILED");
    expect((await execa(PYTHON, [path("out", dir, "repro.py")], { reject: false })).stderr).toContain(
      "Mismatch",
    );
  });

  it("keeps the body and the first value of a wrong reduction", async () => {
    const model = `func.func @main(%x: tensor<200xbf16>) -> tensor<200xbf16> {
  %zero = stablehlo.constant dense<0.0> : tensor<bf16>
  %y = "stablehlo.reduce_window"(%x, %zero) ({
  ^bb0(%a: tensor<bf16>, %b: tensor<bf16>):
    %sum = stablehlo.add %a, %b : tensor<bf16>
    stablehlo.return %sum : tensor<bf16>
  }) {window_dimensions = array<i64: 200>, padding = dense<[[199, 0]]> : tensor<1x2xi64>} : (tensor<200xbf16>, tensor<bf16>) -> tensor<200xbf16>
  return %y : tensor<200xbf16>
}`;
    const { result } = await run(model, "--against", "jax", "--run", "--input=200xbf16=0.0036468506");
    expect(result().failures[0].text).toMatch(/constant dense<0\.0+e\+00>[^]*stablehlo\.add/);
  });

  it("passes a short sum under the model's name for it, unless a tolerance is given", async () => {
    const { exitCode, stderr } = await run(product(16), "--against", "jax");
    expect([exitCode, stderr]).toEqual([3, expect.stringMatching(/^ +logits +2x3xf16/m)]);
    const strict = await run(
      product(16),
      "--against",
      "jax",
      "--rtol",
      "0",
      "--atol",
      "0",
      "--only",
      "names",
    );
    expect(strict.exitCode).toBe(0);
  });
});

it("does not report that another target rounds to the other side of a boundary", async () => {
  const T = "tensor<30xf32>";
  const model = `func.func @main(%x: ${T}) -> ${T} {
  %log = math.log %x : ${T}
  %again = math.exp %log : ${T}
  %y = math.floor %again : ${T}
  return %y : ${T}
}`;
  const input = `"--input=30xf32=${Array.from({ length: 30 }, (_, i) => i + 2).join(" ")}"`;
  const { exitCode, stderr } = await run(model, "--against", "vmvx", "--run", input);
  expect([exitCode, stderr]).toEqual([3, expect.stringContaining("with several right answers")]);
});

it("puts all that repro.py needs for a bf16 ONNX program into the zip", async () => {
  const { result, path } = await run(
    `!b = !torch.vtensor<[1024],bf16>
func.func @main(%x: !b) -> !b attributes {torch.onnx_meta.opset_version = 17 : si64} {
  %axis = torch.operator "onnx.Constant"() {torch.onnx.value = dense<0> : tensor<si64>} : () -> !torch.vtensor<[],si64>
  %y = torch.operator "onnx.CumSum"(%x, %axis) : (!b, !torch.vtensor<[],si64>) -> !b
  return %y : !b
}`,
    ...["--against", "onnxruntime", "--only", "names"],
  );
  await execa(PYTHON, [
    "-m",
    "zipfile",
    "-e",
    path("out", result().failures[0].dir, "repro.zip"),
    path("zip"),
  ]);
  expect((await execa(PYTHON, [path("zip/repro.py")], { reject: false })).stderr).toMatch(/^Mismatch/m);
});

it.each(["i4", "f8E4M3FN"])("makes up an input of %s", async (element) => {
  const model = `func.func @main(%x: tensor<8x${element}>) -> tensor<8xf32> {
  %y = stablehlo.convert %x : (tensor<8x${element}>) -> tensor<8xf32>
  return %y : tensor<8xf32>
}`;
  const { exitCode, stderr } = await run(model, "--against", "jax");
  expect([exitCode, stderr]).toEqual([3, expect.stringMatching(/result 0 +8xf32 +1(\.\d)? +0 /)]);
});
