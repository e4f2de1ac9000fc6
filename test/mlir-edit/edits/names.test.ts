import { expect, it, vi } from "vitest";
import { anonymize, privateNames } from "../../../src/mlir-edit/edits/names.ts";
import { graphOf } from "../../../src/mlir-edit/ir/graph.ts";
import { isExecutable, symbolName } from "../../../src/mlir-edit/ir/traits.ts";
import { parse } from "../../../src/mlir-edit/syntax/parse.ts";
import { manyExecutables } from "../../support/programs.ts";

it("gives every symbol a neutral name of its own, without trying the taken ones again for each", () => {
  const lookupsFor = (count) => {
    const program = parse({ text: manyExecutables(count) });
    const names = privateNames(program);
    const has = vi.spyOn(Set.prototype, "has");
    const renamed = anonymize(program, names);
    const lookups = has.mock.calls.filter(([name]) => /^kernel\d*$/.test(name)).length;
    has.mockRestore();
    expect([
      privateNames(renamed),
      new Set(graphOf(renamed).ops.filter(isExecutable).map(symbolName)).size,
    ]).toEqual([[], count]);
    return lookups;
  };
  expect(lookupsFor(200)).toBeLessThanOrEqual(2 * lookupsFor(100));
});
