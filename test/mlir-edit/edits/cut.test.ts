import fc from "fast-check";
import { expect, it } from "vitest";
import { cut } from "../../../src/mlir-edit/edits/cut.ts";
import { isolate } from "../../../src/mlir-edit/edits/isolate.ts";
import { graphOf } from "../../../src/mlir-edit/ir/graph.ts";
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
