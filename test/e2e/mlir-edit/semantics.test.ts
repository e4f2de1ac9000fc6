import { expect, it } from "vitest";
import { cut } from "../../../src/mlir-edit/edits/cut.ts";
import { graphOf } from "../../../src/mlir-edit/ir/graph.ts";
import { edit } from "../../../src/mlir-edit/ir/ir.ts";
import {
  changesAccesses,
  keepsLoopExits,
  keepsWaits,
  readsUndefined,
} from "../../../src/mlir-edit/ir/semantics.ts";
import { parse } from "../../../src/mlir-edit/syntax/parse.ts";
import { branches } from "../../../src/reduce/passes/branches.ts";
import { NO_BLAME } from "../../../src/reduce/search/case.ts";
import { ireeOpt } from "../../support/releases.ts";
import { reduceWith } from "../../support/search.ts";

const program = parse({
  text: ireeOpt(
    `func.func @main(%x: tensor<2x2xf32>, %n: i32) -> (tensor<2x2xf32>, i32) {
      %zero = arith.constant 0.0 : f32
      %empty = tensor.empty() : tensor<2x2xf32>
      %filled = linalg.fill ins(%zero : f32) outs(%empty : tensor<2x2xf32>) -> tensor<2x2xf32>
      %product = linalg.matmul ins(%x, %x : tensor<2x2xf32>, tensor<2x2xf32>) outs(%filled : tensor<2x2xf32>) -> tensor<2x2xf32>
      %last = scf.while (%i = %n) : (i32) -> i32 {
        %more = arith.cmpi ne, %i, %n : i32
        scf.condition(%more) %i : i32
      } do {
      ^bb0(%i: i32):
        %next = arith.subi %i, %n : i32
        scf.yield %next : i32
      }
      return %product, %last : tensor<2x2xf32>, i32
    }`,
    "--mlir-print-op-generic",
  ),
});

const named = (name) => graphOf(program).ops.find((op) => op.name === name);
const without = (name, options) => cut(program, [named(name).id], { cutSupport: true, ...options });

it("notices when an edit makes an op accumulate into an empty tensor", () => {
  const forwarded = new Map([[named("linalg.fill").results[0].id, named("tensor.empty").results[0]]]);
  expect(
    [without("linalg.fill", { forwarded }), without("linalg.fill")].map((edited) =>
      readsUndefined(program, edited),
    ),
  ).toEqual([true, false]);
});

it("notices when an edit could make a loop endless", () => {
  expect(
    ["arith.subi", "linalg.matmul", "scf.while"].map((name) => keepsLoopExits(program, without(name))),
  ).toEqual([false, true, true]);
});

it("notices when an edit gives an op another integer", () => {
  expect(["arith.subi", "linalg.fill"].map((name) => changesAccesses(program, without(name)))).toEqual([
    true,
    false,
  ]);
});

it("notices when an edit drops a wait or shortens it", () => {
  const hal = parse({
    text: `"func.func"() <{function_type = () -> (), sym_name = "main"}> ({
      %short = "arith.constant"() <{value = 1 : i32}> : () -> i32
      %forever = "demo.timeout"() : () -> i32
      %fence = "hal.fence.create"() : () -> !hal.fence
      "hal.device.queue.execute"(%fence) : (!hal.fence) -> ()
      "hal.fence.await"(%forever, %fence) : (i32, !hal.fence) -> ()
      "func.return"() : () -> ()
    }) : () -> ()`,
  });
  const keeps = (pattern) => {
    const ids = graphOf(hal)
      .ops.filter(({ name }) => pattern.test(name))
      .map(({ id }) => id);
    return keepsWaits(hal, cut(hal, ids, { cutSupport: true, canBeArgument: () => false }));
  };
  expect([/await/, /timeout/, /^hal/].map(keeps)).toEqual([false, false, true]);
});

it("takes a wait for kept when its block is merged into the one that passed the fence", async () => {
  const text = `"func.func"() <{function_type = () -> (), sym_name = "main"}> ({
      %fence = "hal.fence.create"() : () -> !hal.fence
      "cf.br"(%fence)[^next] : (!hal.fence) -> ()
    ^next(%passed: !hal.fence):
      "hal.fence.await"(%passed) : (!hal.fence) -> ()
      "func.return"() : () -> ()
    }) : () -> ()`;
  let start;
  const passes = { structure: [branches], polish: [] };
  const blameIn = ({ program }) => ((start ??= program), NO_BLAME);
  const result = await reduceWith(text, (_, { program }) => keepsWaits(start, program), { passes, blameIn });
  expect(result.text).not.toContain("cf.br");
});

it("does not take another fence for a block's argument that is gone", () => {
  const hal = parse({
    text: `"func.func"() <{function_type = () -> (), sym_name = "main"}> ({
      %fence = "hal.fence.create"() : () -> !hal.fence
      %other = "hal.fence.create"() : () -> !hal.fence
      "cf.br"(%fence)[^next] : (!hal.fence) -> ()
    ^next(%passed: !hal.fence):
      "hal.fence.await"(%passed) : (!hal.fence) -> ()
      "func.return"() : () -> ()
    }) : () -> ()`,
  });
  const [fn] = hal.ops;
  const [[first, next]] = fn.regions;
  const [fence, other] = first.ops;
  const [wait, exit] = next.ops;
  const waitingOn = ({ results }) => {
    const ops = [fence, other, edit(wait, { operands: results }), exit];
    return edit(hal, { ops: [edit(fn, { regions: [[{ ...first, ops }]] })] });
  };
  expect([fence, other].map((op) => keepsWaits(hal, waitingOn(op)))).toEqual([true, false]);
});
