import { expect, it } from "vitest";
import { parse } from "../../src/mlir-edit/syntax/parse.ts";
import { entryIn } from "../../src/oracle/data/entry.ts";
import { CHOICES, DATA_KINDS, plainSamples, varied } from "../../src/rewrite/samples.ts";
import { numbersOf } from "../../src/tensors/tensor.ts";

function calleeOf(types, body = "") {
  const args = types.map((type, i) => `%${i}: ${type}`).join(", ");
  const program = parse({
    text: `"func.func"() <{function_type = (${types}) -> (), sym_name = "main"}> ({
^bb0(${args}):
  ${body}
  "func.return"() : () -> ()
}) : () -> ()`,
  });
  return { program, entry: entryIn(program, -1), narrowed: new Map() };
}

async function samplesOf(callee, isLegal = () => true) {
  const found = [];
  for await (const sample of plainSamples(callee, async (each) => isLegal(...each.map(({ shape }) => shape))))
    found.push(sample);
  return found;
}

const shapesOf = async (types, isLegal) =>
  (await samplesOf(calleeOf(types), isLegal)).map((sample) =>
    sample.map(({ shape }) => shape.join("x")).join(" "),
  );

it("gives dynamic dimensions sizes that differ, that are equal, and that are 1", async () => {
  expect(await shapesOf(["tensor<?x?xf32>", "tensor<?xf32>"])).toEqual(["7x5 5", "4x4 4", "1x1 1"]);
  expect(await shapesOf(["tensor<2x3xf32>"])).toEqual(["2x3"]);
});

it.for([
  ["a window", ["tensor<?xf32>"], ([n]) => n > 400, ["1606", "1609"]],
  [
    "a flattened batch",
    ["tensor<?x7xi64>", "tensor<?xf32>"],
    ([n], [m]) => m === 7 * n,
    ["2x7 14", "3x7 21"],
  ],
  ["a cache", ["tensor<?xf32>", "tensor<?xi1>"], ([n], [m]) => m === n + 1, ["2 3", "3 4"]],
  ["nothing", ["tensor<?xf32>"], () => false, []],
])("finds two legal sizes for %s", async ([, types, isLegal, shapes]) => {
  expect(await shapesOf(types, isLegal)).toEqual(shapes);
});

async function valuesOf(callee, choice = CHOICES[0]) {
  const [like] = await samplesOf(callee);
  return like.map((_, i) =>
    DATA_KINDS.flatMap((kind) => [...numbersOf(varied(callee, like, kind, choice)[i])]),
  );
}

it("tries negative, large and zero values", async () => {
  for (const values of await valuesOf(
    calleeOf(["tensor<64xf16>", "tensor<64xi32>", "tensor<32xcomplex<f32>>"]),
  )) {
    expect(values).toContain(0);
    expect(Math.min(...values)).toBeLessThan(-50);
    expect(Math.max(...values)).toBeGreaterThan(50);
  }
});

it("leaves out values for which no result is defined", async () => {
  const divides = '%q = "stablehlo.divide"(%0, %1) : (tensor<64xi32>, tensor<64xi32>) -> tensor<64xi32>';
  expect((await valuesOf(calleeOf(["tensor<64xi32>", "tensor<64xi32>"], divides)))[1]).not.toContain(0);
  const casts = '%u = "stablehlo.convert"(%0) : (tensor<64xf32>) -> tensor<64xui32>';
  expect(Math.min(...(await valuesOf(calleeOf(["tensor<64xf32>"], casts)))[0])).toBeGreaterThanOrEqual(0);
});

it("can leave indices and sizes as they are", async () => {
  const [data, indices, size] = await valuesOf(
    calleeOf(["tensor<64xf32>", "tensor<64xi32>", "tensor<1xf32>"]),
    CHOICES[2],
  );
  expect(Math.min(...data)).toBeLessThan(0);
  expect(new Set(indices)).toEqual(new Set([0, 1]));
  expect(new Set(size).size).toBe(1);
});
