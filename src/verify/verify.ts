import { join } from "node:path";
import { printModule, type Module } from "../mlir-edit/module.ts";
import { readDocument, writeDocument, type Document } from "../mlir-edit/syntax/blobs.ts";
import type { Failure } from "../oracle/failure.ts";
import type { Outcome } from "../oracle/outcome.ts";
import type { Probe } from "../oracle/probe.ts";
import { attempt } from "../oracle/test-run.ts";
import type { Case } from "../reduce/search/case.ts";
import type { Context } from "../session/context.ts";
import { copyAttachments, recipeFor, REPRO_FILE, withRunLine, type Recipe } from "./recipe.ts";

export interface Verified {
  readonly document: Document;
  readonly failure: Failure;
  readonly outcome: Outcome;
}

export function recipeOf<P extends Module>({ job }: Context, probe: Probe<P>, subject: Case<P>): Recipe {
  return recipeFor(probe.trialOf(subject), printModule(subject.program, "plain").text, job.search.cwd);
}

/** Tests a case as it will be handed over: in custom syntax if that fails too, with its RUN line, in a folder of its own. */
export async function verify<P extends Module>(
  context: Context,
  probe: Probe<P>,
  best: Case<P>,
  tries: number,
): Promise<Verified | undefined> {
  const { lab, scratch } = context;
  const { conditions } = probe.brief;
  const recipe = recipeOf(context, probe, best);
  const trial = probe.trialOf(best);
  const folder = await scratch.folder();
  const path = join(folder, REPRO_FILE);
  await copyAttachments(recipe, folder);
  // A script may rely on where it is run from.
  const [file, cwd] = recipe.setup.isScript ? [path, undefined] : [REPRO_FILE, folder];
  const source = { ...trial.source, place: () => Promise.resolve(file) };

  for (const form of await formsOf(context, probe, best)) {
    const document = withRunLine(form, recipe);
    await writeDocument(path, document);
    for (let repeat = 0; repeat < tries; repeat++) {
      const outcome = await attempt(
        lab,
        { ...trial, ...recipe, call: trial.call, source },
        { ...conditions, signal: undefined, forReport: true, cwd },
      );
      const failure = probe.suspectIn(outcome);
      if (failure) return { document, failure, outcome };
    }
  }
  return undefined;
}

/** The most readable first. The plain style also drops the names and locations that a file may have from its model. */
async function formsOf<P extends Module>(
  { scratch, options }: Context,
  probe: Probe<P>,
  best: Case<P>,
): Promise<Document[]> {
  const { printer, style } = probe.brief;
  const custom = join(await scratch.folder(), "custom.mlir");
  const printed = await printer?.print(probe.trialOf(best).source, "custom", custom);
  const generic = [...(options.keep?.includes("names") ? [] : (["plain"] as const)), style].map((each) =>
    printModule(best.program, each),
  );
  const distinct = generic.filter(({ text }, i) => text !== generic[i - 1]?.text);
  return [...(printed?.failures.length === 0 ? [await readDocument(custom)] : []), ...distinct];
}
