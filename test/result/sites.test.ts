import { expect, it } from "vitest";
import { parse } from "../../src/mlir-edit/syntax/parse.ts";
import { sitesLeftIn } from "../../src/result/sites.ts";
import { chain } from "../support/programs.ts";

const sites = ["demo.add", "demo.add", "bug.a", "demo.mul"].map((op, i) => ({ at: `m.py:${i}`, op }));

it.each([
  [["bug.a"], ["m.py:2"]],
  [["demo.add", "bug.a"], ["m.py:2"]],
  [
    ["demo.add", "demo.add", "bug.a"],
    ["m.py:0", "m.py:1", "m.py:2"],
  ],
])("keeps only the earlier sites that are certain for %j", (ops, kept) => {
  const left = sitesLeftIn(parse({ text: chain(ops) }), { sites, ops: { before: 9, after: 4 } });
  expect(left.map(({ at }) => at)).toEqual(kept);
});
