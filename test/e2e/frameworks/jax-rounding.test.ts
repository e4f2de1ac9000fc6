/** These tests check the three runs of a StableHLO program: as it is written, in f64, and with noise. */
import { execa } from "execa";
import { describe, expect, it } from "vitest";
import { argumentsOf } from "../../../src/mlir-edit/edits/signature.ts";
import { tensorType } from "../../../src/mlir-edit/ir/types.ts";
import { readDocument } from "../../../src/mlir-edit/syntax/blobs.ts";
import { parse } from "../../../src/mlir-edit/syntax/parse.ts";
import { callOf, publicFunctions } from "../../../src/oracle/data/entry.ts";
import { withScope } from "../../../src/system/scope.ts";
import { countOf, elementReader, tensorOf } from "../../../src/tensors/tensor.ts";
import { FrameworkProcess } from "../../../src/toolchains/frameworks/framework-process.ts";
import { frameworkNamed } from "../../../src/toolchains/frameworks/frameworks.ts";
import { PYTHON } from "../../support/python.ts";
import { ireeOpt, NEW } from "../../support/releases.ts";
import { workspace } from "../../support/workspace.ts";

const valuesOf = (tensor) =>
  Array.from({ length: countOf(tensor.shape) }, (_, i) => Number(elementReader(tensor)(i)));

/** Returns the program that JAX writes for a Python function, whose arguments are f32 vectors of these lengths. */
async function lowered(source, ...lengths) {
  const script = `import jax, jax.numpy as jnp
from jax import lax
bf16, f32 = jnp.bfloat16, jnp.float32
print(jax.jit(${source}).lower(*map(jnp.zeros, [${lengths}])).as_text())`;
  return (await execa(PYTHON, ["-c", script])).stdout;
}

/** Calls `work` with JAX, a call of the program on these values, and the element types of its results. */
async function inJax(text, values, work) {
  const { path } = workspace({ "generic.mlir": ireeOpt(text, "--mlir-print-op-generic") });
  const program = parse(await readDocument(path("generic.mlir")));
  // JAX writes the comparator of a custom call as a public function in front of `main`.
  const entry = publicFunctions(program).at(-1);
  const inputs = argumentsOf(entry).map(({ type }, i) =>
    tensorOf(tensorType(type).shape, tensorType(type).element, (at) => values[i][at]),
  );
  const elements = callOf(program, entry.id).results.map((type) => tensorType(type).element);
  return withScope({}, (scope) =>
    work(new FrameworkProcess(frameworkNamed("jax"), PYTHON, scope), { program, entry, inputs }, elements),
  );
}

const resultsOf = (text, ...values) =>
  inJax(text, values, async (jax, call, elements) => {
    const { outputs, exact, error } = await jax.evaluate(call, elements, {}, true);
    expect(error).toBeUndefined();
    return { own: outputs.map(valuesOf), exact: exact.map(valuesOf) };
  });

const spreadsOf = (text, values, narrowed = []) =>
  inJax(text, values, async (jax, call) => {
    const spreads = await jax.spreads(call, new Map(narrowed), {});
    expect(spreads.error).toBeUndefined();
    return spreads.map(valuesOf);
  });

/** Runs a function of JAX with noise, and returns a 1 for each element that has moved by more than `least`. */
async function movedIn(source, values, least = 0) {
  const spreads = await spreadsOf(await lowered(source, ...values.map(({ length }) => length)), values);
  return spreads.map((spread) => spread.map((distance) => Number(distance > least)).join(""));
}

/** The square of this bf16 value needs more bits than bf16 has. */
const PI = 3.140625;
const SQUARE = "lambda x: (x.astype(bf16) * x.astype(bf16)).astype(f32)";

describe("the run as written and the exact run", () => {
  it("rounds after each op only in the run as written", async () => {
    expect(await resultsOf(await lowered(SQUARE, 1), [PI])).toEqual({ own: [[9.875]], exact: [[PI * PI]] });
  });

  it("widens loops, complex numbers and a dot with an algorithm", async () => {
    const source = `lambda x: (
      lax.fori_loop(0, 3, lambda _, y: y + x[1].astype(bf16), x[0].astype(bf16)).astype(f32),
      jnp.fft.fft(x).real[0],
      jnp.dot(x, jnp.ones(2), precision="F32_F32_F32"),
    )`;
    const small = 2 ** -30;
    expect(await resultsOf(await lowered(source, 2), [1, small])).toEqual({
      own: [[1], [1], [1]],
      exact: [[1 + 3 * small], [1 + small], [1 + small]],
    });
  });

  it("keeps the types of quantization, of ops on bits, and of custom calls", async () => {
    const source = `lambda x: (
      x.astype(jnp.float8_e4m3fn).astype(f32),
      lax.reduce_precision(x, 8, 1),
      lax.bitcast_convert_type(x, jnp.int32),
      jnp.nextafter(x, jnp.inf),
      lax.approx_max_k(x, 1)[0],
    )`;
    const { own, exact } = await resultsOf(await lowered(source, 1), [PI]);
    expect(exact).toEqual([[3.25], [3], [0x40490000], [PI + 2 ** -22], [PI]]);
    expect(own).toEqual(exact);
  });

  it("compares the values of jax.random, which are not left to the compiler", async () => {
    const { own, exact } = await resultsOf(
      await lowered("lambda: jax.random.uniform(jax.random.key(1), (3,))"),
    );
    expect(new Set(own[0]).size).toBe(3);
    expect(exact).toEqual(own);
  });
});

describe("noisy runs", () => {
  it("moves a comparison at its boundary only if an op before it rounds", async () => {
    const source =
      "lambda x, y: (x * 0.1 > y * 0.1, jnp.floor(jnp.abs(-x)) >= y, x >= x.max(), x * 2 - y > y)";
    const values = [
      [3, 5],
      [3, 1],
    ];
    expect(await movedIn(source, values)).toEqual(["10", "00", "00", "00"]);
  });

  it("moves a cast only where the type cannot hold the value", async () => {
    expect(await movedIn("lambda x: x.astype(bf16).astype(f32)", [[1.5, 1.001]])).toEqual(["01"]);
  });

  it("moves values inside a loop by the step of their type, or of the type that replaces it", async () => {
    const text = await lowered("lambda x: lax.fori_loop(0, 2, lambda _, y: jnp.sqrt(y), x)", 1);
    const [[plain]] = await spreadsOf(text, [[1]]);
    const [[demoted]] = await spreadsOf(text, [[1]], [["f32", "f16"]]);
    expect(Math.log2(plain / 2 ** -17)).toBeCloseTo(0, -0.7);
    expect(demoted / plain).toBeCloseTo(2 ** 7, -1);
  });

  it("keeps a whole exponent whole", async () => {
    expect(await movedIn("lambda x, y: x ** (y - 1)", [[-2], [3]], 0.01)).toEqual(["0"]);
  });

  it("breaks only the ties that the program leaves open", async () => {
    const source = `lambda x: (
      *lax.top_k(x, 3),
      jnp.argsort(x.astype(jnp.int32), stable=False),
      jnp.argsort(x, stable=True),
      lax.reduce((x, jnp.arange(4)), (-jnp.inf, 0), lambda a, b: tuple(map(jnp.where, [a[0] > b[0]] * 2, a, b)), (0,))[1],
      jnp.argmax(x),
    )`;
    expect(await movedIn(source, [[7, 1, 7, 4]])).toEqual(["000", "110", "0011", "0000", "1", "0"]);
  });

  it("lets any update win where a scatter overwrites an element twice", async () => {
    const source =
      "lambda x: [getattr(jnp.zeros(3).at[jnp.array([0, 0, 1])], how)(x) for how in ('set', 'add')]";
    expect(await movedIn(source, [[1, 2, 3]], 0.01)).toEqual(["100", "000"]);
  });
});

describe("the function in repro.py", () => {
  const printedBy = (text, ...values) =>
    inJax(text, values, async (jax, call) => {
      const { source, inputs, files } = await jax.export(call, {});
      const printing = `print([np.asarray(x).astype(float).tolist() for x in reference(${inputs})])`;
      const script = ["import numpy as np", source, printing].join("\n");
      const { dir } = workspace({ "repro.mlir": text, ...Object.fromEntries(files) });
      return JSON.parse((await execa(PYTHON, ["-c", script], { cwd: dir })).stdout);
    });

  it("rounds as the run as written does", async () => {
    expect(await printedBy(await lowered(SQUARE, 1), [PI])).toEqual([[9.875]]);
  });

  it("takes 8-bit floats and follows a store", async () => {
    const text = `!t = tensor<2xf8E4M3FN>
      util.global private mutable @last = dense<0.0> : !t
      func.func @main(%x: !t) -> !t {
        util.global.store %x, @last : !t
        %y = util.global.load @last : !t
        return %y : !t
      }`;
    expect(await printedBy(text, [1.5, -448])).toEqual([[1.5, -448]]);
  });
});

it("passes a short f16 matmul, and fails one whose sum of 4096 products loses precision", async () => {
  const matmul = "lambda x, y: jnp.float16(x).reshape(2, -1) @ jnp.float16(y).reshape(-1, 2)";
  const statusFor = async (length) => {
    const { shrink } = workspace({ "model.mlir": await lowered(matmul, 2 * length, 2 * length) });
    const options = ["--iree", NEW, "--python", PYTHON, "--against", "jax", "--only", "names"];
    const command = ["iree-compile", "model.mlir", "--iree-hal-target-backends=llvm-cpu"];
    return (await shrink([...options, "--", ...command])).exitCode;
  };
  expect([await statusFor(16), await statusFor(4096)]).toEqual([3, 0]);
});
