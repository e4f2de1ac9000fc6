import { readdirSync, rmSync } from "node:fs";
import { describe, expect, it } from "vitest";
import { writeNpy } from "../../src/tensors/npy.ts";
import { tensorOf } from "../../src/tensors/tensor.ts";
import { needsVulkan } from "../support/needs.ts";
import { PYTHON } from "../support/python.ts";
import { NEW, OLD, tool } from "../support/releases.ts";
import { program, workspace } from "../support/workspace.ts";

const [CPU, VMVX, VULKAN] = ["llvm-cpu", "vmvx", "vulkan-spirv"].map(
  (target) => `--iree-hal-target-backends=${target}`,
);
const OUT = ["-o", "out", "--iree", NEW];

/** vmvx takes the maximum of a sum that has not wrapped around. The sum's operand is computed, so its data must be recorded. */
const WRAPPING = `func.func @main(%x: tensor<4xi8>, %y: tensor<4xi8>, %z: tensor<?xf32>) -> (tensor<?xf32>, tensor<4xi8>) {
  %negated = stablehlo.negate %x : tensor<4xi8>
  %barrier = util.optimization_barrier %negated : tensor<4xi8>
  %sum = stablehlo.add %barrier, %y : tensor<4xi8>
  %top = stablehlo.maximum %sum, %y : tensor<4xi8>
  %other = stablehlo.abs %z : tensor<?xf32>
  return %other, %top : tensor<?xf32>, tensor<4xi8>
}`;
const WRAPPING_FILES = {
  "model.mlir": WRAPPING,
  "x.npy": writeNpy(tensorOf([4], "i8", (i) => [1, -111, 2, 3][i])),
  "io/y.bin": Buffer.from([5, 100, 5, 5]),
  "io/flags.txt": "--input=@x.npy\r\n--input=4xi8=@y.bin\r\n--input=3xf32=-1\r\n",
};

describe("wrong values", () => {
  it("are reduced with the data that the cut values really had", async () => {
    const { shrink, result, runScript, read } = workspace(WRAPPING_FILES);
    await shrink([
      ...OUT,
      "--run",
      "--flagfile=io/flags.txt",
      "--against",
      "llvm-cpu",
      "--",
      "iree-compile",
      "model.mlir",
      VMVX,
    ]);
    const [failure] = result().failures;
    expect(failure).toMatchObject({
      kind: "numerics",
      ops: { after: 2 },
      reference: { compile: [CPU], run: failure.run },
    });
    expect(failure.run.join(" ")).toContain("--input=4xi8=-1 111 -2 -3");
    expect(read("out", failure.dir, "output.txt")).toMatch(/\[1\] is -45, not 100/);
    expect(await runScript(`out/${failure.dir}/repro.sh`, NEW)).toMatchObject({
      exitCode: 1,
      all: expect.stringContaining("does not match the expected (100)"),
    });
  });

  it("are resumed from the stored case and its inputs when the journal is lost", async () => {
    const { shrink, result, path } = workspace(WRAPPING_FILES);
    const job = [
      "--run",
      "--flagfile=io/flags.txt",
      "--against",
      "llvm-cpu",
      "--",
      "iree-compile",
      "model.mlir",
      VMVX,
    ];
    await shrink([...OUT, "--only", "results", ...job]);
    rmSync(path("out/.mlir-shrink/journal.jsonl"));
    const { stderr } = await shrink([...OUT, "--only", "ops", ...job]);
    expect(stderr).toContain("4 ops (start");
    expect(result().failures).toMatchObject([{ verified: true, ops: { before: 5, after: 2 } }]);
    expect(result().failures[0].run.join(" ")).toContain("--input=4xi8=-1 111 -2 -3");
  });

  it("give a script that passes on the release that has the fix", async () => {
    const { shrink, result, runScript } = workspace({ "model.mlir": program("grouped-conv") });
    await shrink([
      "-o",
      "out",
      "--iree",
      OLD,
      "--against",
      NEW,
      "--skip",
      "attributes",
      "--",
      "iree-compile",
      "model.mlir",
      CPU,
    ]);
    const [failure] = result().failures;
    expect(failure).toMatchObject({ compiler: OLD, reference: { compiler: NEW }, ops: { after: 1 } });
    const statuses = [];
    for (const release of [OLD, NEW])
      statuses.push((await runScript(`out/${failure.dir}/repro.sh`, release)).exitCode);
    expect(statuses).toEqual([1, 0]);
  });

  it("find their own reference from --expected_output", async () => {
    const { shrink, result } = workspace(WRAPPING_FILES);
    const run = "--flagfile=io/flags.txt --expected_output=3xf32=1 '--expected_output=4xi8=5 100 5 5'";
    await shrink([...OUT, "--run", run, "--only", "slice", "--", "iree-compile", "model.mlir", VMVX]);
    expect(result().failures).toMatchObject([{ ops: { after: 2 }, reference: { compile: [CPU] } }]);
  });

  it("keep their whole computation when no target gives the expected ones", async () => {
    const { shrink, result, path } = workspace(WRAPPING_FILES);
    await shrink([
      ...OUT,
      "--run",
      "--flagfile=io/flags.txt --expected_output=3xf32=1 --expected_output=4xi8=42",
      "--",
      "iree-compile",
      "model.mlir",
      CPU,
    ]);
    const [failure] = result().failures;
    expect(failure).toMatchObject({
      verified: true,
      ops: { after: 4 },
      notes: [
        expect.stringContaining("no reference"),
        expect.stringContaining("result 1 of the input"),
        expect.stringContaining("recorded values"),
      ],
    });
    expect(readdirSync(path("out", failure.dir))).toContain("expected-0.bin");
  });

  it("are found on Vulkan", async (context) => {
    needsVulkan(context);
    const square =
      "func.func @main(%x: tensor<3xf16>) -> tensor<3xf16> {\n%a = math.absf %x : tensor<3xf16>\n%y = arith.mulf %a, %a : tensor<3xf16>\nreturn %y : tensor<3xf16>\n}";
    const { shrink, result } = workspace({ "model.mlir": square });
    await shrink([
      ...OUT,
      "--run",
      "--input=3xf16=3,1.5,-7",
      `--against=${VULKAN} --iree-vulkan-target=valhall4`,
      "--",
      "iree-compile",
      "model.mlir",
      VULKAN,
    ]);
    expect(result().failures).toMatchObject([
      { kind: "numerics", ops: { after: 1 }, run: expect.arrayContaining(["--device=vulkan"]) },
    ]);
  });

  it("are not rounding", async () => {
    const { shrink } = workspace({ "model.mlir": program("rounding") });
    const command = ["model.mlir", "--iree", NEW, "--target", "llvm-cpu", "--against", "vmvx"];
    expect(await shrink(command)).toMatchObject({
      exitCode: 3,
      stderr: expect.stringContaining("Nothing fails"),
    });
    // The two do differ.
    expect((await shrink([...command, "--rtol", "0", "--atol", "0", "--only", "names"])).exitCode).toBe(0);
  });

  it("are not ready to file if the framework holds the reference to be the wrong side", async () => {
    // On vmvx, a sum of i8 values does not wrap before its maximum is taken.
    const { shrink, result } = workspace({
      "model.mlir": `func.func @main(%a: tensor<2xi8>, %b: tensor<2xi8>) -> tensor<2xi8> {
        %sum = stablehlo.add %a, %b : tensor<2xi8>
        %most = stablehlo.maximum %sum, %b : tensor<2xi8>
        return %most : tensor<2xi8>
      }`,
    });
    const sides = ["--target", "llvm-cpu", "--against", "vmvx", "--python", PYTHON];
    const inputs = "--run=--input=2xi8=100 --input=2xi8=100";
    const { stdout } = await shrink(["model.mlir", ...OUT, ...sides, inputs, "--only", "names"]);
    expect(result().failures[0].agreesWith).toMatch(/^JAX/);
    expect(stdout).toMatch(/Not ready to file.*The reference may be the side that is wrong/);
  });
});

it("reduces an error at run time, with seeded inputs and the device that suits each target", async () => {
  const { shrink, result, runScript } = workspace({ "model.mlir": program("bad-lookup") });
  await shrink([
    "model.mlir",
    ...OUT,
    "--run",
    "auto",
    "--target",
    "vmvx,llvm-cpu",
    "--only",
    "results,ops,support",
  ]);
  const { failures, targets } = result();
  expect(targets.map((target) => target.failures.length)).toEqual([1, 0]);
  expect(failures).toMatchObject([
    { kind: "runtime-error", message: expect.stringContaining("OUT_OF_RANGE"), ops: { after: 4 } },
  ]);
  expect(failures[0].run.join(" ")).toContain("x1xi32=900");
  expect((await runScript(`out/${failures[0].dir}/repro.sh`, NEW)).exitCode).toBe(1);
});

it.each([
  [["--run", "--input=5xi8=1 --input=4xi8=1 --input=1xf32=1"], /do not fit the signature.*input 0 is 5xi8/],
  [["--run", "--input=4xi8=1"], "takes 3 inputs, and --run has 1"],
  [["--run", "--input=4xf32=1 --input=4xi8=1 --input=1xf32=1"], /do not fit.*element type mismatch/s],
  [["--run", "--input=@missing.npy"], "Cannot read --input=@missing.npy: the file does not exist"],
  [["--run", "--function=forward"], "'forward' does not exist"],
  [["--run", "--device=nonesuch"], "device is not there"],
  [["--against=--iree-hal-target-backends=vmvx --no-such-flag"], /reference fails.*/s],
])("refuses %j", async (options, message) => {
  const { shrink } = workspace({ "model.mlir": WRAPPING });
  const { exitCode, stderr } = await shrink([
    ...options,
    "--",
    tool(NEW, "iree-compile"),
    "model.mlir",
    VMVX,
  ]);
  expect(stderr).toMatch(message);
  expect(exitCode).toBe(2);
});

const relu = (element, name = "main") => {
  const type = `!torch.vtensor<[2],${element}>`;
  return `func.func @"${name}"(%x: ${type}) -> ${type} attributes {torch.onnx_meta.opset_version = 17 : si64} {
  %y = torch.operator "onnx.Relu"(%x) : (${type}) -> ${type}
  return %y : ${type}
}`;
};
const identity = (type) => `func.func @main(%x: ${type}) -> ${type} {\n  return %x : ${type}\n}`;
const INTO_STORAGE = `func.func @main(%x: tensor<2xf32>, %out: !hal.buffer {iree.abi.output = 0 : index}) -> tensor<2xf32> {
  %y = arith.addf %x, %x : tensor<2xf32>
  return %y : tensor<2xf32>
}`;

it.each([
  [3, "--function=größe --input=2xf32=1", relu("f32", "größe")],

  [3, "--input=xf32=@one.bin", identity("tensor<f32>")],
  [3, "--input=8xi4=@one.bin", "func.func @main(%x: tensor<8xi4>) {\n  return\n}"],
  [3, "'--input=(null)'", identity("!hal.buffer")],
  [3, "--input=2xf32=1 '--input=&2xf32' --expected_output=2xf32=2", INTO_STORAGE],
  [3, "--input=2xf32=100 --expected_output=2xf32=101 --expected_rtol=0.1", relu("f32")],
  [0, "--input=2xf32=1 --expected_output=2xf32=1.00001 --equality_mode=exact", relu("f32")],
  [2, "--input=2xi32=1", relu("f32")],
  [2, `${tool(OLD, "iree-run-module")} --input=2xf32=1`, relu("f32")],
])("ends with status %i for the run %s", async (status, run, model) => {
  const { shrink } = workspace({ "model.mlir": model, "one.bin": Buffer.from([0, 0, 128, 63]) });
  const job = ["--run", run, "--only", "names", "--", "iree-compile", "model.mlir", VMVX];
  const { exitCode, stderr } = await shrink([...OUT, ...job]);
  expect(exitCode, stderr).toBe(status);
});

it.each([
  ["f32", "2.5", "3.5"],
  ["i32", "-2", "7"],
  ["tensor<2xbf16>", "2xbf16=2.5", "2xbf16=3.5"],
])("writes a script that passes once a result of type %s is right", async (type, given, expected) => {
  const model = `func.func @main(%x: ${type}, %n: i32) -> (${type}, i32) {\n  return %x, %n : ${type}, i32\n}`;
  const { shrink, result, runScript, read, write } = workspace({ "model.mlir": model });
  const run = `--input=${given} --input=1 --expected_output=${expected} --expected_output=1`;
  await shrink([...OUT, "--run", run, "--only", "names", "--", "iree-compile", "model.mlir", VMVX]);
  const script = `out/${result().failures[0].dir}/repro.sh`;
  expect((await runScript(script, NEW)).exitCode).toBe(1);
  write(script, read(script).replaceAll(`--input=${given}`, `--input=${expected}`));
  for (const release of [OLD, NEW]) expect(await runScript(script, release)).toMatchObject({ exitCode: 0 });
});

it("runs with the parameters that the compile exports, and leaves the user's file alone", async () => {
  const model = `util.global private @w = dense<[${Array.from({ length: 300 }, (_, i) => `${i}.0`)}]> : tensor<300xf32>
  func.func @main(%x: tensor<300xf32>) -> tensor<300xf32> {
    %w = util.global.load @w : tensor<300xf32>
    %y = arith.addf %x, %w : tensor<300xf32>
    return %y : tensor<300xf32>
  }`;
  const { shrink, read } = workspace({ "model.mlir": model, "build/w.irpa": "mine" });
  const run = "iree-run-module --parameters=model=build/w.irpa --input=300xf32=1";
  const command = ["iree-compile", "model.mlir", VMVX, "--iree-parameter-export=model=build/w.irpa"];
  const { exitCode } = await shrink([...OUT, "--run", run, "--", ...command]);
  expect([exitCode, read("build/w.irpa")]).toEqual([3, "mine"]);
});
