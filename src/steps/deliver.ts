import { print } from "../mlir-edit/print.ts";
import type { SideFindings } from "../oracle/side-findings.ts";
import type { Case } from "../reduce/case.ts";
import { opCount } from "../reduce/size.ts";
import { recipeFor, withRunLine } from "../report/recipe.ts";
import type { Reproducer, Results } from "../report/results.ts";
import { wordsOf } from "../system/flags.ts";
import type { Context } from "./context.ts";
import type { Loaded } from "./load.ts";
import type { Sighting } from "./observe.ts";
import { pursue } from "./pursue.ts";
import { verify, type Verified } from "./verify.ts";

export interface Assignment {
  readonly dir: string;
  readonly sighting: Sighting;
  readonly loaded: Loaded;
  readonly results: Results;
  readonly sideFindings: SideFindings;
  readonly width: () => number;
}

/** Takes one failure from its sighting to its folder, saving each step forward. Returns whether it ran to the end. */
export async function deliver(context: Context, assignment: Assignment): Promise<boolean> {
  const { job, lab, options, emit } = context;
  const { dir, sighting, loaded, results } = assignment;
  const recipeOf = ({ flags }: Case): Reproducer["recipe"] =>
    recipeFor({ ...sighting.target.setup, flags }, job.search.cwd);
  let before: number | undefined;
  let latest: Case | undefined;

  function reproducerOf(best: Case, verified?: Verified): Reproducer {
    const recipe = recipeOf(best);
    const failure = verified?.failure ?? sighting.failure;
    const summary = {
      dir,
      kind: failure.kind,
      message: failure.message,
      targets: sighting.targets,
      ops: { before: before ?? 0, after: opCount(best) },
      compiler: job.release,
      compile: wordsOf(recipe.flags),
      verified: verified !== undefined,
    };
    const document = verified?.document ?? withRunLine(print(best.program, loaded.style), recipe);
    return { summary, failure, recipe, document, output: verified?.output ?? `${failure.details}\n` };
  }

  function onProgress(pass: string, best: Case): void {
    const ops = opCount(best);
    before ??= ops;
    emit({ type: "progress", dir, pass, ops, calls: lab.calls });
    // A failed write is reported by the next one that is awaited.
    if (best !== latest && !results.hasSmaller(dir, ops))
      results.save(dir, () => reproducerOf(best)).catch(() => undefined);
    latest = best;
  }

  const reduction = await pursue(context, sighting, loaded, { ...assignment, onProgress });
  const { best, start, complete } = reduction;
  if (!complete && (options.signal?.aborted || best === start || results.hasSmaller(dir, opCount(best))))
    return false;

  emit({ type: "progress", dir, pass: "verify", ops: opCount(best), calls: lab.calls });
  const verified = await verify(context, reduction, loaded, recipeOf(best));
  if (!verified)
    emit({ type: "warning", message: `${dir}: the reproducer did not fail when it was tested once more.` });
  await results.save(dir, () => reproducerOf(best, verified));
  return complete && verified !== undefined;
}
