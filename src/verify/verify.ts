import { join } from "node:path";
import { printModule, type Module } from "../mlir-edit/module.ts";
import { readDocument, writeDocument, type Document } from "../mlir-edit/syntax/blobs.ts";
import type { Style } from "../mlir-edit/syntax/print.ts";
import { check, triesFor } from "../oracle/check.ts";
import { testOf, type OracleConfig } from "../oracle/config.ts";
import type { Failure } from "../oracle/failure.ts";
import { rulesOf } from "../oracle/kinds/index.ts";
import type { Outcome } from "../oracle/outcome.ts";
import { pipelineReference } from "../oracle/references/pipeline.ts";
import { withTiming } from "../oracle/references/slowdown.ts";
import type { Runner } from "../oracle/runner.ts";
import type { Source } from "../oracle/source.ts";
import type { FinishedReduction } from "../reduce/reduce.ts";
import type { ReductionState } from "../reduce/reduction.ts";
import { isDirectory } from "../system/files.ts";
import { holdsLocalPath, withoutAnyFolders } from "./program-paths.ts";
import { copyAttachments, recipeFor, REPRO_FILE, withRunLine } from "./recipe.ts";

/** A reproducer that has been seen to fail exactly as it is written. */
export interface Verified {
  readonly document: Document;
  readonly failure: Failure;
  readonly outcome: Outcome;
  /** Reasons to think that the reproducer may not show the input's bug, or may not be a legal program. */
  readonly doubts: readonly string[];
}

/**
 * Runs the final check of a reproducer. If it does not fail here, the failure is flaky, and the reduction is retried
 * once.
 */
export async function verify(
  reduction: FinishedReduction,
  runner: Runner,
  keepsNames: boolean,
): Promise<Verified | undefined> {
  const verified = await testAsWritten(reduction.state, runner, keepsNames);
  if (verified) return verified;
  await runner.config.verdicts?.distrust();
  await reduction.retry();
  return runner.config.scope.deadline.aborted
    ? undefined
    : testAsWritten(reduction.state, runner, keepsNames);
}

/**
 * Tests the best case as it will be handed over: with its RUN line, in a folder of its own. This test ignores the time
 * budget.
 */
export async function testAsWritten(
  { config, best, rate }: ReductionState,
  runner: Runner,
  keepsNames: boolean,
): Promise<Verified | undefined> {
  const test = testOf(config, best);
  const recipe = recipeFor(test, best.program, runner.config.cwd);
  const folder = await runner.config.scope.scratch.folder();
  const path = join(folder, REPRO_FILE);
  // A folder that the reproducer's flags name is symlinked into the test's folder. The link points at a temporary copy,
  // so that a tool which writes there cannot change the user's original.
  const copies = [...recipe.attachments].map(
    ([name, from]) =>
      [
        name,
        typeof from === "string" && isDirectory(from) ? runner.config.scope.mirror.pathOf(from) : from,
      ] as const,
  );
  await copyAttachments({ ...recipe, attachments: new Map(copies) }, folder);
  // A test script may rely on files in the user's working folder, so it runs in a temporary copy of that folder.
  const [file, cwd] = recipe.pipeline[0].toolchain.isTestScript ? [path, undefined] : [REPRO_FILE, folder];
  const portable = {
    ...test,
    pipeline: recipe.pipeline,
    reference: recipe.reference
      ? withTiming(pipelineReference(recipe.reference), config.plan?.reference?.timed?.factor)
      : test.reference,
    source: { ...test.source, pathIn: () => Promise.resolve(file) },
  };

  for (const form of await formsOf(best.program, test.source, config, keepsNames)) {
    const document = withRunLine(form, recipe);
    await writeDocument(path, document);
    const options = { ...config.options, signal: undefined, forReport: true, cwd, tries: triesFor({ rate }) };
    const { seen: failure, outcome } = await check(runner, portable, config.wanted, options);
    if (failure)
      return { document, failure, outcome, doubts: await doubtsAbout(failure, test.source, config) };
  }
  return undefined;
}

async function doubtsAbout(
  seen: Failure,
  source: Source,
  { wanted, printer }: OracleConfig,
): Promise<string[]> {
  const doubts = [
    rulesOf(wanted).doubt?.(wanted, seen),
    !printer && "No tool here can verify this program, so it may not be a legal one.",
    printer &&
      !(await printer.knowsAllOps(source)) &&
      "It has ops that no verifier here knows, so they may not be used in a legal way.",
  ];
  return doubts.filter((doubt) => typeof doubt === "string");
}

/**
 * The ways to write a program, the most readable first. The plain style drops the model's value names and locations.
 */
async function formsOf(
  module: Module,
  source: Source,
  { printer, style }: OracleConfig,
  keepsNames: boolean,
): Promise<Document[]> {
  const custom = (await printer?.print(source, "custom"))?.path;
  const styles: Style[] = keepsNames ? [style] : ["plain", style];
  const generic = styles.map((each) => printModule(module, each));
  const distinct = generic.filter(({ text }, i) => text !== generic[i - 1]?.text);
  const forms = custom === undefined ? distinct : [await readDocument(custom), ...distinct];
  return forms.flatMap((form) => (holdsLocalPath(form) ? [withoutAnyFolders(form), form] : form));
}
