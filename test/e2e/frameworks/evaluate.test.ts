/** Each program in `programs/` has `// GIVES:` with its results for inputs that count up from 1. */
import { readdirSync, readFileSync } from "node:fs";
import { execa } from "execa";
import { describe, expect, it, onTestFinished, vi } from "vitest";
import { FrameworkProcess } from "../../../src/toolchains/frameworks/framework-process.ts";
import { frameworkNamed } from "../../../src/toolchains/frameworks/frameworks.ts";
import { argumentsOf } from "../../../src/mlir-edit/edits/signature.ts";
import { tensorType } from "../../../src/mlir-edit/ir/types.ts";
import { readDocument } from "../../../src/mlir-edit/syntax/blobs.ts";
import { parse } from "../../../src/mlir-edit/syntax/parse.ts";
import { callOf, publicFunctions } from "../../../src/oracle/data/entry.ts";
import { withScope } from "../../../src/system/scope.ts";
import { passedElement } from "../../../src/tensors/seeded.ts";
import { countOf, elementReader, tensorOf } from "../../../src/tensors/tensor.ts";
import { needsTorch, PYTHON } from "../../support/python.ts";
import { ireeOpt } from "../../support/releases.ts";
import { workspace } from "../../support/workspace.ts";

const PROGRAMS = new URL("programs/", import.meta.url);
const read = (name) => readFileSync(new URL(name, PROGRAMS), "utf8");
const elementOf = (type) => passedElement(type, new Map());

async function callIn(text, parameters) {
  const { path } = workspace({ "generic.mlir": ireeOpt(text, "--mlir-print-op-generic") });
  const program = parse(await readDocument(path("generic.mlir")));
  const [entry] = publicFunctions(program);
  const inputs = argumentsOf(entry).map(({ type }) =>
    tensorOf(
      tensorType(type).shape.map((size) => size ?? 3),
      elementOf(type),
      (i) => i + 1,
    ),
  );
  const elements = callOf(program, entry.id).results.map(elementOf);
  return { call: { program, entry, inputs, parameters }, elements };
}

async function evaluate(process, text, { parameters, seconds, signal } = {}) {
  const { call, elements } = await callIn(text, parameters);
  return textOf(await process.evaluate(call, elements, { seconds, signal }));
}

function textOf({ outputs, error }) {
  const valuesOf = (tensor) =>
    Array.from({ length: countOf(tensor.shape) }, (_, i) => elementReader(tensor)(i));
  return error ?? outputs.map((tensor) => valuesOf(tensor).join(" ")).join("; ");
}

const inFramework = (name, work) =>
  withScope({}, (scope) => work(new FrameworkProcess(frameworkNamed(name), PYTHON, scope)));

const SAVE_PARAMETERS = `import numpy, iree.runtime
index = iree.runtime.ParameterIndex()
index.add_buffer("w", numpy.float32([10, 20]))
index.create_archive_file("w.irpa")`;

describe.each(["onnxruntime", "torch", "jax"])("%s", (framework) => {
  it("gives the results of each of its programs, or names the op that it cannot run", async (context) => {
    if (framework === "torch") needsTorch(context);
    const { dir, path } = workspace();
    await execa(PYTHON, ["-c", SAVE_PARAMETERS], { cwd: dir });
    const names = readdirSync(PROGRAMS).filter((name) => name.startsWith(framework));
    expect(names.length).toBeGreaterThan(2);
    await inFramework(framework, async (process) => {
      for (const name of names) {
        const [, form, wanted] = /^\/\/ (GIVES|SAYS): (.*)/m.exec(read(name));
        const got = await evaluate(process, read(name), { parameters: [`model=${path("w.irpa")}`] });
        expect.soft(got, name).toEqual(form === "GIVES" ? wanted : expect.stringContaining(wanted));
      }
    });
  });
});

const TORCH_ASSERT = `func.func @main(%x: !torch.vtensor<[2],f32>) -> !torch.vtensor<[2],f32> {
  %false = torch.constant.bool false
  torch.runtime.assert %false, "never true"
  return %x : !torch.vtensor<[2],f32>
}`;

const JAX_UNKNOWN_CALL = `func.func @main(%x: tensor<2xf32>) -> tensor<2xf32> {
  %y = stablehlo.custom_call @sparkle(%x) : (tensor<2xf32>) -> tensor<2xf32>
  return %y : tensor<2xf32>
}`;

const ONNX_WITHOUT_WEIGHTS = `!t = !torch.vtensor<[2],f32>
func.func @main() -> !t attributes {torch.onnx_meta.opset_version = 17 : si64} {
  %y = torch.vtensor.literal(dense_resource<__elided__> : tensor<2xf32>) : !t
  return %y : !t
}`;

/** For each framework, programs that it rejects itself and programs that never reach it, with the error of each. */
const ERRORS = {
  onnxruntime: {
    objections: [
      [read("onnxruntime-unknown-op.mlir"), /Sparkle/],
      [read("onnxruntime-wrong-shape.mlir"), /onnx.Neg gives the shape|InferenceError/],
    ],
    inconclusive: [
      // Our translation expects an opset version.
      [read("onnxruntime-wrong-shape.mlir").replace(/attributes \{.*?\}/, ""), /^KeyError: /],
      [
        read("onnxruntime-wrong-shape.mlir").replace('"onnx.Neg"', '"other.Neg"'),
        /^other.Neg is not an ONNX op$/,
      ],
      [ONNX_WITHOUT_WEIGHTS, /^the weights were left out of the file$/],
      [read("onnxruntime-parameters.mlir"), /^no --parameters file/],
    ],
  },
  torch: {
    objections: [
      [read("torch-illegal-axes.mlir"), /^torch.aten.flip: /],
      // PyTorch raises an IndexError here, as a bug in our translation could.
      [read("torch-illegal-axes.mlir").replace("int 0", "int 5"), /^torch.aten.flip: Dimension out of range/],
      [TORCH_ASSERT, /^AssertionError/],
    ],
    inconclusive: [
      [read("torch-unknown-op.mlir"), /^PyTorch has no op torch.aten.sparkle$/],
      // Our translation expects this op to have two operands.
      [
        read("torch-unknown-op.mlir").replaceAll("aten.sparkle", "overwrite.tensor.contents"),
        /^IndexError: /,
      ],
      [read("torch-parameters.mlir"), /^no --parameters file/],
    ],
  },
  jax: {
    objections: [[JAX_UNKNOWN_CALL, /^\w+Error: .*sparkle/]],
    inconclusive: [
      [read("jax-foreign-op.mlir"), /^math.tanh is not a StableHLO op$/],
      [read("jax-parameters.mlir"), /^no --parameters file/],
    ],
  },
};

it.for(Object.keys(ERRORS))(
  "tells %s's objections from our own bugs and limits",
  async (framework, context) => {
    if (framework === "torch") needsTorch(context);
    await inFramework(framework, async (process) => {
      for (const [side, cases] of Object.entries(ERRORS[framework])) {
        for (const [text, error] of cases) {
          const { call, elements } = await callIn(text);
          const wanted = { error: expect.stringMatching(error), isInconclusive: side === "inconclusive" };
          expect.soft(await process.check(call, {}), text).toEqual(wanted);
          expect.soft(await process.evaluate(call, elements, {}), text).toEqual(wanted);
        }
      }
    });
  },
);

it("restarts a framework that had to be stopped", () =>
  inFramework("onnxruntime", async (process) => {
    const finite = read("onnxruntime-subgraphs.mlir");
    expect(
      await evaluate(process, finite.replace("dense<3>", "dense<30000000000>"), { seconds: 1 }),
    ).toContain("ran out of time");
    expect(await evaluate(process, finite)).toBe("8 16; -1 -2");
  }));

it("starts a framework again that was killed from outside, and leaves no file behind", async () => {
  const {
    path,
    read: readFile,
    tmp,
  } = workspace({
    python: `#!/bin/sh\necho $$ > "@WORKSPACE@/pid"\nexec "${PYTHON}" "$@"`,
  });
  // Preparing the call makes a temporary folder too, which must not be in the one that is checked.
  const { call, elements } = await callIn(read("onnxruntime-subgraphs.mlir"));
  vi.stubEnv("TMPDIR", tmp);
  onTestFinished(() => vi.unstubAllEnvs());
  await withScope({}, async (scope) => {
    const framework = new FrameworkProcess(frameworkNamed("onnxruntime"), path("python"), scope);
    await framework.version();
    process.kill(Number(readFile("pid")), "SIGKILL");
    expect(textOf(await framework.evaluate(call, elements, {}))).toBe("8 16; -1 -2");
  });
  expect(readdirSync(tmp)).toEqual([]);
});

it.each([
  [{ budgetSeconds: 5 }, /budget/],
  [{ maxMemoryBytes: 20 << 20 }, /--max-memory/],
])("stops a framework at %j", async (limits, said) => {
  const endless = read("onnxruntime-subgraphs.mlir").replace("dense<3>", "dense<30000000000>");
  const outcome = withScope(limits, (scope) =>
    evaluate(new FrameworkProcess(frameworkNamed("onnxruntime"), PYTHON, scope), endless, {
      signal: scope.deadline,
    }),
  );
  expect(await outcome.catch(String)).toMatch(said);
});

it("objects to an ONNX program whose computed shape does not fit its data", async () => {
  const [data, shape] = ["!torch.vtensor<[2,2],f32>", "!torch.vtensor<[2],si64>"];
  const reshaping = (size) => `func.func @main(%x: ${data}) -> !torch.vtensor<[?,?],f32>
    attributes {torch.onnx_meta.opset_version = 17 : si64} {
    %a = torch.operator "onnx.Constant"() {torch.onnx.value = dense<[${size}, 1]> : tensor<2xsi64>} : () -> ${shape}
    %b = torch.operator "onnx.Constant"() {torch.onnx.value = dense<[1, -1]> : tensor<2xsi64>} : () -> ${shape}
    %c = torch.operator "onnx.Mul"(%a, %b) : (${shape}, ${shape}) -> ${shape}
    %y = torch.operator "onnx.Reshape"(%x, %c) : (${data}, ${shape}) -> !torch.vtensor<[?,?],f32>
    return %y : !torch.vtensor<[?,?],f32>
  }`;
  const [fitting, other] = await inFramework("onnxruntime", (process) =>
    Promise.all([4, 3].map(async (size) => process.check((await callIn(reshaping(size))).call, {}))),
  );
  expect([fitting.isLegal, other.error]).toEqual([true, expect.stringContaining("Reshape")]);
});
