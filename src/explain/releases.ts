import type { Consent } from "../input/trust.ts";
import {
  loadReproducer,
  missingVariable,
  storedFailuresAt,
  withWithheldValues,
  type StoredReproducer,
} from "../result/load.ts";
import { IREE_TRACKER } from "../result/render/trackers.ts";
import { addToReproducer } from "../result/save.ts";
import type { FailureSummary, ReleaseFindings } from "../result/summary.ts";
import { keepEditedFiles } from "../session/edits.ts";
import { lockStoredResult } from "../session/folder.ts";
import { EnvironmentError, UsageError, type Notify } from "../system/errors.ts";
import { withScope } from "../system/scope.ts";
import { listReleases } from "../toolchains/releases.ts";
import { commitIn, isIreeTool, versionOf, type ToolLookup } from "../toolchains/tools.ts";
import { bisect, type Boundaries } from "./bisect.ts";
import { buildNamed, buildOf, inOrder, toolOf, toolOnPath, type Build } from "./builds.ts";
import { replay } from "./replay.ts";
import { requireTrustInResult } from "./stored-trust.ts";

export interface ReleaseOptions extends Consent {
  /** The releases and the folders of local builds to choose from. The default is every release on PyPI. */
  readonly among?: readonly string[];
  readonly notify: Notify;
  readonly signal: AbortSignal;
}

export interface ReleaseHistory extends ReleaseFindings {
  readonly dir: string;
}

/**
 * Finds the releases that have each failure in `dir`, and adds them to the failure's issue. `dir` is a result folder,
 * or one failure's folder in it.
 */
export async function traceReleases(dir: string, options: ReleaseOptions): Promise<ReleaseHistory[]> {
  const { root, failures } = await storedFailuresAt(dir);
  return withScope(options, async (scope) => {
    const lookup = { scope, cwd: root, notify: options.notify };
    for (const failure of failures) validateTool(failure);
    await requireTrustInResult(root, failures, options, lookup);
    await lockStoredResult(root, scope);
    const among = options.among ?? (await listReleases(scope));
    const histories: ReleaseHistory[] = [];
    for (const failure of failures) {
      const stored = await loadReproducer(root, failure);
      const commands = withWithheldValues(stored.commands);
      const missing = missingVariable(commands);
      if (missing) throw new UsageError(`${failure.dir} cannot be tried: ${missing}, and run this again.`);
      const builds = await Promise.all(among.map((each) => buildNamed(each, failure.tool, lookup)));
      const found = await trace({ ...stored, commands }, builds, { ...lookup, cwd: stored.folder });
      await keepEditedFiles(root, options.notify);
      await addToReproducer(root, failure.dir, { releases: found });
      histories.push({ dir: failure.dir, ...found });
    }
    return histories;
  });
}

function validateTool({ dir, tool }: FailureSummary): void {
  if (!isIreeTool(tool))
    throw new UsageError(
      `${dir} was not found with a release of IREE, but with ${tool}, so it has no place among them.`,
    );
}

/** Builds that were not tried are named if they are so few that the user has probably chosen them. */
const MAX_NAMED = 5;

type Tried = ReleaseFindings["tried"][number];

async function trace(
  stored: StoredReproducer,
  others: readonly Build[],
  lookup: ToolLookup,
): Promise<ReleaseFindings> {
  const failure = stored.summary;
  const reported = await buildOf(failure, lookup);
  const builds = inOrder([reported, ...others]);
  const known = builds.find(({ folder, release }) => !folder && release === reported.release) ?? reported;
  const names = builds.map(({ name }) => name);
  const tried: Tried[] = [{ release: known.name, fares: "fails", commit: known.commit }];
  const boundaries = await bisect(names, known.name, async (release) => {
    const tool = await toolOf(builds[names.indexOf(release)] ?? known, failure.tool, lookup);
    const { fares, detail } = tool
      ? await replay(stored, tool, lookup.scope, lookup.notify)
      : ({ fares: "not comparable", detail: `it has no ${failure.tool} for this machine` } as const);
    lookup.notify(`${release}: ${fares}${detail ? ` (${detail})` : ""}`);
    tried.push({ release, fares, detail, commit: tool && commitIn(await versionOf(tool, lookup)) });
    return fares;
  });
  const skipped = names.filter((name) => !tried.some(({ release }) => release === name));
  if (skipped.length > 0 && skipped.length <= MAX_NAMED)
    lookup.notify(`The search did not need to try ${skipped.join(", ")}`);
  const verdicts = tried.slice(1).map(({ fares }) => fares);
  if (verdicts.includes("passes") && !verdicts.includes("fails"))
    await validateStillFails(stored, known, lookup);
  tried.sort((a, b) => names.indexOf(a.release) - names.indexOf(b.release));
  return {
    ...boundaries,
    conclusion: conclude(boundaries, tried),
    brokenBetween: comparisonUpTo(boundaries.firstFailing, "passes", tried),
    fixedBetween: comparisonUpTo(boundaries.firstFixed, "fails", tried),
    tried,
  };
}

/** Returns the link to the commits between a build and the last one before it that has this other verdict. */
function comparisonUpTo(
  release: string | undefined,
  before: Tried["fares"],
  tried: readonly Tried[],
): string | undefined {
  const position = tried.findIndex((each) => each.release === release);
  const [from, to] = [
    tried.findLast(({ fares }, i) => i < position && fares === before)?.commit,
    tried[position]?.commit,
  ];
  return from && to && `https://github.com/${IREE_TRACKER.repository}/compare/${from}...${to}`;
}

/**
 * Rejects if the reproducer does not fail on this machine with the build on which it was found. Passing with another
 * build would then be no evidence of a fix.
 */
async function validateStillFails(stored: StoredReproducer, build: Build, lookup: ToolLookup): Promise<void> {
  const { dir, tool: name } = stored.summary;
  const tool = (await toolOf(build, name, lookup)) ?? (await toolOnPath(build, name, lookup));
  if (tool && (await replay(stored, tool, lookup.scope, lookup.notify)).fares !== "fails")
    throw new EnvironmentError(
      `${dir} does not fail here with ${build.name}, on which it was found, so a release that passes proves nothing. ` +
        "The failure may need a variable that was exported at the time, a file outside the result, or another machine.",
    );
}

function conclude({ firstFailing, firstFixed }: Boundaries, tried: readonly Tried[]): string {
  const before = (release: string): Tried | undefined =>
    tried[tried.findIndex((each) => each.release === release) - 1];
  const last = tried.findLast(({ fares }) => fares === "fails")?.release;
  const start =
    before(firstFailing)?.fares === "passes"
      ? `It first fails in ${firstFailing}.`
      : `It fails since ${firstFailing} at least.`;
  if (firstFixed === undefined)
    return `${start} It still fails in ${last}${last === tried.at(-1)?.release ? ", the newest release tried" : "; later releases are not comparable"}.`;
  return `${start} It is fixed in ${firstFixed}${before(firstFixed)?.fares === "fails" ? "" : ` at the latest; those after ${last} are not comparable`}.`;
}
