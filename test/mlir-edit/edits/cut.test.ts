import fc from "fast-check";
import { expect, it } from "vitest";
import { cut } from "../../../src/mlir-edit/edits/cut.ts";
import { isolate } from "../../../src/mlir-edit/edits/isolate.ts";
import { graphOf } from "../../../src/mlir-edit/ir/graph.ts";
import { losesGlobalStore } from "../../../src/mlir-edit/ir/semantics.ts";
import { symbolName } from "../../../src/mlir-edit/ir/traits.ts";
import { parse } from "../../../src/mlir-edit/syntax/parse.ts";
import { anyProgram, chain } from "../../support/programs.ts";
import { expectWellFormed } from "../../support/well-formed.ts";

it("leaves any program well formed, whichever ops are cut or isolated", () => {
  const law = fc.property(
    anyProgram,
    fc.infiniteStream(fc.boolean()),
    fc.boolean(),
    (text, coins, cutSupport) => {
      const program = parse({ text });
      const inside = graphOf(program).ops.filter((op) => op.name !== "builtin.module" && !symbolName(op));
      const ids = inside.filter(() => coins.next().value).map(({ id }) => id);
      expectWellFormed(cut(program, ids, { cutSupport }));
      expectWellFormed(isolate(program, ids, { cutSupport }) ?? program);
    },
  );
  fc.assert(law, { seed: 1, numRuns: 500 });
});

it("ends an isolated function with the kind of return that it had", () => {
  const program = parse({ text: chain(["demo.a", "demo.b"]).replace("func.return", "util.return") });
  const { id } = graphOf(program).ops.find(({ name }) => name === "demo.b");
  expect(graphOf(isolate(program, [id])).ops.at(-1).name).toBe("util.return");
});

const INITIALIZED = `"builtin.module"() ({
"util.global"() <{sym_name = "g", type = f32}> : () -> ()
"util.initializer"() <{function_type = () -> ()}> ({
  %0 = "demo.a"() : () -> f32
  "util.global.store"(%0) <{global = @g}> : (f32) -> ()
  "util.return"() : () -> ()
}) : () -> ()
"func.func"() <{function_type = () -> f32, sym_name = "forward"}> ({
  %0 = "util.global.load"() <{global = @g}> : () -> f32
  "func.return"(%0) : (f32) -> ()
}) : () -> ()
}) : () -> ()`;
const idsNamed = (program, pattern) =>
  graphOf(program).ops.flatMap((op) => (pattern.test(op.name) ? op.id : []));

it("names the function that holds the ops of an initializer", () => {
  const program = parse({ text: INITIALIZED });
  const { ops } = graphOf(isolate(program, idsNamed(program, /demo/)));
  expect(ops.filter(({ name }) => name === "util.func").map(symbolName)).toEqual(["main"]);
});

it("notices a cut that leaves a global unset, while it is still read", () => {
  const program = parse({ text: INITIALIZED });
  const loses = (pattern) => losesGlobalStore(program, cut(program, idsNamed(program, pattern), {}));
  expect([/store/, /store|load/, /load/].map(loses)).toEqual([true, false, false]);
});
