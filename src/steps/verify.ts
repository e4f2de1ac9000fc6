import { join } from "node:path";
import { readDocument, writeDocument, type Document } from "../mlir-edit/blobs.ts";
import { print } from "../mlir-edit/print.ts";
import type { Failure } from "../oracle/failure.ts";
import { copyAttachments, withRunLine, REPRO_FILE, type Recipe } from "../report/recipe.ts";
import type { Context } from "./context.ts";
import type { Loaded } from "./load.ts";
import type { Reduction } from "./pursue.ts";

export interface Verified {
  readonly document: Document;
  readonly failure: Failure;
  readonly output: string;
}

/** Tests the reproducer as it will be handed over: in custom syntax if that fails too, with its RUN line, in a folder of its own. */
export async function verify(
  context: Context,
  { best, judge }: Reduction,
  loaded: Loaded,
  recipe: Recipe,
): Promise<Verified | undefined> {
  const { lab, scratch } = context;
  const folder = await scratch.folder();
  const custom = join(await scratch.folder(), "custom.mlir");
  const printed = await loaded.printer?.print(judge.sourceOf(best), "custom", custom);
  const forms = [
    ...(printed?.failures.length === 0 ? [await readDocument(custom)] : []),
    print(best.program, loaded.style),
  ];
  await copyAttachments(recipe, folder);

  for (const form of forms) {
    const document = withRunLine(form, recipe);
    const path = join(folder, REPRO_FILE);
    await writeDocument(path, document);
    const setup = { ...judge.setupOf(best), flags: recipe.flags };
    // A script may rely on where it is run from.
    const [file, cwd] = setup.isScript ? [path, undefined] : [REPRO_FILE, folder];
    const source = { ...judge.sourceOf(best), place: () => Promise.resolve(file) };
    const outcome = await lab.attempt(setup, source, { ...judge.conditions, forReport: true, cwd });
    const failure = judge.recognize(outcome);
    if (failure) return { document, failure, output: outcome.output };
  }
  return undefined;
}
