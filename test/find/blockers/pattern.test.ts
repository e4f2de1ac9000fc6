import { expect, it } from "vitest";
import { isArtefact } from "../../../src/find/blockers/artefact.ts";
import { cutOut, patternOf, placesOf } from "../../../src/find/blockers/pattern.ts";
import { cut } from "../../../src/mlir-edit/edits/cut.ts";
import { isolate } from "../../../src/mlir-edit/edits/isolate.ts";
import { graphOf } from "../../../src/mlir-edit/ir/graph.ts";
import { parse } from "../../../src/mlir-edit/syntax/parse.ts";
import { haystack } from "../../support/programs.ts";

const model = parse({
  text: haystack(40, { 10: "bug.a", 11: "bug.b", 20: "bug.b", 30: "bug.a", 31: "bug.b" }),
});
const named = (program, name) => graphOf(program).ops.filter((op) => op.name === name);
const [[firstA], [firstB, loneB, lastB]] = [named(model, "bug.a"), named(model, "bug.b")];

/** The pattern of a reproducer that has kept these ops of the model, and whose error points at `blamed`. */
const patternFor = (ops, blamed = []) =>
  patternOf(model, {
    config: { wanted: {} },
    best: {
      program: isolate(
        model,
        ops.map(({ id }) => id),
        {},
      ),
    },
    blame: { ops: blamed.map(({ id }) => id) },
  });

it("anchors a pattern at the op that the error points at, and else at the last op", () => {
  expect([patternFor([firstA, firstB], [firstA]).anchor, patternFor([firstA, firstB]).anchor]).toEqual([
    firstA,
    firstB,
  ]);
});

it("finds only the places that have all of the reproducer's ops, and that fail", async () => {
  const pattern = patternFor([firstA, firstB]);
  expect(await placesOf(pattern, model, async () => true)).toEqual([firstB, lastB]);
  expect(await placesOf(pattern, model, async () => false)).toEqual([]);
});

it("cuts out the given places and no others", () => {
  expect(named(cutOut(model, [firstB, lastB], {}), "bug.b").map(({ id }) => id)).toEqual([loneB.id]);
});

it.each([
  ["passes", true],
  ["same", false],
  ["invalid", false],
])("asks a piece's neighbours whether its failure is an artefact: %s", async (verdict, expected) => {
  const part = cut(model, [loneB.id], {});
  expect(await isArtefact(patternFor([firstA]), { model, part, around: model }, async () => verdict)).toBe(
    expected,
  );
});
