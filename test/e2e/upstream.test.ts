/** LLVM's own tools: pipelines, lit tests, miscompiles, and functions of other dialects. */
import { readdirSync, readFileSync, realpathSync } from "node:fs";
import { delimiter, dirname, join } from "node:path";
import { execa } from "execa";
import { expect, it } from "vitest";
import { needsMlirOpt } from "../support/needs.ts";
import { ROOT, workspace } from "../support/workspace.ts";

const report = (name, file = "input") =>
  readFileSync(join(ROOT, "bench/upstream", name, `${file}.mlir`), "utf8");

/** A workspace that has MLIR's tools on PATH under their plain names. */
function withMlir(context, files) {
  const bin = dirname(realpathSync(needsMlirOpt(context)));
  const env = { PATH: [bin, process.env.PATH].join(delimiter) };
  const library = readdirSync(join(bin, "../lib")).find((name) =>
    name.startsWith("libmlir_c_runner_utils.so"),
  );
  const runner = `mlir-runner -e main -entry-point-result=void -shared-libs=${join(bin, "../lib", library)}`;
  const space = workspace(files);
  return {
    ...space,
    shrink: (...args) => space.shrink(["-o", "out", ...args], { env }),
    bash: (script) => execa("bash", [space.path(script)], { env, reject: false, all: true }),
    running: (passes) => `mlir-opt m.mlir ${passes} -test-lower-to-llvm | ${runner}`,
  };
}

it("keeps only the stage and the pass of a pipeline that fail, and writes an issue for LLVM", async (context) => {
  const { shrink, result, read } = withMlir(context, { "m.mlir": report("range-of-mod-zero") });
  const { stdout } = await shrink(
    "--",
    "mlir-opt -cse < m.mlir | sed s/foo/bar/ | mlir-opt -symbol-dce -arith-int-range-narrowing | mlir-translate --mlir-to-llvmir",
  );
  const [failure] = result().failures;
  expect(failure.text).toMatch(/^\/\/ RUN: mlir-opt %s -arith-int-range-narrowing -o \/dev\/null\n/);
  expect(failure.ops.after).toBeLessThanOrEqual(2);
  expect(stdout).toContain("--repo llvm/llvm-project --title '[mlir] arith-int-range-narrowing");
  expect(read("out", failure.dir, "issue.md")).toMatch(/### Version\n\n```text\n.*LLVM version/);
  expect(read("out", failure.dir, "issue.md")).not.toMatch(/iree|target/i);
});

it("keeps the stage that writes what the next one cannot parse", async (context) => {
  const { shrink, result, bash } = withMlir(context, {
    "m.mlir": `func.func @f(%m: memref<4xf32>, %i: index) -> f32 {
      %t = bufferization.to_tensor %m : memref<4xf32> to tensor<4xf32>
      %e = tensor.extract %t[%i] : tensor<4xf32>
      %s = arith.addf %e, %e : f32
      return %s : f32
    }`,
  });
  await shrink(
    "--",
    "sh",
    "-c",
    "mlir-opt m.mlir -test-lower-to-llvm > low.mlir && mlir-translate low.mlir --mlir-to-llvmir",
  );
  const [failure] = result().failures;
  expect(failure).toMatchObject({
    compile: ["-test-lower-to-llvm"],
    laterStages: [["mlir-translate", "--mlir-to-llvmir"]],
  });
  expect(await bash(`out/${failure.dir}/repro.sh`)).toMatchObject({
    exitCode: 1,
    all: expect.stringContaining("to_tensor"),
  });
});

it("runs a lit test by its RUN line, and explains its failing chunk", async (context) => {
  const { shrink, result, read } = withMlir(context, { "t.mlir": report("extui-of-tensor") });
  const { stderr } = await shrink("t.mlir", "--explain");
  expect(stderr).toMatch(/chunk that starts at line \d+/);
  const [failure] = result().failures;
  expect(failure).toMatchObject({
    ops: { after: 1 },
    notes: [],
    explanation: { pass: "convert-arith-to-spirv" },
  });
  expect(read("out", failure.dir, "pass.mlir")).toContain("arith.extui");
});

const HEALTHY = "func.func @f() {\n  return\n}\n";

it.for([
  ["| FileCheck %s", "exit 1", 2, "what fails is FileCheck"],
  ["| FileCheck %s", "grep -q func.func", 3, "Nothing fails"],
  ["-verify-diagnostics\n// expected-error @+1 {{absent}}", "", 2, "Only --verify-diagnostics fails"],
])(
  "answers a lit test that ends in %j, where FileCheck does %j",
  async ([end, check, status, message], context) => {
    const { shrink, path } = workspace({
      "t.mlir": `// RUN: mlir-opt %s ${end}\n${HEALTHY}`,
      "bin/FileCheck": `#!/bin/sh\n${check}\n`,
    });
    const PATH = [path("bin"), dirname(realpathSync(needsMlirOpt(context))), process.env.PATH].join(
      delimiter,
    );
    expect(await shrink(["t.mlir"], { env: { PATH } })).toMatchObject({
      exitCode: status,
      stderr: expect.stringContaining(message),
    });
  },
);

it.for([
  ["lift-cf-to-scf{gone=1}", 0, "cannot read some options"],
  ["no-such-pass", 2, "cannot read the pipeline that is stored in the crash reproducer"],
])(
  "repairs or explains a crash reproducer with the pipeline %s",
  async ([pass, status, message], context) => {
    const options = `{-# external_resources: { mlir_reproducer: { pipeline: "builtin.module(${pass})",\n verify_each: true } } #-}`;
    const { shrink } = withMlir(context, { "crash.mlir": report("spirv-loop", "smallest") + options });
    expect(await shrink("--", "mlir-opt", "--run-reproducer", "crash.mlir")).toMatchObject({
      exitCode: status,
      stderr: expect.stringContaining(message),
    });
  },
);

it("reduces a miscompile to its pass, and to a program that sets all that it reads", async (context) => {
  const { shrink, result, bash, running } = withMlir(context, {
    "m.mlir": report("hoist-from-empty-loop", "smallest"),
  });
  await shrink(
    "--explain",
    "--against",
    running(""),
    "--",
    running("-cse -affine-loop-invariant-code-motion -symbol-dce"),
  );
  const [failure] = result().failures;
  expect(failure).toMatchObject({
    kind: "miscompile",
    verified: true,
    neededFlags: ["-affine-loop-invariant-code-motion"],
    explanation: { pass: "affine-loop-invariant-code-motion" },
  });
  expect(failure.text).toMatch(/dense<3>|affine\.store[^]*affine\.store/);
  expect(failure.text).not.toContain("/usr/");
  expect(await bash(`out/${failure.dir}/repro.sh`)).toMatchObject({
    exitCode: 1,
    all: expect.stringContaining("output line 1 is 42, not"),
  });
});

it.for([
  [
    "reads unset memory",
    (text) => text.replace(/affine\.store %a.*/, "").replace("alloc(", "alloca("),
    "memory that it has not set",
  ],
  [
    "reads out of bounds",
    (text) => text.replaceAll("memref<i32>", "memref<1xi32>").replaceAll("%m[]", "%m[1]"),
    "out of bounds",
  ],
])("does not call it a miscompile when the program %s", async ([, change, message], context) => {
  const { shrink, running } = withMlir(context, {
    "m.mlir": change(report("hoist-from-empty-loop", "smallest")),
  });
  expect(
    await shrink("--against", running(""), "--", running("-affine-loop-invariant-code-motion")),
  ).toMatchObject({ exitCode: 2, stderr: expect.stringContaining(message) });
});

it.for([
  [
    "llvm.func",
    `llvm.func @f(%a: i32) -> i32 {
     %0 = llvm.add %a, %a : i32
     %1 = llvm.sitofp %0 : i32 to f32
     %2 = llvm.intr.sqrt(%1) : (f32) -> f32
     %3 = llvm.fptosi %2 : f32 to i32
     llvm.return %3 : i32 }
   llvm.func @g(%a: i32) -> i32 {
     %0 = llvm.call @f(%a) : (i32) -> i32
     llvm.return %0 : i32 }`,
    3,
  ],
  [
    "spirv.func",
    `spirv.module Logical GLSL450 { spirv.func @f(%a: i32) -> i32 "None" {
     %0 = spirv.ConvertSToF %a : i32 to f32
     %1 = spirv.GL.Sqrt %0 : f32
     %2 = spirv.ConvertFToS %1 : f32 to i32
     spirv.ReturnValue %2 : i32 } }`,
    4,
  ],
  [
    "affine loops",
    `func.func @f(%m: memref<4x4xf32>) {
     affine.for %i = 0 to 4 { affine.parallel (%j) = (0) to (4) {
       %0 = affine.load %m[%i, %j] : memref<4x4xf32>
       %1 = math.sqrt %0 : f32
       affine.store %1, %m[%i, %j] : memref<4x4xf32> } }
     return }`,
    1,
  ],
  [
    "an unknown dialect",
    `"toy.func"() <{function_type = (i32) -> (), sym_name = "f"}> ({
     ^bb0(%a: i32):
       %0 = "toy.cast"(%a) : (i32) -> f32
       "toy.repeat"() ({
         %1 = "toy.sqrt"(%0) : (f32) -> f32
         "toy.print"(%1) : (f32) -> ()
       }) : () -> ()
       "toy.return"() : () -> ()
     }) : () -> ()`,
    3,
  ],
])("cuts one op out of %s, for a script that exits with 137", async ([, text, ops], context) => {
  const { shrink, result } = withMlir(context, {
    "m.mlir": text,
    "test.sh": '#!/bin/sh\ngrep -qi sqrt "$1" || exit 137\n',
  });
  await shrink("m.mlir", "--test", "test.sh");
  expect(result().failures).toMatchObject([{ verified: true, ops: { after: ops } }]);
});
