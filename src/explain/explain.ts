/** The `explain` command finds what triggers a reproducer's failure, which pass fails, and how to work around it. */
import { existsSync } from "node:fs";
import { join, resolve } from "node:path";
import { allStages, type Job } from "../input/job.ts";
import type { ShrinkOptions } from "../options.ts";
import { testOf } from "../oracle/config.ts";
import { Recordings } from "../oracle/data/recordings.ts";
import { Journal } from "../oracle/journal.ts";
import { Runner } from "../oracle/runner.ts";
import {
  loadReproducer,
  missingVariable,
  storedFailuresAt,
  usesTestScript,
  withWithheldValues,
} from "../result/load.ts";
import { addToReproducer, type Addition } from "../result/save.ts";
import {
  readSummary,
  toTenths,
  type Explanation,
  type FailureSummary,
  type Summary,
} from "../result/summary.ts";
import { keepEditedFiles } from "../session/edits.ts";
import { lockStoredResult } from "../session/folder.ts";
import { reopenOrigin } from "../session/origin.ts";
import { noticesOf, type Session } from "../session/session.ts";
import { availableCores, Pool } from "../system/pool.ts";
import { beforeDeadline, withScope, type Scope } from "../system/scope.ts";
import type { Tool } from "../toolchains/tools.ts";
import { attachedFiles, recipeFor } from "../verify/recipe.ts";
import { auditCures } from "./audit-cures.ts";
import { findConditions } from "./conditions.ts";
import { findCostliestPass } from "./costliest-pass.ts";
import { findGrowth } from "./growth.ts";
import { openReproducer, type OpenReproducer } from "./open-reproducer.ts";
import { findPassTest } from "./pass-test.ts";
import { provingOf } from "./proving.ts";
import { findRewrites } from "./rewrites.ts";
import { requireTrustInResult, wasMadeHereUnmarked } from "./stored-trust.ts";
import { writtenTwin, type WrittenTwin } from "./twin.ts";
import type { WholeInput } from "./whole-input.ts";
import { findWorkarounds } from "./workarounds.ts";

export type ExplainOptions = Pick<
  ShrinkOptions,
  "iree" | "python" | "jobs" | "budgetSeconds" | "signal" | "onEvent" | "trust" | "confirm"
> & {
  /** Tools that the failures were found with, and that may not be on PATH. */
  readonly tools?: readonly Tool[];
};

/** Explains the failures in `dir`, which is a result folder written by any release, or one failure's folder in it. */
export async function explainFolder(
  dir: string,
  given: ExplainOptions,
): Promise<{ folder: string; summary: Summary }> {
  const { root, failures } = await storedFailuresAt(dir);
  return withScope(given, async (scope) => {
    await lockStoredResult(root, scope);
    return { folder: root, summary: await explainStored(root, failures, given, scope) };
  });
}

/** Explains failures of the result folder `root`, which must be locked. */
export async function explainStored(
  root: string,
  failures: readonly FailureSummary[],
  given: ExplainOptions,
  scope: Scope,
): Promise<Summary> {
  // Paths are made absolute, because each reproducer is run in its own folder.
  const absolute = (path: string | undefined): string | undefined =>
    path && existsSync(path) ? resolve(path) : path;
  const options = { ...given, iree: absolute(given.iree), python: absolute(given.python) };
  const notices = noticesOf(options.onEvent);
  const lookup = { scope, cwd: root, iree: options.iree, notify: notices.notify };
  // A failure that was found with a test script is not explained, so its command is never run and needs no consent.
  await requireTrustInResult(
    root,
    failures.filter((failure) => !usesTestScript(failure)),
    options,
    lookup,
  );
  await keepEditedFiles(root, notices.notify);

  const [first] = failures;
  const isTrusted = !!options.trust || (!!first && (await wasMadeHereUnmarked(root, first, lookup)));
  const [job, pool] = [
    await reopenOrigin(root, scope, isTrusted),
    new Pool(options.jobs ?? availableCores()),
  ];
  const runner = new Runner({ scope, pool, journal: new Journal(), cwd: job?.lookup.cwd ?? root });
  const recordings = new Recordings(await scope.scratch.folder());
  return explainFailures(failures, { ...notices, scope, runner, folder: root, recordings }, options, job);
}

/**
 * Adds the findings to each failure's files, and returns the updated summary. `job` gives access to the whole input, on
 * which workarounds are confirmed.
 */
export async function explainFailures(
  failures: readonly FailureSummary[],
  session: Session,
  options: Pick<ExplainOptions, "iree" | "python" | "tools">,
  job?: Job,
): Promise<Summary> {
  const { scope, folder, notify, warn } = session;
  const tools = [...(job ? allStages(job).map(({ tool }) => tool) : []), ...(options.tools ?? [])];
  const root = { ...session, recordings: new Recordings(await scope.scratch.folder()) };

  const open = async (failure: FailureSummary): Promise<OpenReproducer | string> => {
    if (usesTestScript(failure)) return "a test script says nothing of passes or flags";
    const stored = await loadReproducer(folder, failure);
    const commands = withWithheldValues(stored.commands, tools);
    const missing = missingVariable(commands);
    if (missing) return missing;
    notify(`${failure.dir}: explaining`);
    const opened = await beforeDeadline(scope, () =>
      openReproducer({ ...stored, commands }, root, options, tools),
    );
    return opened ?? "the time has run out";
  };
  for (const failure of failures) {
    const opened = await open(failure);
    if (typeof opened === "string") warn(`${failure.dir} is not explained: ${opened}.`);
    else
      await addToReproducer(
        folder,
        failure.dir,
        await explain(opened, job && { job, runner: session.runner }),
      );
  }
  scope.signal.throwIfAborted();
  return readSummary(join(folder, "summary.json"));
}

async function explain(stored: OpenReproducer, input: WholeInput | undefined): Promise<Addition> {
  const { session, folder, config } = stored;
  const { scope } = session;
  const started = scope.seconds();
  const untried: string[] = [];
  // These two are measured before the other searches start, which would add to their times.
  const costliest = await beforeDeadline(scope, () => findCostliestPass(stored));
  const growth = await beforeDeadline(scope, () => findGrowth(stored));
  const passTest = beforeDeadline(scope, () => findPassTest(stored, costliest)).then((test) => ({
    ...test,
    ...costliest?.found,
  }));
  const proving = beforeDeadline(scope, () => provingOf(stored));
  const vary = async (): Promise<Pick<Explanation, "conditions"> & { twin?: WrittenTwin }> => {
    const { conditions = [], twins = [] } = (await beforeDeadline(scope, () => findConditions(stored))) ?? {};
    if (scope.deadline.aborted) untried.push("some variants of the reproducer");
    return { conditions, twin: await beforeDeadline(scope, () => writtenTwin(stored, twins)) };
  };
  const [{ document, ...pass }, { conditions, twin }, { fixed, ...ways }, rewrites] = await Promise.all([
    passTest,
    scope.track(vary()),
    scope.track(
      findWorkarounds(
        stored,
        passTest.then(({ pass }) => pass),
        proving,
        input,
      ),
    ),
    beforeDeadline(scope, async () => findRewrites(stored, await proving)),
  ]);
  if (scope.deadline.aborted && !pass.pass && config.wanted.stage === "compile")
    untried.unshift("the failing pass");
  const audits = await beforeDeadline(scope, () => auditCures(stored, twin?.document, fixed));
  const explanation = {
    ...pass,
    growth,
    conditions,
    twin: twin && { change: twin.change, diff: twin.diff },
    ...ways,
    rewrites,
    audits,
    untried: scope.deadline.aborted ? [...untried, "some workarounds"] : undefined,
    isCutShort: scope.deadline.aborted || undefined,
    seconds: toTenths(scope.seconds() - started),
  };
  // An interrupted search must not replace what an earlier one has found.
  scope.signal.throwIfAborted();
  const changed = new Map(Object.entries({ "pass.mlir": document, "twin.mlir": twin?.document }));
  const attached = attachedFiles(recipeFor(testOf(config, config.start), config.start.program, folder));
  return { explanation, files: { changed, attached }, calls: session.runner.calls };
}
