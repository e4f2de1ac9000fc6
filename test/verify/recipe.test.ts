import { expect, it } from "vitest";
import { parseText } from "../../src/mlir-edit/text/text-module.ts";
import { attachedFiles, linkedFolders, recipeFor, withRunLine } from "../../src/verify/recipe.ts";
import { pipelineOf } from "../support/pipelines.ts";
import { workspace } from "../support/workspace.ts";

const recipeOn = (text, ...commands) => {
  const { dir } = workspace({ "a/spec.mlir": "", "b/spec.mlir": "", "w.irpa": "" });
  return recipeFor({ pipeline: pipelineOf(...commands) }, parseText({ text }), dir);
};

it("attaches the files that flags name, each under a name of its own", () => {
  const recipe = recipeOn("", "iree-compile --x=a/spec.mlir@main --y=b/spec.mlir --dump-phases-to=/my/dumps");
  expect([withRunLine({ text: "// RUN: old\nbody" }, recipe).text, [...recipe.attachments.keys()]]).toEqual([
    "// RUN: iree-compile %s --x=spec.mlir@main --y=1-spec.mlir --dump-phases-to=dumps -o /dev/null\nbody\n",
    ["spec.mlir", "1-spec.mlir"],
  ]);
});

it.each([
  ["#flow.parameter.named", ["w.irpa"]],
  ["no weights", []],
])("attaches parameters only while the program has any: %s", (text, expected) => {
  expect([
    ...recipeOn(text, "iree-compile", "iree-run-module --parameters=m=w.irpa").attachments.keys(),
  ]).toEqual(expected);
});

it("links the folders that flags name, and finds the paths in lists", () => {
  const recipe = recipeOn(
    "",
    "iree-compile --x-dir=a --search=./b/:none --type=b --p=load{from=b/spec.mlir}",
  );
  expect([withRunLine({ text: "" }, recipe).text, linkedFolders(recipe), attachedFiles(recipe)]).toEqual([
    expect.stringMatching(/--x-dir=a --search=b:none --type=b '--p=load\{from=spec.mlir\}'/),
    ["a", "b"],
    ["spec.mlir"],
  ]);
});
