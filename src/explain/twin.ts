import type { Module } from "../mlir-edit/module.ts";
import { readDocument, type Document } from "../mlir-edit/syntax/blobs.ts";
import { passes } from "../oracle/check.ts";
import { testOf } from "../oracle/config.ts";
import { fromFile } from "../oracle/source.ts";
import type { Case } from "../reduce/search/case.ts";
import { diffOf } from "../rewrite/describe.ts";
import { withoutRunStage } from "../toolchains/pipeline.ts";
import { recipeFor, withRunLine } from "../verify/recipe.ts";
import type { OpenReproducer } from "./open-reproducer.ts";
import type { Twin } from "./trial.ts";

export interface WrittenTwin {
  readonly document: Document;
  readonly change: string;
  readonly diff: string;
}

/**
 * A twin is a program that passes and differs from the reproducer by one change. Returns the first twin that still
 * passes when printed in MLIR's custom syntax, as the reproducer is, together with the diff between the two.
 */
export async function writtenTwin(
  { config, session, folder }: OpenReproducer,
  twins: readonly Twin[],
): Promise<WrittenTwin | undefined> {
  const { printer, options } = config;
  const customFormOf = async (testCase: Case<Module>): Promise<string | undefined> =>
    (await printer?.print(testOf(config, testCase).source, "custom"))?.path;
  const original = await customFormOf(config.start);
  for (const { change, testCase } of twins) {
    const path = await customFormOf(testCase);
    if (original === undefined || path === undefined) continue;
    const test = testOf(config, testCase);
    if (!(await passes(session.runner, { ...test, source: await fromFile(path) }, options))) continue;
    const [before, after] = await Promise.all([readDocument(original), readDocument(path)]);
    const recipe = recipeFor(test, testCase.program, folder);
    // Inputs that are too large for a RUN line are read from the reproducer's data files, which may not fit the
    // arguments of this changed program. In that case, the changed program's RUN line only compiles it.
    const hasDataFiles = recipe.call.some(({ value }) => value?.includes("@"));
    const runLine = hasDataFiles ? { ...recipe, pipeline: withoutRunStage(recipe.pipeline) } : recipe;
    return { document: withRunLine(after, runLine), change, diff: diffOf(before, after) };
  }
  return undefined;
}
