import type { Consent } from "../input/trust.ts";
import {
  loadReproducer,
  missingVariable,
  storedFailuresAt,
  withWithheldValues,
  type StoredReproducer,
} from "../result/load.ts";
import { addToReproducer } from "../result/save.ts";
import type { FailureSummary, ReleaseFindings } from "../result/summary.ts";
import { keepEditedFiles } from "../session/edits.ts";
import { lockStoredResult } from "../session/folder.ts";
import { EnvironmentError, UsageError, type Notify } from "../system/errors.ts";
import { which } from "../system/files.ts";
import { withScope } from "../system/scope.ts";
import { compareReleases, listReleases } from "../toolchains/releases.ts";
import {
  buildIn,
  findTool,
  isIreeTool,
  isRelease,
  releaseIn,
  toolAt,
  versionOf,
  type Tool,
  type ToolLookup,
} from "../toolchains/tools.ts";
import { bisect, type Boundaries } from "./bisect.ts";
import { replay } from "./replay.ts";
import { requireTrustInResult } from "./stored-trust.ts";

export interface ReleaseOptions extends Consent {
  /** The releases to choose from. The default is every release on PyPI. */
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
  const unknown = options.among?.find((release) => !isRelease(release));
  if (unknown !== undefined) throw new UsageError(`'${unknown}' is not a release such as 3.14.0.`);

  return withScope(options, async (scope) => {
    const lookup = { scope, cwd: root, notify: options.notify };
    for (const failure of failures) validateRelease(failure);
    await requireTrustInResult(root, failures, options, lookup);
    await lockStoredResult(root, scope);
    const releases = options.among ?? (await listReleases(scope));
    const histories: ReleaseHistory[] = [];
    for (const failure of failures) {
      const stored = await loadReproducer(root, failure);
      const commands = withWithheldValues(stored.commands);
      const missing = missingVariable(commands);
      if (missing) throw new UsageError(`${failure.dir} cannot be tried: ${missing}, and run this again.`);
      const found = await trace({ ...stored, commands }, releases, { ...lookup, cwd: stored.folder });
      await keepEditedFiles(root, options.notify);
      await addToReproducer(root, failure.dir, { releases: found });
      histories.push({ dir: failure.dir, ...found });
    }
    return histories;
  });
}

function validateRelease({ dir, tool, compiler }: FailureSummary): void {
  if (!isIreeTool(tool) || !isRelease(compiler))
    throw new UsageError(
      `${dir} was not found with a release of IREE (${tool} ${compiler}), so it has no place among them.`,
    );
}

async function trace(
  stored: StoredReproducer,
  published: readonly string[],
  lookup: ToolLookup,
): Promise<ReleaseFindings> {
  const failure = stored.summary;
  const compiler = await releaseOrNightly(failure, lookup);
  const tried: ReleaseHistory["tried"][number][] = [{ release: compiler, fares: "fails" }];
  const releases = [...new Set([...published, compiler])].sort(compareReleases);
  const boundaries = await bisect(releases, compiler, async (release) => {
    const tool = await toolOfRelease(failure.tool, release, lookup);
    const { fares, detail } = tool
      ? await replay(stored, tool, lookup.scope)
      : ({ fares: "not comparable", detail: `it has no ${failure.tool} for this machine` } as const);
    lookup.notify(`${release}: ${fares}${detail ? ` (${detail})` : ""}`);
    tried.push({ release, fares, detail });
    return fares;
  });
  const others = tried.slice(1).map(({ fares }) => fares);
  if (others.includes("passes") && !others.includes("fails"))
    await validateStillFails(stored, compiler, lookup);
  tried.sort((a, b) => compareReleases(a.release, b.release));
  return { ...boundaries, conclusion: conclude(boundaries, tried), tried };
}

/**
 * Rejects if the reproducer does not fail on this machine with the release on which it was found. Passing with another
 * release would then be no evidence of a fix.
 */
async function validateStillFails(
  stored: StoredReproducer,
  release: string,
  lookup: ToolLookup,
): Promise<void> {
  const { dir, tool: name } = stored.summary;
  const path = which(name);
  const onPath = path === undefined ? undefined : await toolAt(path);
  const version = onPath ? await versionOf(onPath, lookup) : "";
  const isOnPath = [releaseIn(version), buildIn(version)].includes(release);
  const tool = (await toolOfRelease(name, release, lookup)) ?? (isOnPath ? onPath : undefined);
  if (tool && (await replay(stored, tool, lookup.scope)).fares !== "fails")
    throw new EnvironmentError(
      `${dir} does not fail here with ${release}, on which it was found, so a release that passes proves nothing. ` +
        "The failure may need a variable that was exported at the time, a file outside the result, or another machine.",
    );
}

/** Returns a tool of an IREE release, or undefined if the release has no such tool for this machine. */
async function toolOfRelease(name: string, release: string, lookup: ToolLookup): Promise<Tool | undefined> {
  try {
    return await findTool(name, { ...lookup, iree: release });
  } catch (error) {
    if (error instanceof UsageError) return undefined;
    throw error;
  }
}

/**
 * Returns the release or the nightly build on which a failure was found. A release reports the version of its last
 * nightly build, so the two can be told apart only by comparing the stored build with the release's.
 */
async function releaseOrNightly(
  { tool, compiler, build }: FailureSummary,
  lookup: ToolLookup,
): Promise<string> {
  if (build === undefined) return compiler;
  const released = await toolOfRelease(tool, compiler, lookup);
  return released && buildIn(await versionOf(released, lookup)) === build ? compiler : build;
}

function conclude({ firstFailing, firstFixed }: Boundaries, tried: ReleaseHistory["tried"]): string {
  const before = (release: string): ReleaseHistory["tried"][number] | undefined =>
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
