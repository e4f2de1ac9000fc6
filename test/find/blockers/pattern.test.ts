import { expect, it } from "vitest";
import { isArtefact } from "../../../src/find/blockers/artefact.ts";
import {
  cutOut,
  endOfFailingChain,
  farPlaceOfError,
  patternOf,
  placesOf,
} from "../../../src/find/blockers/pattern.ts";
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

it("finds the op at which a long chain starts to fail, if that op is like the anchor", async () => {
  const long = patternFor([
    ...graphOf(model)
      .ops.filter(({ name }) => /^demo/.test(name))
      .slice(0, 4),
    firstB,
  ]);
  const failsWith = (op) => async (ops) => (ops.includes(op) ? "same" : "passes");
  expect(await endOfFailingChain(long, model, failsWith(loneB))).toBe(loneB);
  expect(await endOfFailingChain(long, model, failsWith(named(model, "bug.a")[1]))).toBeUndefined();
  expect(await endOfFailingChain(patternFor([firstA, firstB]), model, failsWith(loneB))).toBeUndefined();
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

it("names the op that an error points at only if the reproducer has moved far from it", () => {
  const blame = { ops: [lastB.id] };
  const [first] = graphOf(model).ops.filter(({ name }) => name === "demo.op0");
  expect(
    [first, named(model, "bug.a")[1]].map((op) => farPlaceOfError(patternFor([op]), model, blame)),
  ).toEqual([lastB, undefined]);
});

const SHAPE = "tensor<2xi64>";
const reshape = (source, i) => `
  %size${i} = "${source}"(%arg) : (tensor<?xf32>) -> ${SHAPE}
  %shape${i} = "demo.concat"(%size${i}) : (${SHAPE}) -> ${SHAPE}
  %${i} = "bug.reshape"(%arg, %shape${i}) : (tensor<?xf32>, ${SHAPE}) -> tensor<?x?xf32>`;
const shaped = parse({
  text: `"builtin.module"() ({
"func.func"() <{function_type = (tensor<?xf32>) -> (), sym_name = "main"}> ({
^bb0(%arg: tensor<?xf32>):${["demo.from_data", "demo.dims", "demo.from_data"].map(reshape).join("")}
  "func.return"() : () -> ()
}) : () -> ()
}) : () -> ()`,
});
const reshapes = named(shaped, "bug.reshape");
const reshapePattern = { ops: [reshapes[0]], anchor: reshapes[0], kinds: ["bug.reshape"] };

it("does not assume that a place fails like a known one if its shape is computed in another way", async () => {
  expect(await placesOf(reshapePattern, shaped, async () => false, reshapes[0])).toEqual([
    reshapes[0],
    reshapes[2],
  ]);
});

it("takes a failure of the whole remainder for an artefact if a step in computing its shape was cut", async () => {
  const without = ({ id }) => ({ model: shaped, part: cut(shaped, [id], {}) });
  const verdicts = named(shaped, "demo.from_data").map((op) =>
    isArtefact(reshapePattern, without(op), async () => "same"),
  );
  expect(await Promise.all(verdicts)).toEqual([true, false]);
});
