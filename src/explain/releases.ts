import { readFile } from "node:fs/promises";
import { join } from "node:path";
import { code, table } from "../report/markdown.ts";
import { storedFailuresAt, type FailureSummary } from "../report/summary.ts";
import { UsageError, type Notify } from "../system/errors.ts";
import { isFile, writeAtomically } from "../system/files.ts";
import { compareReleases, listReleases } from "../toolchains/iree/install.ts";
import { buildIn, findTool, isIreeTool, isRelease, versionOf, type ToolLookup } from "../toolchains/tools.ts";
import { bisect, type Boundaries } from "./bisect.ts";
import { replay, type Replay } from "./replay.ts";

export interface ReleaseOptions {
  /** Default: every release on PyPI. */
  readonly among?: readonly string[];
  readonly notify: Notify;
  readonly signal: AbortSignal;
}

export interface ReleaseHistory extends Boundaries {
  readonly dir: string;
  readonly conclusion: string;
  /** Oldest first. */
  readonly tried: readonly {
    readonly release: string;
    readonly fares: Replay["fares"];
    readonly detail?: string;
  }[];
}

const HEADING = "#### Releases";

/** Finds the releases that have each failure of a result folder, or of one failure's folder, and adds that to its issue. */
export async function traceReleases(dir: string, options: ReleaseOptions): Promise<ReleaseHistory[]> {
  const { root, failures } = await storedFailuresAt(dir);
  const unknown = options.among?.find((release) => !isRelease(release));
  if (unknown !== undefined) throw new UsageError(`'${unknown}' is not a release such as 3.14.0.`);

  const releases = options.among ?? (await listReleases(options.signal));
  const histories: ReleaseHistory[] = [];
  for (const failure of failures)
    histories.push(await trace(failure, join(root, failure.dir), releases, options));
  return histories;
}

async function trace(
  failure: FailureSummary,
  folder: string,
  published: readonly string[],
  { notify, signal }: ReleaseOptions,
): Promise<ReleaseHistory> {
  const { tool: name } = failure;
  if (!isIreeTool(name) || !isRelease(failure.compiler)) {
    throw new UsageError(
      `${failure.dir} was not found with a release of IREE (${name} ${failure.compiler}), so it has no place among them.`,
    );
  }
  const compiler = await releaseOrNightly(failure, { cwd: folder, notify, signal });
  const tried: ReleaseHistory["tried"][number][] = [{ release: compiler, fares: "fails" }];
  const releases = [...new Set([...published, compiler])].sort(compareReleases);
  const boundaries = await bisect(releases, compiler, async (release) => {
    const { fares, detail } = await findTool(name, { iree: release, cwd: folder, notify, signal }).then(
      (tool) => replay(failure, folder, tool, signal),
      (error: unknown) => {
        if (!(error instanceof UsageError)) throw error;
        return { fares: "not comparable", detail: `it has no ${name} for this machine` } as const;
      },
    );
    notify(`${release}: ${fares}${detail ? ` (${detail})` : ""}`);
    tried.push({ release, fares, detail });
    return fares;
  });
  tried.sort((a, b) => compareReleases(a.release, b.release));
  const history = { dir: failure.dir, ...boundaries, conclusion: conclude(boundaries, tried), tried };
  await addToIssue(join(folder, "issue.md"), history);
  return history;
}

/** A release calls itself by the name of its last nightly build, so only comparing with it tells the two apart. */
async function releaseOrNightly(
  { tool, compiler, build }: FailureSummary,
  lookup: ToolLookup,
): Promise<string> {
  if (build === undefined) return compiler;
  try {
    const released = await findTool(tool, { ...lookup, iree: compiler });
    return buildIn(await versionOf(released, lookup)) === build ? compiler : build;
  } catch (error) {
    // There is no release of that number yet.
    if (error instanceof UsageError) return build;
    throw error;
  }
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

async function addToIssue(path: string, { conclusion, tried }: ReleaseHistory): Promise<void> {
  if (!isFile(path)) return;
  const [issue = ""] = (await readFile(path, "utf8")).split(`\n${HEADING}\n`);
  const rows = tried.map(({ release, fares, detail }) => [
    release,
    detail ? `${fares}: ${code(detail)}` : fares,
  ]);
  await writeAtomically(
    path,
    `${issue}\n${HEADING}\n\n${conclusion}\n\n${table(["Release", "The reproducer"], rows)}\n`,
  );
}
