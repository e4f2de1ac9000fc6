/** These tests ask the real onnxruntime for a program's own, exact and noisy results. */
import { execa } from "execa";
import { afterAll, beforeAll, describe, expect, it } from "vitest";
import { argumentsOf } from "../../../src/mlir-edit/edits/signature.ts";
import { tensorType } from "../../../src/mlir-edit/ir/types.ts";
import { readDocument } from "../../../src/mlir-edit/syntax/blobs.ts";
import { parse } from "../../../src/mlir-edit/syntax/parse.ts";
import { callOf, publicFunctions } from "../../../src/oracle/data/entry.ts";
import { withScope } from "../../../src/system/scope.ts";
import { passedElement } from "../../../src/tensors/seeded.ts";
import { countOf, elementReader, tensorOf } from "../../../src/tensors/tensor.ts";
import { FrameworkProcess } from "../../../src/toolchains/frameworks/framework-process.ts";
import { frameworkNamed } from "../../../src/toolchains/frameworks/frameworks.ts";
import { PYTHON } from "../../support/python.ts";
import { ireeOpt } from "../../support/releases.ts";
import { workspace } from "../../support/workspace.ts";

// All tests share one process, because starting it takes longer than any of them.
let framework, stop, stopped;
beforeAll(
  () =>
    new Promise((started) => {
      stopped = withScope({}, (scope) => {
        framework = new FrameworkProcess(frameworkNamed("onnxruntime"), PYTHON, scope);
        started();
        return new Promise((resolve) => (stop = resolve));
      });
    }),
);
afterAll(() => {
  stop();
  return stopped;
});

/**
 * Writes a function from lines such as `y: [2]f32 = Add(x, c) {axis = 0}` and `c: [2]f32 = [1.0, 2.0]`. A line without
 * `=` is an argument, `_` is an operand that is left out, and the last line gives the results.
 */
function model(lines, opset = 21) {
  const types = { _: "!torch.none" };
  const [args, ops] = [[], ["%_ = torch.constant.none"]];
  const list = (names) => names.map((name) => `%${name}`).join(", ");
  const typesOf = (names) => names.map((name) => types[name]).join(", ");
  let names;
  for (const line of lines.trim().split("\n")) {
    const [, left, right] = /^(.*?)(?: = (.*))?$/.exec(line.trim());
    const defined = [...left.matchAll(/(\w+): \[(.*?)\](\w+)/g)];
    for (const [, name, shape, element] of defined) types[name] = `!torch.vtensor<[${shape}],${element}>`;
    names = defined.map(([, name]) => name);
    const [[, , shape, element]] = defined;
    const literal = `value = dense<${right}> : tensor<${shape.replace(/(\d+),?/g, "$1x")}${element}>`;
    const [, kind = "Constant", inside = "", given = literal] =
      /^(\w+)\((.*)\) ?\{?(.*?)\}?$/.exec(right) ?? [];
    const operands = inside.match(/\w+/g) ?? [];
    const attributes = given.replace(
      /(\w+) = (\d+\b)?/g,
      (_, key, n) => `torch.onnx.${key} = ${n ? `${n} : si64` : ""}`,
    );
    const call = `"onnx.${kind}"(${list(operands)}) {${attributes}} : (${typesOf(operands)}) -> (${typesOf(names)})`;
    if (right === undefined) args.push(`${list(names)}: ${typesOf(names)}`);
    else ops.push(`${list(names)} = torch.operator ${call}`);
  }
  const opsets = `torch.onnx_meta.opset_version = ${opset} : si64, torch.onnx_meta.opset_versions = {com.microsoft = 1 : si64}`;
  return `func.func @main(${args.join(", ")}) -> (${typesOf(names)}) attributes {${opsets}} {
    ${ops.join("\n")}
    return ${list(names)} : ${typesOf(names)}
  }`;
}

const elementOf = (type) => passedElement(type, new Map());
const valuesOf = (tensor) =>
  Array.from({ length: countOf(tensor.shape) }, (_, i) => Number(elementReader(tensor)(i)));

async function callIn(text, values) {
  const { path } = workspace({ "generic.mlir": ireeOpt(text, "--mlir-print-op-generic") });
  const program = parse(await readDocument(path("generic.mlir")));
  const [entry] = publicFunctions(program);
  const inputs = argumentsOf(entry).map(({ type }, i) =>
    tensorOf(tensorType(type).shape, elementOf(type), (j) => values[i][j % values[i].length]),
  );
  return { program, entry, inputs };
}

/** Returns the own and the exact values of the last result, or the error. */
async function evaluate(text, ...values) {
  const call = await callIn(text, values);
  const elements = callOf(call.program, call.entry.id).results.map(elementOf);
  const { outputs, exact, error } = await framework.evaluate(call, elements, {}, true);
  return error ?? { own: valuesOf(outputs.at(-1)), exact: exact && valuesOf(exact.at(-1)) };
}

async function spreads(text, ...values) {
  const reply = await framework.spreads(await callIn(text, values), new Map(), {});
  return reply.error ?? reply.map(valuesOf);
}

const both = (values) => ({ own: values, exact: values });

const THROUGH_BF16 = `
  x: [2]f32
  b: [2]bf16 = Cast(x) {to = 16}
  y: [2]f32 = Cast(b) {to = 1}`;

describe("the exact run", () => {
  it("does not round at a cast to bf16", async () => {
    expect(await evaluate(model(THROUGH_BF16), [257, 259])).toEqual({ own: [256, 260], exact: [257, 259] });
  });

  it("falls back to f32 only for the op that has no f64 kernel", async () => {
    const text = model(`
      x: [1,1,1]f32
      w: [1,1,1]f32 = 2.0
      large: []f32 = 1.0e10
      c: [1,1,1]f32 = Conv(x, w)
      sum: [1,1,1]f32 = Add(c, large)
      y: [1,1,1]f32 = Sub(sum, large)`);
    expect(await evaluate(text, [3])).toEqual({ own: [0], exact: [6] });
  });

  it("keeps the precision of a program in f64 whose op has no f64 kernel", async () => {
    const text = model(`
      x: [1,1,1]f64
      y: [1,1,1]f64 = Conv(x, x)`);
    expect(await evaluate(text, [0.1])).toEqual(both([0.1 * 0.1]));
  });

  it("follows a loop, a scan and a branch, and widens their bodies", async () => {
    const text = `!b = !torch.vtensor<[],bf16>
    !v = !torch.vtensor<[2],bf16>
    !n = !torch.vtensor<[],si64>
    !c = !torch.vtensor<[],i1>
    func.func @main(%x: !b, %one: !b, %n: !n, %c: !c) -> !v attributes {torch.onnx_meta.opset_version = 17 : si64} {
      %last, %sums = torch.operator "onnx.Loop"(%n, %c, %x) : (!n, !c, !b) -> (!b, !v) {
      ^bb0(%i: !n, %go: !c, %sum: !b):
        %next = torch.operator "onnx.Add"(%sum, %one) : (!b, !b) -> !b
        torch.operator_terminator %go, %next, %next : !c, !b, !b
      }
      %gains = torch.operator "onnx.Scan"(%sums) {torch.onnx.num_scan_inputs = 1 : si64, torch.onnx.scan_input_directions = [1 : si64]} : (!v) -> !v {
      ^bb0(%each: !b):
        %gain = torch.operator "onnx.Sub"(%each, %x) : (!b, !b) -> !b
        torch.operator_terminator %gain : !b
      }
      %y = torch.operator "onnx.If"(%c) : (!c) -> !v {
        torch.operator_terminator %sums : !v
      }, {
        torch.operator_terminator %gains : !v
      }
      return %y : !v
    }`;
    expect(await evaluate(text, [256], [1], [2], [1])).toEqual({ own: [0, 0], exact: [2, 1] });
  });
});

describe("a noisy run", () => {
  it("flips a comparison only where a rounded value is at the boundary", async () => {
    const compared = (op) =>
      model(`
        x: [2]f32
        limit: []f32 = 1.0
        v: [2]f32 = ${op}(x)
        y: [2]i1 = Greater(v, limit)`);
    expect(await spreads(compared("Sqrt"), [1, 4])).toEqual([[1, 0]]);
    expect(await spreads(compared("Abs"), [1, 4])).toEqual([[0, 0]]);
  });

  it("moves only those elements of a cast that its type cannot hold", async () => {
    const [[held, between]] = await spreads(model(THROUGH_BF16), [256, 257]);
    expect(held).toBe(0);
    expect(between).toBeGreaterThan(1);
  });

  it.each([
    [
      "v: [2,1]f32, i: [2,1]si64 = TopK(x, k)",
      [
        [0, 0],
        [1, 0],
      ],
    ],
    ["i: [2,1]si64 = ArgMax(x) {axis = 1}", [[1, 0]]],
    ["i: [2,1]si64 = ArgMin(x) {axis = 1, select_last_index = 1}", [[0, 0]]],
    ["y: [2,2]f32 = Hardmax(x)", [[1, 1, 0, 0]]],
  ])("breaks only the ties that the model leaves open in %s", async (line, wanted) => {
    expect(await spreads(model(`x: [2,2]f32 \n k: [1]si64 = 1 \n ${line}`), [5, 5, 1, 2])).toEqual(wanted);
  });

  it.each([
    ["ScatterElements", "[3]si64 = [0, -3, 2]"],
    ["ScatterND", "[3,1]si64 = [[0], [0], [2]]"],
  ])("lets either update win where %s writes twice", async (op, indices) => {
    const text = model(`x: [3]f32 \n u: [3]f32 \n i: ${indices} \n y: [3]f32 = ${op}(x, i, u)`);
    expect(await spreads(text, [0], [1, 3, 2])).toEqual([[2, 0, 0]]);
  });

  it("moves a product, and leaves masks and counts as they are", async () => {
    const ending = (line) => model(`x: [2]f32 \n one: []f32 = 1.0 \n axis: []si64 = 0 \n ${line}`);
    expect(await spreads(ending("y: [2]f32 = Sub(one, x)"), [1, 0])).toEqual([[0, 0]]);
    expect(await spreads(ending("y: [2]f32 = CumSum(x, axis)"), [1, 1])).toEqual([[0, 0]]);
    const [[product]] = await spreads(ending("y: [2]f32 = Mul(x, x)"), [0.3]);
    expect(product).toBeGreaterThan(0);
  });

  it("leaves exponents, scales and computed sizes as they are", async () => {
    const text = model(`
      x: [2]f32
      two: [1]f32 = 2.0
      shape: [1]si64 = Shape(x)
      size: [1]f32 = Cast(shape) {to = 1}
      doubled: [1]f32 = Mul(size, two)
      sizes: [1]si64 = Cast(doubled) {to = 7}
      square: [2]f32 = Pow(x, two)
      four: [?]f32 = Resize(square, _, _, sizes)
      y: [?]f32 = Resize(four, _, two)`);
    const [moved] = await spreads(text, [-1, -2]);
    expect(moved).toHaveLength(8);
    expect(Math.max(...moved)).toBeLessThan(1e-3);
  });
});

it("refuses a Dropout only in training, even with a seed", async () => {
  const text = model(`
    x: [2]f32
    training: []i1
    y: [2]f32 = Dropout(x, _, training) {seed = 1}`);
  expect(await evaluate(text, [1, 2], [1])).toBe("onnx.Dropout gives random values");
  expect(await evaluate(text, [1, 2], [0])).toEqual(both([1, 2]));
});

it.each([
  [
    "y: [2]f16 = Cast(x) {to = 16}",
    "onnx.Cast: result 0 has the element type bf16, and the program says f16",
  ],
  [
    "h: [2]f16 = 1.0 \n y: [2]f32 = Add(x, h)",
    "onnx.Add needs operands of one element type, and has f32 and f16",
  ],
  ["y: [2]si32 = QuickGelu(x)", "result 0 has the element type f32, and the program says i32"],
])("names the wrong element type in %j", async (lines, error) => {
  expect(await evaluate(model(`x: [2]f32 \n ${lines}`), [1])).toBe(error);
});

describe("types of 8 and 4 bits", () => {
  it.each([
    ["f8E4M3FN", "0.0", 21, [2.25, -448]],
    ["f8E5M2", "0.0", 21, [2.5, -1024]],
    ["f8E4M3FNUZ", "0.0", 21, [2.25, -240]],
    ["f8E5M2FNUZ", "0.0", 21, [2.5, -1024]],
    ["f4E2M1FN", "0.0", 23, [2, -6]],
    ["si4", "0", 21, [2, -8]],
    ["ui4", "3", 21, [2, -3]],
  ])("quantizes to %s in the exact run too", async (type, zero, opset, wanted) => {
    const lines = `
      x: [2]f32
      scale: []f32 = 1.0
      zero: []${type} = ${zero}
      q: [2]${type} = QuantizeLinear(x, scale, zero)
      moved: [2]${type} = Transpose(q)
      y: [2]f32 = DequantizeLinear(moved, scale, zero)`;
    expect(await evaluate(model(lines, opset), [2.3, -1000])).toEqual(both(wanted));
  });

  it("takes and returns them", async () => {
    const text = model(`
      x: [2]f8E4M3FN
      y: [2]f8E5M2 = Cast(x) {to = 19}`);
    expect(await evaluate(text, [1.875, -3])).toEqual(both([2, -3]));
  });

  it("multiplies by packed weights in bf16", async () => {
    const text = model(`
      x: [1,16]bf16
      w: [1,1,8]ui8 = 169
      scale: [1]bf16 = 11.0
      y: [1,1]bf16 = MatMulNBits(x, w, scale) {K = 16, N = 1, bits = 4, block_size = 16}`);
    expect(await evaluate(text, [1, 1.0625])).toEqual({ own: [276], exact: [275] });
  });
});

it.each([
  ["bf16", THROUGH_BF16, [257, 259], "[256.0, 260.0]"],
  [
    "f16",
    "x: [2]f16 \n c: []f16 = 2048.0 \n s: [2]f16 = Add(x, c) \n y: [2]f16 = Sub(s, c)",
    [1, 3],
    "[0.0, 4.0]",
  ],
  ["an op without a kernel", "x: [1,1,1]f64 \n y: [1,1,1]f64 = Conv(x, x)", [3], "[[[9.0]]]"],
])("gives repro.py the same values for %s", async (_, lines, values, printed) => {
  const { source, inputs, files } = await framework.export(await callIn(model(lines), [values]), {});
  const script = `import numpy as np\n${source}\nprint(reference(${inputs.join(", ")})[0].tolist())`;
  const { dir } = workspace({ ...Object.fromEntries(files), "repro.py": script });
  expect((await execa(PYTHON, ["repro.py"], { cwd: dir })).stdout).toBe(printed);
});

it("multiplies bytes exactly, also on a CPU whose instruction for signed bytes saturates", async () => {
  const product = model(`
    x: [1,4]ui8
    w: [4,1]si8 = 127
    y: [1,1]si32 = MatMulInteger(x, w)`);
  expect(await evaluate(product, [255, 255, 255, 255])).toEqual(both([4 * 255 * 127]));
  const scaled = model(`
    x: [1,4]si8
    w: [4,1]si8 = -127
    one: []f32 = 1.0
    step: []f32 = 1016.0
    zero: []si8 = 0
    y: [1,1]si8 = QLinearMatMul(x, one, zero, w, one, zero, step, zero)`);
  expect(await evaluate(scaled, [126, 126, 126, 126])).toEqual(both([-63]));
});
