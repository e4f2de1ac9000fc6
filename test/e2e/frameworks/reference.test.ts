import { readFileSync } from "node:fs";
import { join } from "node:path";
import { execa } from "execa";
import { expect, it } from "vitest";
import { needsTorch, PYTHON } from "../../support/python.ts";
import { NEW, tool } from "../../support/releases.ts";
import { corpusInput, ROOT, workspace } from "../../support/workspace.ts";

const OPTIONS = ["-o", "out", "--iree", NEW, "--python", PYTHON];
const COMMAND = ["--", "iree-compile", "model.mlir", "--iree-hal-target-backends=llvm-cpu"];

const runFlagsOf = (name) =>
  JSON.parse(readFileSync(join(ROOT, "bench/corpus", name, "case.json"), "utf8"))
    .run.map((flag) => `"${flag}"`)
    .join(" ");

it.for([
  ["onnxruntime", "onnx-sample-wrong-values", "onnx.GridSample", /^model\.mlir:\d+$/],
  ["torch", "torch-warp-wrong-values", "torch.aten.grid_sampler", /^export_models\.py:\d+$/],
  ["jax", "jax-lookup-wrong-values", "stablehlo.gather", /^export_models\.py:\d+$/],
])(
  "finds the op on which IREE and %s differ, and shows it in Python",
  async ([framework, name, op, site], context) => {
    if (framework === "torch") needsTorch(context);
    const { shrink, result, read, path } = workspace({ "model.mlir": readFileSync(corpusInput(name)) });
    const { stdout } = await shrink([
      ...OPTIONS,
      "--against",
      framework,
      "--run",
      runFlagsOf(name),
      ...COMMAND,
    ]);
    const [{ dir, sites, ...failure }] = result().failures;
    expect(failure).toMatchObject({ opKinds: [op], verified: true, reference: { framework } });
    expect(sites).toEqual([{ at: expect.stringMatching(site), op }]);
    for (const text of [stdout, read("out/report.html")]) expect(text).toContain(sites[0].at);

    await execa(PYTHON, ["-m", "zipfile", "-e", path("out", dir, "repro.zip"), path("unzipped")]);
    expect(await execa(PYTHON, [path("unzipped/repro.py")], { reject: false })).toMatchObject({
      exitCode: 1,
      stderr: expect.stringContaining("Mismatched elements"),
    });
    const issue = read("out", dir, "issue.md");
    expect(issue).toContain(`the second is from ${failure.reference.compiler}`);
    expect(issue + read("unzipped/repro.py")).not.toContain(sites[0].at);
  },
);

const T = "!torch.vtensor<[1,1,2,2],f32>";
const onnxFunction = (
  results,
  body,
) => `func.func @main(%x: ${T}, %grid: !torch.vtensor<[1,2,2,2],f32>) -> (${results}) attributes {torch.onnx_meta.opset_version = 20 : si64} {
${body}
}`;
const INPUTS = '"--input=1x1x2x2xf32=1 2 3 4" "--input=1x2x2x2xf32=-1 -1 0 0 1 1 0 0"';

it("asks the program's own framework when no target gives the expected values", async () => {
  const { shrink, result } = workspace({
    "model.mlir": onnxFunction(
      T,
      `%a = torch.operator "onnx.Neg"(%x) : (${T}) -> ${T}
      %b = torch.operator "onnx.GridSample"(%a, %grid) {torch.onnx.mode = "nearest"} : (${T}, !torch.vtensor<[1,2,2,2],f32>) -> ${T}
      %c = torch.operator "onnx.Abs"(%b) : (${T}) -> ${T}
      return %c : ${T}`,
    ),
  });
  await shrink([...OPTIONS, "--run", `${INPUTS} "--expected_output=1x1x2x2xf32=1 1 0 1"`, ...COMMAND]);
  expect(result().failures).toMatchObject([
    { opKinds: ["onnx.GridSample"], reference: { framework: "onnxruntime" } },
  ]);
});

it("keeps the earliest wrong result when nothing gives the expected values", async () => {
  const { shrink, result } = workspace({
    "model.mlir": `func.func @main(%x: tensor<2xf32>) -> (tensor<2xf32>, tensor<2xf32>, tensor<2xf32>) {
      %a = arith.negf %x : tensor<2xf32>
      %b = math.absf %a : tensor<2xf32>
      %c = math.floor %x : tensor<2xf32>
      return %a, %c, %b : tensor<2xf32>, tensor<2xf32>, tensor<2xf32>
    }`,
  });
  const expected = [-1, 9, 9].map((value) => `--expected_output=2xf32=${value}`).join(" ");
  await shrink([...OPTIONS, "--run", `--input=2xf32=1 ${expected}`, ...COMMAND]);
  const [{ opKinds, notes }] = result().failures;
  expect(opKinds).toEqual(["arith.negf", "math.absf"]);
  expect(notes.join()).toContain("result 2 of the input");
});

it("keeps a reproducer of any kind legal in its framework", async () => {
  const wide = "!torch.vtensor<[6,8],f32>";
  const { shrink, result, read } = workspace({
    "model.mlir": `func.func @main(%x: ${wide}) -> ${wide} attributes {torch.onnx_meta.opset_version = 17 : si64} {
      %a = torch.operator "onnx.Neg"(%x) : (${wide}) -> ${wide}
      %b = torch.operator "onnx.Transpose"(%a) : (${wide}) -> !torch.vtensor<[8,6],f32>
      %c = torch.operator "onnx.MatMul"(%a, %b) : (${wide}, !torch.vtensor<[8,6],f32>) -> !torch.vtensor<[6,6],f32>
      %d = torch.operator "onnx.Cast"(%c) {torch.onnx.to = 1 : si64} : (!torch.vtensor<[6,6],f32>) -> !torch.vtensor<[6,6],f32>
      %e = torch.operator "onnx.MatMul"(%d, %x) : (!torch.vtensor<[6,6],f32>, ${wide}) -> ${wide}
      return %e : ${wide}
    }`,
    // It accepts a Cast with no type on every target, so only the framework can object.
    "bin/iree-compile": `#!/bin/sh\n[ "$1" = --version ] && exit\ncase "$*" in *llvm-cpu*) ! grep -q onnx.Cast "$1" || { echo "error: no" >&2; exit 1; };; esac`,
    "bin/iree-opt": `#!/bin/sh\nexec "${tool(NEW, "iree-opt")}" "$@"`,
  });
  const { stderr } = await shrink([
    "-o",
    "out",
    "--verbose",
    "--iree",
    "bin",
    "--python",
    PYTHON,
    ...COMMAND,
  ]);
  expect(stderr).toContain("attributes: invalid");
  expect(stderr).not.toContain("attributes: same");
  const [{ dir, text, ops, frameworkFiles }] = result().failures;
  expect([ops.after, frameworkFiles]).toEqual([1, ["repro.py", "repro.onnx"]]);
  expect(text).toContain("torch.onnx.to");
  expect(read("out", dir, "issue.md")).toMatch(/Checked: onnxruntime [\d.]+ finds no fault/);
});

it("searches again when only the framework rejects what a cut left", async () => {
  const { shrink, result, path } = workspace({
    "model.mlir": onnxFunction(
      T,
      `%a = torch.operator "onnx.Neg"(%x) : (${T}) -> ${T}
      %b = torch.operator "onnx.Abs"(%a) : (${T}) -> ${T}
      %c = torch.operator "onnx.Sin"(%b) : (${T}) -> ${T}
      %d = torch.operator "onnx.Relu"(%c) : (${T}) -> ${T}
      return %d : ${T}`,
    ),
    "bin/iree-compile": `#!/bin/sh\n[ "$1" = --version ] && exit\n! grep -q onnx.Sin "$1" || { echo "error: no" >&2; exit 1; }`,
    "bin/iree-opt": `#!/bin/sh\nexec "${tool(NEW, "iree-opt")}" "$@"`,
    // Gives ONNX a rule that a cut breaks.
    "rule/sitecustomize.py": `import onnx
def check_model(model, **options):
    parsed = onnx.load_from_string(model) if isinstance(model, bytes) else model
    kinds = [node.op_type for node in parsed.graph.node]
    if "Sin" in kinds and "Abs" not in kinds:
        raise ValueError("Sin needs Abs")
onnx.checker.check_model = check_model
`,
  });
  await shrink(["-o", "out", "--iree", "bin", "--python", PYTHON, ...COMMAND], {
    env: { PYTHONPATH: path("rule") },
  });
  expect(result().failures).toMatchObject([{ opKinds: ["onnx.Abs", "onnx.Sin"], verified: true }]);
});

it("names the package that a given Python lacks", async () => {
  const { shrink } = workspace({
    "model.mlir": onnxFunction(T, `return %x : ${T}`),
    python: "#!/bin/sh\nexit 1",
  });
  expect(await shrink(["--iree", NEW, "--python", "./python", "--against", "jax", ...COMMAND])).toMatchObject(
    {
      exitCode: 2,
      stderr: expect.stringContaining("-m pip install jax"),
    },
  );
});
