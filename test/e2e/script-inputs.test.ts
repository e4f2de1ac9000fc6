import { readdirSync } from "node:fs";
import { expect, it } from "vitest";
import { prepare } from "../../src/input/job.ts";
import { load } from "../../src/input/load.ts";
import { planRun } from "../../src/input/run.ts";
import { captureCompiles } from "../../src/input/script/capture.ts";
import { reopenOrigin } from "../../src/session/origin.ts";
import { openSession } from "../../src/session/session.ts";
import { withScope } from "../../src/system/scope.ts";
import { countOf, elementReader } from "../../src/tensors/tensor.ts";
import { typeText } from "../../src/tensors/text.ts";
import { needsTorch, PYTHON } from "../support/python.ts";
import { NEW, tool } from "../support/releases.ts";
import { workspace } from "../support/workspace.ts";

function described(tensor) {
  if (tensor.verbatim) return tensor.verbatim + tensor.data.toString("hex");
  const values = Array.from({ length: countOf(tensor.shape) }, (_, i) => elementReader(tensor)(i));
  return `${typeText(tensor)}=${values.join(" ")}`;
}

async function callOfJob(job, scope, output) {
  const { runner } = await openSession(job, scope, { output });
  const { program } = await load(job, runner, scope.signal);
  const { inputsFrom, call } = planRun(job.run, program, job.compiler.flags).plan;
  return [inputsFrom, call.function, ...(inputsFrom === "made-up" ? [] : call.inputs.map(described))];
}

/** Runs a script, and returns for each of its compiles where the inputs come from, the function, and the inputs. */
function callsOf(script, run = "auto") {
  const { dir, path, read } = workspace({ "export.py": `${script}\nopen("ended", "w").write("yes")` });
  const options = { command: [PYTHON, "export.py"], cwd: dir, run };
  return withScope(options, async (scope) => {
    const { compiles } = await captureCompiles(options, path("store"), scope);
    if (!script.includes("os.abort")) expect(read("ended")).toBe("yes");
    const calls = [];
    for (const [i, compile] of compiles.entries())
      calls.push(await callOfJob(await prepare({ ...options, ...compile }, scope), scope, path(`out-${i}`)));
    return calls;
  });
}

const IREE = `import os, subprocess, numpy as np, iree.compiler as ic, iree.runtime as rt
def function(name, type, op="arith.mulf"):
    return f"func.func @{name}(%a: {type}) -> {type} {{ %0 = {op} %a, %a : {type}\\n return %0 : {type} }}\\n"
def compiled(text, **options): return ic.compile_str(text, target_backends=["vmvx"], **options)
def loaded(module): return rt.load_vm_flatbuffer(module, driver="local-task")
def floats(*values): return np.array(values, np.float32)
PAIR = "tensor<2xf32>"
`;

it("gives each compile the inputs and the function of its own run", async () => {
  const calls = await callsOf(`${IREE}
from iree.compiler.api import Output, Session, Source
first = compiled(function("main", PAIR) + function("other", PAIR))
compiled(function("main", PAIR, "arith.addf"), output_file="second.vmfb")
compiled(function("main", PAIR, "arith.subf"))
session = Session()
session.set_flags("--iree-hal-target-backends=vmvx")
def through_api(op, output):
    invocation = session.invocation()
    invocation.parse_source(Source.wrap_buffer(session, function("main", "tensor<?xf32>", op).encode()))
    invocation.execute()
    invocation.output_vm_bytecode(output)
    return output.keep()
in_memory = through_api("arith.addf", Output.open_membuffer())
through_api("arith.mulf", Output.open_file("fifth.vmfb"))

loaded(bytes(in_memory.map_memory())).main(floats(7, 8, 9))
rt.load_vm_flatbuffer_file("fifth.vmfb", driver="local-task").main(floats(6))
x = rt.asdevicearray(rt.get_device("local-task"), floats(3, 4))
rt.load_vm_flatbuffer_file("second.vmfb", driver="local-task").main(x)
assert not x.is_host_accessible
other = loaded(first).other
assert list(other(floats(1, 0, 2)[::2]).to_host()) == [1, 4]
other(floats(5, 5))`);
  expect(calls).toEqual([
    ["script-call", "other", "2xf32=1 2"],
    ["script-call", "main", "2xf32=3 4"],
    ["made-up", "main"],
    ["script-call", "main", "3xf32=7 8 9"],
    ["script-call", "main", "1xf32=6"],
  ]);
});

it("takes the run that the script dies in, and no run whose inputs do not fit", async () => {
  const calls = await callsOf(`${IREE}
try: loaded(compiled(function("main", PAIR, "arith.addf"))).main(np.ones(2, np.int32))
except Exception: pass
main = loaded(compiled(function("main", PAIR))).main
main(floats(1, 2))
rt.FunctionInvoker._invoke = lambda *args: os.abort()
main(floats(3, 4))`);
  expect(calls).toEqual([
    ["made-up", "main"],
    ["script-call", "main", "2xf32=3 4"],
  ]);
});

it("reads the inputs of iree-run-module, from files that the script then removes", async () => {
  const calls = await callsOf(`${IREE}
compiled("""func.func @f(%a: tensor<2xf32>, %b: i32, %c: tensor<2xi4>) -> i32 { return %b : i32 }""", output_file="m.vmfb")
np.save("x.npy", floats(1, 2))
open("q.bin", "wb").write(b"\\x21")
open("flags", "w").write("--input=7\\n--input=2xi4=@q.bin")
runner = ${JSON.stringify(tool(NEW, "iree-run-module"))}
subprocess.run([runner, "--module=m.vmfb", "--function=f", "--input=@x.npy", "--flagfile=flags"], check=True)
os.remove("x.npy")`);
  expect(calls).toEqual([["script-call", "f", "2xf32=1 2", "i32=7", "2xi4=@21"]]);
});

it("lets the --input flags win over the script's", async () => {
  const script = `${IREE}loaded(compiled(function("main", PAIR))).main(floats(1, 2))`;
  expect(await callsOf(script, "--input=2xf32=9")).toEqual([["flags", "main", "2xf32=9 9"]]);
});

it("records no inputs unless results are checked", async () => {
  const { dir, path } = workspace({
    "export.py": `${IREE}import glob, sitecustomize
loaded(compiled(function("main", PAIR))).main(floats(1, 2))
for file in glob.glob(os.path.dirname(sitecustomize.__file__) + "/values/*/*"): open("recorded", "w")
compiled("not a program")`,
  });
  const isRecorded = async (run) => {
    const options = { command: [PYTHON, "export.py"], cwd: dir, run };
    await withScope(options, (scope) => captureCompiles(options, path("store"), scope));
    return readdirSync(dir).includes("recorded");
  };
  expect([await isRecorded(undefined), await isRecorded("auto")]).toEqual([false, true]);
});

it("follows JAX's examples to their compiles, without static and unused arguments", async () => {
  const calls = await callsOf(`${IREE}import jax, jax.numpy as jnp
def f(tree, unused, power, *, scale): return (tree["b"] - tree["a"]) ** power * scale
def arguments(n): return {"b": jnp.array([n, 2], jnp.bfloat16), "a": np.array([3., 4.])}, jnp.ones(2), 2
jitted = jax.jit(f, static_argnums=2)
first, second = (jitted.lower(*arguments(n), scale=0.5) for n in (1, 5))
exported = jax.export.export(jax.jit(jnp.negative))(floats(6, 7))
abstract = jax.jit(jnp.abs).lower(jax.ShapeDtypeStruct((2,), np.float32))
changed = jax.jit(jnp.square).lower(jnp.array([8, 9]))
assert "mlir_shrink" not in first.as_text(debug_info=True)
compiled(first.as_text(debug_info=True))
compiled(str(second.compiler_ir()))
compiled(abstract.as_text())
compiled(exported.mlir_module())
compiled("// edited\\n" + changed.as_text())
compiled(function("main", "tensor<2xi32>", "arith.addi"))`);
  expect(calls).toEqual([
    ["script-example", "main", "2xf32=3 4", "2xbf16=1 2", "f32=0.5"],
    ["script-example", "main", "2xf32=3 4", "2xbf16=5 2", "f32=0.5"],
    ["made-up", "main"],
    ["script-example", "main", "2xf32=6 7"],
    ["script-example", "main", "2xi32=8 9"],
    ["made-up", "main"],
  ]);
});

it("makes up inputs if it cannot tell which of two exports a compile has", async () => {
  const calls = await callsOf(`${IREE}import jax, jax.numpy as jnp
first, second = jax.jit(jnp.abs).lower(floats(1, 2)), jax.jit(jnp.negative).lower(floats(3, 4))
compiled("// edited\\n" + first.as_text())`);
  expect(calls).toEqual([["made-up", "main"]]);
});

const TORCH = `${IREE}import torch
from iree.turbine import aot
def module(forward): return type("Net", (torch.nn.Module,), {"forward": forward})()
def build(exported): exported.compile(None, target_backends="vmvx")
def pair(a, b, **options): return torch.tensor([a, b], **options)
`;

it("follows PyTorch's examples to their compiles", async (context) => {
  needsTorch(context);
  const calls = await callsOf(`${TORCH}
def forward(self, tree, power, y, z): return (tree["b"] - tree["a"]) ** power + y.sum() - z.float()
tree = {"b": pair(1., 2.), "a": pair(3., 4., requires_grad=True)}
keywords = {"z": pair(5, 6, dtype=torch.bfloat16), "y": torch.tensor([[1., 2.], [3., 4.]]).T}
mixed = aot.export(module(forward), args=(tree, 2), kwargs=keywords)

negate = module(lambda self, x: -x)
x = pair(1., 2.)
program = torch.export.export(negate, (x,))
x.add_(10).resize_(8)
early = aot.export(program.run_decompositions({}))
saved, printed = (aot.export(negate, args=(pair(n, n),)) for n in (3., 4.))
meta = aot.export(negate, args=(torch.empty(2, device="meta"),))
dynamic = aot.export(negate, args=(torch.arange(3),), dynamic_shapes={"x": {0: torch.export.Dim("n")}})
small = aot.export(module(lambda self, x: x), args=(pair(0.5, 2.).to(torch.float8_e4m3fn),))

build(mixed)
build(early)
saved.save_mlir("saved.mlirbc")
ic.compile_file("saved.mlirbc", target_backends=["vmvx"])
compiled(str(printed.mlir_module))
build(meta)
build(dynamic)
build(small)`);
  expect(calls).toEqual([
    ["script-example", "main", "2xf32=1 2", "2xf32=3 4", "2xbf16=5 6", "2x2xf32=1 3 2 4"],
    ["script-example", "main", "2xf32=1 2"],
    ["script-example", "main", "2xf32=3 3"],
    ["script-example", "main", "2xf32=4 4"],
    ["made-up", "main"],
    ["script-example", "main", "3xi64=0 1 2"],
    ["script-example", "main", "2xf8E4M3FN=0.5 2"],
  ]);
});

it("takes the example of the chosen function, as it was before the script changed it", async (context) => {
  needsTorch(context);
  const script = `${TORCH}
builder = aot.FxProgramsBuilder(torch.nn.Identity())
cache = pair(1., 2.)
@builder.export_program(args=(cache,))
def prefill(model, cache): return cache.add_(1) * 2
cache.add_(5)
@builder.export_program(args=(cache,))
def decode(model, cache): return cache * 3
build(aot.export(builder))`;
  expect(await callsOf(script, "--function=prefill")).toEqual([["script-example", "prefill", "2xf32=1 2"]]);
});

it("takes the example of an ONNX export through its import", async (context) => {
  needsTorch(context);
  const calls = await callsOf(`${TORCH}
net = module(lambda self, x, y, z: x - y * z)
torch.onnx.export(net, (pair(1., 2.),), "net.onnx", kwargs={"z": pair(5., 6.), "y": pair(3., 4.)}, dynamo=False)
subprocess.run([${JSON.stringify(PYTHON)}, "-m", "iree.compiler.tools.import_onnx", "net.onnx", "-o", "net.mlir"], check=True)
ic.compile_file("net.mlir", target_backends=["vmvx"])`);
  expect(calls).toEqual([["script-example", "main_graph", "2xf32=1 2", "2xf32=3 4", "2xf32=5 6"]]);
});

const LOGSIGMOID = `import torch
from iree.turbine import aot
open("runs", "a").write("x")
class Net(torch.nn.Module):
    def forward(self, x): return torch.nn.functional.logsigmoid(x + 1)
def build(x): aot.export(Net(), args=(x,)).compile("net.vmfb", target_backends="llvm-cpu")
`;

it("finds a bug that only the script's inputs show, and keeps them for a later run", async (context) => {
  needsTorch(context);
  const { shrink, result, read, path } = workspace({
    "export.py": `${LOGSIGMOID}build(torch.full((4,), -300.))`,
  });
  const command = ["--against", "torch", "--", PYTHON, "export.py"];
  await shrink(command);
  const { exitCode } = await shrink(["--explain", ...command]);
  const [failure] = result("export.shrink").failures;
  expect([exitCode, read("runs"), !!failure.explanation]).toEqual([0, "x", true]);
  expect(failure.text).toContain("log_sigmoid");
  expect(failure.keepsData).toBe(true);

  const reopened = await withScope({}, async (scope) => {
    const job = await reopenOrigin(path("export.shrink"), scope, true);
    return [job.label, ...(await callOfJob(job, scope, path("other")))];
  });
  expect(reopened).toEqual([
    "the compile at export.py:6",
    "script-example",
    "main",
    "4xf32=-300 -300 -300 -300",
  ]);
});

it("judges each job of a batch on its own inputs", async (context) => {
  needsTorch(context);
  const { shrink, result } = workspace({
    "export.py": `${LOGSIGMOID}build(torch.ones(4))\nbuild(torch.full((4,), -300.))`,
  });
  await shrink(["--against", "torch", "--", PYTHON, "export.py"]);
  const { jobs, failures } = result("export.shrink");
  expect([jobs.length, failures.map((failure) => failure.jobs)]).toEqual([2, [[jobs[1].name]]]);
});
