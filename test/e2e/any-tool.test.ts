import { spawnSync } from "node:child_process";
import { existsSync } from "node:fs";
import { expect, it } from "vitest";
import { needsMlirOpt } from "../support/needs.ts";
import { NEW, tool } from "../support/releases.ts";
import { program, workspace } from "../support/workspace.ts";

const PIPELINE =
  "--pass-pipeline=builtin.module(func.func(lower-affine,cse),canonicalize,one-shot-bufferize{bufferize-function-boundaries},symbol-dce)";
const grepFor = (word) => `#!/bin/sh\ngrep -q '${word}' "$1"\n`;

it.for([[PIPELINE], ["--lower-affine", "--cse", "--one-shot-bufferize", "--symbol-dce"]])(
  "reduces an mlir-opt command with %s, and installs no IREE",
  async (passes, context) => {
    const mlirOpt = needsMlirOpt(context);
    const { shrink, result, path } = workspace({ "model.mlir": program("unbufferizable") });
    await shrink(["-o", "out", "--", mlirOpt, "model.mlir", "--allow-unregistered-dialect", ...passes], {
      env: { XDG_CACHE_HOME: path("cache") },
    });
    const [failure] = result().failures;
    expect(failure).toMatchObject({
      verified: true,
      ops: { after: 1 },
      text: expect.stringContaining("demo.mystery"),
    });
    expect(failure.neededFlags.join()).toMatch(
      /^--(pass-pipeline=builtin\.module\(one-shot-bufferize\)|one-shot-bufferize)$/,
    );
    expect(existsSync(path("cache"))).toBe(false);
  },
);

it("takes the pipeline from a crash reproducer", async () => {
  const { shrink, result, path } = workspace({
    "model.mlir": program("unbufferizable").replace('"demo.mystery"(%x)', "stablehlo.abs %x"),
  });
  spawnSync(tool(NEW, "iree-opt"), [
    path("model.mlir"),
    "--pass-pipeline=builtin.module(cse,canonicalize,func.func(iree-codegen-iree-comprehensive-bufferize))",
    `--mlir-pass-pipeline-crash-reproducer=${path("crash.mlir")}`,
  ]);
  await shrink(["crash.mlir", "-o", "out", "--iree", NEW]);
  const [failure] = result().failures;
  expect(failure).toMatchObject({
    verified: true,
    ops: { after: 1 },
    compile: [expect.stringMatching(/^--pass-pipeline=[^,]*bufferize[^,]*$/)],
  });
  expect(failure.text).not.toContain("mlir_reproducer");
});

it("takes a module in an unknown syntax down to one op, what it uses and what encloses it", async () => {
  const { shrink, result, runScript } = workspace({
    "model.mlir": program("private-hal"),
    "test.sh": grepFor("acme.allocator.reserve"),
  });
  await shrink(["model.mlir", "-o", "out", "--test", "test.sh"]);
  const [failure] = result().failures;
  expect(failure.kind).toBe("script");
  expect(failure.text).toBe(`// RUN: ./test.sh %s
module attributes {acme.version = 3 : i32} {
  acme.global private @device : !acme.device
  acme.initializer {
    %c64 = acme.constant 64 : index
    %device = acme.global.load @device : !acme.device
    %scratch = acme.allocator.reserve<%device : !acme.device>
        size(%c64) : !acme.buffer
    acme.return
  }
}
`);
  expect((await runScript(`out/${failure.dir}/repro.sh`, NEW)).exitCode).toBe(1);
});

it("reduces for a script that looks for custom syntax", async () => {
  const { shrink, result } = workspace({
    "model.mlir": program("three-bugs"),
    "test.sh": grepFor("math.log10 %"),
  });
  await shrink(["model.mlir", "-o", "out", "--test", "test.sh", "--iree", NEW]);
  expect(result().failures).toMatchObject([{ verified: true, ops: { after: 1 }, notes: [] }]);
});

it("reduces an error of the verifier when --match asks for it", async () => {
  const { shrink, result } = workspace({ "model.mlir": program("three-bugs").replace("dim = 1", "dim = 5") });
  await shrink(["model.mlir", "-o", "out", "--target", "vmvx", "--iree", NEW, "--match", "iota"]);
  expect(result().failures).toMatchObject([
    { verified: true, ops: { after: 1 }, text: expect.stringContaining("dim = 5") },
  ]);
});

it.each([
  [grepFor("nowhere"), 3, "rejects the input itself"],
  ["#!/bin/sh\nexit 0\n", 2, "exits 0 for an empty module too"],
  ["grep -q log10 $1", 2, "not executable"],
  ["#!/no/such/shell\n", 2, "cannot be run"],
])("explains the script %j", async (script, status, message) => {
  const { shrink } = workspace({ "model.mlir": program("three-bugs"), "test.sh": script });
  expect(await shrink(["model.mlir", "--test", "./test.sh"])).toMatchObject({
    exitCode: status,
    stderr: expect.stringContaining(message),
  });
});
