import { execa } from "execa";
import { expect, it } from "vitest";
import { needsTorch, PYTHON } from "../../support/python.ts";
import { NEW } from "../../support/releases.ts";
import { ROOT, workspace } from "../../support/workspace.ts";

const FLAGS = ["--iree-hal-target-backends=llvm-cpu"];

/** `export.py` saves the model. Given a file, it compiles and runs that, or the model as patch.py makes it. */
const exporter = (body) => `import sys, numpy as np, torch
from iree import compiler, runtime
from iree.turbine import aot

class Net(torch.nn.Module):
    def forward(self, x):
        return ${body}

program = torch.export.export(Net(), (torch.ones(4, 6),), dynamic_shapes=({0: torch.export.Dim("n")},))
if len(sys.argv) == 1:
    sys.exit(aot.export(program).save_mlir("model.mlirbc"))

sys.path.insert(0, "out")
import patch
program = program.run_decompositions(aot.current_aot_decompositions() | patch.DECOMPOSITIONS)
for text in (open(sys.argv[1]).read(), str(aot.export(program).mlir_module)):
    module = runtime.load_vm_flatbuffer(compiler.compile_str(text, target_backends=["llvm-cpu"]), driver="local-sync")
    x = torch.randn(9, 6) * 60
    np.testing.assert_allclose(module.main(x.numpy()).to_host(), Net()(x), 1e-4, 1e-4)
`;

it("patches each blocker, also the wrong values that only show then, and writes a patch.py that works", async (context) => {
  needsTorch(context);
  const body =
    "torch.nn.functional.logsigmoid(torch.diff(x) * -200) + torch.log10(x.abs() + 1)[:, 1:] + x.diff()";
  const { dir, shrink, result, read } = workspace({ "export.py": exporter(body) });
  await execa(PYTHON, ["export.py"], { cwd: dir });
  const options = ["-o", "out", "--patch", "--iree", NEW, "--python", PYTHON];
  const { stdout } = await shrink([...options, "--", "iree-compile", "model.mlirbc", ...FLAGS]);

  const { patch, failures } = result();
  expect(patch).toMatchObject({
    file: "patched.mlir",
    compile: FLAGS,
    passes: true,
    checkedAgainst: "torch",
    left: [],
  });
  expect(patch.changes).toMatchObject([
    { failure: failures[0].dir, how: "torch.aten.diff as PyTorch defines it", sites: 2, isInScript: true },
    { how: "torch.aten.log10 from log", sites: 1, isInScript: true },
    { failure: expect.stringMatching(/^3-/), how: expect.stringContaining("log_sigmoid"), isInScript: true },
  ]);
  expect(stdout).toMatch(/- %0 = torch\.aten\.log10 .*\n {2}\+ %0 = torch\.aten\.log /);
  expect(read("out/patched.mlir")).toMatch(/loc\(".*export\.py":7/);
  expect(read("out/report.html")).toContain("gives the values of PyTorch");
  await execa(PYTHON, ["export.py", "out/patched.mlir"], { cwd: dir });
});

it("has only identities that agree with the ops that they stand for", async (context) => {
  needsTorch(context);
  const { stdout } = await execa(PYTHON, ["-B", "test/e2e/patch/identities.py"], { cwd: ROOT });
  expect(stdout).toBe("");
});
