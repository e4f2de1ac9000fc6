import { readFileSync } from "node:fs";
import { delimiter, dirname, join } from "node:path";
import { execa } from "execa";
import { expect, it } from "vitest";
import { needsTorch, PYTHON } from "../support/python.ts";
import { ROOT, workspace } from "../support/workspace.ts";

const smallest = (name) => readFileSync(join(ROOT, "bench/corpus", name, "smallest.mlir"));
const MODELS = { "link.mlir": smallest("log10-link"), "crash.mlir": smallest("forall-crash") };
const COMPILE = 'iree.compiler.compile_str(open("link.mlir").read(), target_backends=["llvm-cpu"])';
const kindsIn = ({ failures }) => failures.map(({ kind }) => kind).sort();

it("runs a script once, through a shell too, and reduces the compile whose error it swallows", async () => {
  const { shrink, result, read } = workspace({
    ...MODELS,
    "export.py": `import iree.compiler\nopen("runs", "a").write("x")\ntry: ${COMPILE}\nexcept Exception: pass`,
    "all.sh": `"${PYTHON}" export.py`,
  });
  await shrink(["--", "sh", "all.sh"]);
  expect([kindsIn(result("all.shrink")), read("runs")]).toEqual([["linker"], "x"]);
});

it("catches a compile that takes the interpreter down", async () => {
  const { shrink, result } = workspace({
    ...MODELS,
    "export.py": `from iree.compiler.api import Session, Source
session = Session()
session.set_flags("--iree-hal-target-backends=llvm-cpu")
invocation = session.invocation()
invocation.parse_source(Source.open_file(session, "crash.mlir"))
invocation.execute()`,
  });
  await shrink(["--", PYTHON, "export.py"]);
  expect(result("export.shrink").failures).toMatchObject([{ kind: "crash", verified: true }]);
});

it("groups the failing compiles of a test run", async () => {
  const { shrink, result } = workspace({
    ...MODELS,
    "test_models.py": `import iree.compiler, pytest
@pytest.mark.parametrize("name", ["link", "crash"])
def test_file(name): iree.compiler.compile_file(name + ".mlir", target_backends=["llvm-cpu"])
def test_text(): ${COMPILE}
def test_healthy(): iree.compiler.compile_str("func.func @main() { return }", target_backends=["llvm-cpu"])`,
  });
  await shrink(["-o", "out", "--", PYTHON, "-m", "pytest"]);
  expect(result().failures.map(({ kind, jobs }) => [kind, jobs])).toEqual([
    ["linker", ["test_models.py::test_file[link]", "test_models.py::test_text"]],
    ["crash", ["test_models.py::test_file[crash]"]],
  ]);
});

it.each([
  ['raise KeyError("no such layer")', 2, /Traceback[^]*no such layer/],
  [
    'iree.compiler.compile_str("func.func @main() { return }", target_backends=["vmvx"])',
    3,
    /1 compile with IREE succeeded/,
  ],
])("makes no reproducer of a script that does %s", async (line, exitCode, said) => {
  const { shrink } = workspace({ "export.py": `import iree.compiler\n${line}` });
  expect(await shrink(["--", PYTHON, "export.py"])).toMatchObject({
    exitCode,
    stderr: expect.stringMatching(said),
  });
});

it("takes the command in an exception, and a folder of saved files", async () => {
  const { shrink, result, dir } = workspace(MODELS);
  const run = (line, env) =>
    execa(PYTHON, ["-c", `import iree.compiler; ${line}`], { cwd: dir, env, reject: false });
  const { stderr } = await run('iree.compiler.compile_file("link.mlir", target_backends=["llvm-cpu"])');
  await shrink(["-o", "pasted", "--", /Invoked with:\n(.*)/.exec(stderr)[1]]);
  const { stdout: tool } = await run('print(iree.compiler.tools.binaries.find_tool("iree-compile"))');
  await run(COMPILE, { IREE_SAVE_TEMPS: "temps" });
  await shrink(["temps"], { env: { PATH: `${dirname(tool)}${delimiter}${process.env.PATH}` } });
  expect(["pasted", "temps.shrink"].map((folder) => kindsIn(result(folder)))).toEqual([
    ["linker"],
    ["linker"],
  ]);
});

it("names the line of a PyTorch model, and writes the op back as Python", async (context) => {
  needsTorch(context);
  const { shrink, result, read, path } = workspace({
    "export.py": `import torch
from iree.turbine import aot
class Net(torch.nn.Module):
    def forward(self, x):
        x = torch.nn.functional.relu(x)
        return torch.fmod(x, 1.5).sum(0)
aot.export(Net(), torch.ones(4, 6)).compile("net.vmfb", target_backends="llvm-cpu")`,
  });
  await shrink(["-o", "out", "--", PYTHON, "export.py"]);
  const [{ dir, sites, acceptedBy }] = result().failures;
  expect([sites, acceptedBy.framework]).toEqual([
    [{ at: "export.py:6", op: "torch.aten.fmod.Scalar" }],
    "torch",
  ]);
  expect(read("out", dir, "repro.py")).toContain("torch.ops.aten.fmod.Scalar(x0, other=1.5)");
  const { stderr } = await execa(PYTHON, [path("out", dir, "repro.py")], { reject: false });
  expect(stderr).toContain("failed to legalize");
});

const LIMIT = "--iree-llvmcpu-stack-allocation-limit=131072";

it.each([
  ["on the session", `session = Session()\nsession.set_flags("${LIMIT}")`],
  ["for the whole process", `_initializeGlobalCL("name", "${LIMIT}")\nsession = Session()`],
])("keeps a flag that is set %s, and that the API does not list", async (_, lines) => {
  const { shrink, result } = workspace({
    ...MODELS,
    "export.py": `from iree.compiler.api import *
from iree.compiler.api import _initializeGlobalCL
${lines}
session.set_flags("--iree-hal-target-backends=llvm-cpu")
invocation = session.invocation()
invocation.parse_source(Source.open_file(session, "link.mlir"))
invocation.execute()`,
  });
  await shrink(["--only", "names", "--", PYTHON, "export.py"]);
  expect(result("export.shrink").failures[0].compile).toContain(LIMIT);
});

it.each([
  [
    "a PassManager",
    'PassManager.parse("builtin.module(iree-verify-input-legality)", session.context).run(ir.Module.parse(open("m.mlir").read(), session.context).operation)',
  ],
  [
    "a PassManager that is built by `add`",
    'pm = PassManager("builtin.module", session.context)\npm.add("cse")\npm.add("iree-verify-input-legality")\npm.run(ir.Module.parse(open("m.mlir").read(), session.context).operation)',
  ],
  [
    "the API",
    'invocation = session.invocation()\ninvocation.parse_source(Source.open_file(session, "m.mlir"))\ninvocation.execute_text_pass_pipeline("iree-verify-input-legality")',
  ],
])("reduces a pass pipeline that fails in %s", async (_, lines) => {
  const { shrink, result } = workspace({
    "m.mlir": `func.func @f(%x: tensor<4xf32>) -> tensor<4xf32> {
  %y = math.tanh %x : tensor<4xf32>
  %z = stablehlo.abs %y : tensor<4xf32>
  return %z : tensor<4xf32>
}`,
    "lower.py": `from iree.compiler import ir
from iree.compiler.api import Session, Source
from iree.compiler.passmanager import PassManager
session = Session()
${lines}`,
  });
  await shrink(["--", PYTHON, "lower.py"]);
  expect(result("lower.shrink").failures[0]).toMatchObject({
    tool: "iree-opt",
    neededFlags: ["--pass-pipeline=builtin.module(iree-verify-input-legality)"],
    opKinds: ["stablehlo.abs"],
    verified: true,
  });
});
