/** `explain`: what sets a reproducer's failure off, in which pass, and how to get past it. */
import { existsSync } from "node:fs";
import { readdir, rm } from "node:fs/promises";
import { join, resolve } from "node:path";
import { allStages, type Job } from "../input/job.ts";
import { hasBlob, writeDocument } from "../mlir-edit/syntax/blobs.ts";
import type { ShrinkOptions } from "../options.ts";
import { testOf } from "../oracle/config.ts";
import { Recordings } from "../oracle/data/recordings.ts";
import { Journal } from "../oracle/journal.ts";
import { Runner } from "../oracle/runner.ts";
import { issueWithExplanation, pageWithExplanation } from "../result/render/explanation.ts";
import { missingVariable, storedCommandsOf, withWithheldValues } from "../result/load.ts";
import {
  readSummary,
  storedFailuresAt,
  writeSummary,
  type FailureSummary,
  type Summary,
} from "../result/summary.ts";
import { writeZip } from "../result/render/zip.ts";
import { FAILURE_FILE, keepEditedFiles } from "../session/edits.ts";
import { lockStoredResult } from "../session/folder.ts";
import { reopenOrigin } from "../session/origin.ts";
import { noticesOf, type Session } from "../session/session.ts";
import { amendFile, isFile, replaceFile } from "../system/files.ts";
import { availableCores, Pool } from "../system/pool.ts";
import type { Variables } from "../system/process.ts";
import { beforeDeadline, withScope, type Scope } from "../system/scope.ts";
import { attachedFiles, recipeFor } from "../verify/recipe.ts";
import { findConditions } from "./conditions.ts";
import { findPassTest } from "./pass-test.ts";
import { openReproducer, type OpenReproducer } from "./open-reproducer.ts";
import { requireTrustInResult, wasMadeHereUnmarked } from "./stored-trust.ts";
import { writtenTwin } from "./twin.ts";
import { findWorkarounds, type WholeInput } from "./workarounds.ts";

export type ExplainOptions = Pick<
  ShrinkOptions,
  "iree" | "python" | "jobs" | "budgetSeconds" | "signal" | "onEvent" | "trust" | "confirm"
>;

/** For a result folder of any release, or one failure's folder in it. */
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
  // Each reproducer is run in its own folder.
  const absolute = (path: string | undefined): string | undefined =>
    path && existsSync(path) ? resolve(path) : path;
  const options = { ...given, iree: absolute(given.iree), python: absolute(given.python) };
  const notices = noticesOf(options.onEvent);
  const lookup = { scope, cwd: root, iree: options.iree, notify: notices.notify };
  // The result of a test script is not explained, so its command is never run.
  await requireTrustInResult(
    root,
    failures.filter(({ kind }) => kind !== "script"),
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

/** Adds the findings to each failure's files, and returns the summary with them. `job` has the whole input. */
export async function explainFailures(
  failures: readonly FailureSummary[],
  session: Session,
  options: Pick<ShrinkOptions, "iree" | "python">,
  job?: Job,
): Promise<Summary> {
  const { scope, runner, folder, notify, warn } = session;
  const tools = job ? allStages(job).map(({ tool }) => tool) : [];
  const root = {
    ...session,
    pool: runner.config.pool,
    recordings: new Recordings(await scope.scratch.folder()),
  };
  let summary = await readSummary(join(folder, "summary.json"));
  for (const failure of failures) {
    if (failure.kind === "script") {
      warn(`${failure.dir} is not explained: a test script says nothing of passes or flags.`);
      continue;
    }
    const known = tools.reduceRight<Variables>((all, { env }) => ({ ...all, ...env }), {});
    const commands = withWithheldValues(await storedCommandsOf(failure, join(folder, failure.dir)), known);
    const missing = missingVariable(commands);
    if (missing) {
      warn(`${failure.dir} is not explained: ${missing}.`);
      continue;
    }
    notify(`${failure.dir}: explaining`);
    const stored = await beforeDeadline(scope, () => openReproducer(failure, commands, root, options, tools));
    if (!stored) {
      const reason = scope.deadline.aborted
        ? "the time has run out"
        : `it does not fail here as it did with ${failure.tool} ${failure.compiler}`;
      warn(`${failure.dir} is not explained: ${reason}.`);
      continue;
    }
    const explained = await explainReproducer(stored, job && { job, runner });
    await amendFile(join(folder, "report.html"), (page) => pageWithExplanation(page, explained));
    summary = {
      ...summary,
      calls: summary.calls + stored.session.runner.calls,
      seconds: Math.round(10 * (summary.seconds + (explained.explanation?.seconds ?? 0))) / 10,
      failures: summary.failures.map((each) => (each.dir === failure.dir ? explained : each)),
    };
    await writeSummary(folder, summary);
  }
  scope.signal.throwIfAborted();
  return summary;
}

async function explainReproducer(
  stored: OpenReproducer,
  input: WholeInput | undefined,
): Promise<FailureSummary> {
  const { session, folder, config } = stored;
  const { scope } = session;
  const started = scope.seconds();
  const [{ document, ...pass } = {}, varied] = await Promise.all([
    beforeDeadline(scope, () => findPassTest(stored)),
    beforeDeadline(scope, () => findConditions(stored)),
  ]);
  const twin = await beforeDeadline(scope, () => writtenTwin(stored, varied?.twins ?? []));
  const explanation = {
    ...pass,
    conditions: varied?.conditions ?? [],
    twin: twin && { change: twin.change, diff: twin.diff },
    ...(await findWorkarounds(stored, pass.pass, input)),
    seconds: Math.round(10 * (scope.seconds() - started)) / 10,
  };
  const explained = { ...stored.summary, explanation };

  for (const [name, content] of [
    ["pass.mlir", document],
    ["twin.mlir", twin?.document],
  ] as const) {
    if (content) await replaceFile(join(folder, name), (partial) => writeDocument(partial, content));
    else await rm(join(folder, name), { force: true });
  }
  const passTest =
    document && !hasBlob(document.text) ? Buffer.from(document.text, "latin1").toString() : undefined;
  await amendFile(join(folder, "issue.md"), (issue) => issueWithExplanation(issue, explained, passTest));
  const own = (await readdir(folder)).filter(
    (name) => FAILURE_FILE.test(name) && !/\.(zip|vmfb|md)$/.test(name),
  );
  const named = attachedFiles(recipeFor(testOf(config, config.start), config.start.program, folder));
  await writeZip(
    folder,
    [...new Set([...own, ...named])].filter((name) => isFile(join(folder, name))),
  );
  return explained;
}
