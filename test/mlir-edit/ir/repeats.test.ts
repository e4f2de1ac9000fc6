import { expect, it } from "vitest";
import { distinctComputations, distinctNeighbourhoods } from "../../../src/mlir-edit/ir/repeats.ts";
import { parse } from "../../../src/mlir-edit/syntax/parse.ts";

const T = "tensor<64xf32>";

/** How many distinct ops there are among multiplications of one argument by each of these splats. */
function distinctAmong(...splats) {
  const lines = splats.flatMap((splat, i) => [
    `%c${i} = "stablehlo.constant"() <{value = dense<${splat}> : ${T}}> : () -> ${T}`,
    `%y${i} = "stablehlo.multiply"(%x, %c${i}) : (${T}, ${T}) -> ${T}`,
  ]);
  const text = `"func.func"() <{function_type = (${T}) -> ${T}, sym_name = "main"}> ({
^bb0(%x: ${T}):
${lines.join("\n")}
"func.return"(%y0) : (${T}) -> ()
}) : () -> ()`;
  return distinctNeighbourhoods(parse({ text })).size;
}

it("lets one layer stand for those that differ only in their weights", () => {
  expect(distinctAmong("2.500000e-01", "7.500000e-01", "3.000000e+00")).toBe(1);
});

it("tells zeros and ones from other weights, since a compiler folds them", () => {
  expect(distinctAmong("2.500000e-01", "0.000000e+00", "1.000000e+00")).toBe(3);
});

it("counts the runs of an op through its function's calls, and notes a loop around one", () => {
  const T = "tensor<4xf32>";
  const call = (name, callee) => `%${name} = "func.call"(%x) <{callee = @${callee}}> : (${T}) -> ${T}`;
  const fn = (name, body, result) =>
    `"func.func"() <{function_type = (${T}) -> ${T}, sym_name = "${name}"}> ({\n^bb0(%x: ${T}):\n${body}\n"func.return"(%${result}) : (${T}) -> ()\n}) : () -> ()`;
  const leaf = (name) => fn(name, `%y = "stablehlo.${name}"(%x) : (${T}) -> ${T}`, "y");
  const loop = `"scf.execute_region"() ({\n${call("c", "sine")}\n"scf.yield"() : () -> ()\n}) : () -> ()`;
  const main = fn("main", [call("a", "tanh"), call("b", "tanh"), loop].join("\n"), "b");
  const program = parse({
    text: `"builtin.module"() ({\n${main}\n${leaf("tanh")}\n${leaf("sine")}\n}) : () -> ()`,
  });
  expect(distinctComputations(program)).toMatchObject([
    { op: { name: "stablehlo.tanh" }, count: 2, isConditional: false },
    { op: { name: "stablehlo.sine" }, count: 1, isConditional: true },
  ]);
});
