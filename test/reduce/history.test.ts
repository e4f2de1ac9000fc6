import { expect, it } from "vitest";
import { countOps } from "../../src/mlir-edit/module.ts";
import { parse } from "../../src/mlir-edit/syntax/parse.ts";
import { History } from "../../src/reduce/history.ts";
import { haystack } from "../support/programs.ts";

it("keeps the start, the latest cases and a few between, however many are accepted", () => {
  const caseOf = (ops) => ({ program: parse({ text: haystack(ops, {}) }), flags: [] });
  const history = new History(caseOf(300));
  for (let ops = 299; ops > 0; ops--) history.add(caseOf(ops));
  const latest = Array.from({ length: 32 }, (_, i) => i + 1);
  expect(history.newestFirst.map(({ program }) => countOps(program))).toEqual([...latest, 36, 74, 149, 300]);
});
