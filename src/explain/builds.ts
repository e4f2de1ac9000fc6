/** `releases` tries published releases and local builds alike. This module names them, orders them and finds their tools. */
import { basename, resolve } from "node:path";
import type { FailureSummary } from "../result/summary.ts";
import { UsageError } from "../system/errors.ts";
import { isDirectory, which } from "../system/files.ts";
import { compareReleases } from "../toolchains/releases.ts";
import {
  buildIn,
  commitIn,
  findTool,
  isRelease,
  releaseIn,
  toolAt,
  versionOf,
  type Tool,
  type ToolLookup,
} from "../toolchains/tools.ts";

export interface Build {
  /** The name goes into the issue, so it never holds a path. */
  readonly name: string;
  /** The release or nightly build that it is, or says that it is. */
  readonly release?: string;
  /** The folder of a local build. */
  readonly folder?: string;
  readonly commit?: string;
}

export const published = (release: string): Build => ({ name: release, release });

const withCommit = (name: string, commit?: string): string =>
  commit ? `${name}@${commit.slice(0, 10)}` : name;

/** Makes a build from a value of `--among`, which is a release, or a folder that has the tool. */
export async function buildNamed(given: string, tool: string, lookup: ToolLookup): Promise<Build> {
  const folder = resolve(given);
  if (!isDirectory(folder) && isRelease(given)) return published(given);
  if (!isDirectory(folder))
    throw new UsageError(`'${given}' is not a release such as 3.14.0, nor a folder with a build.`);
  const version = await versionOf(await findTool(tool, { ...lookup, iree: folder }), lookup);
  const commit = commitIn(version);
  return {
    name: withCommit(basename(folder).replace(/[^\w.+-]/g, "_"), commit),
    folder,
    commit,
    release: [buildIn(version), releaseIn(version)].find((each) => each && isRelease(each)),
  };
}

/**
 * Returns the build on which a failure was found. A release reports the version of its last nightly build, so the two
 * can be told apart only by comparing the stored build with the release's.
 */
export async function buildOf(
  { tool, compiler, build, commit }: FailureSummary,
  lookup: ToolLookup,
): Promise<Build> {
  if (!isRelease(compiler)) return { name: withCommit("reported", commit), commit };
  const released = build === undefined ? undefined : await toolOf(published(compiler), tool, lookup);
  const isReleased =
    build === undefined || (released && buildIn(await versionOf(released, lookup)) === build);
  return { ...published(isReleased ? compiler : build), commit };
}

/**
 * Sorts the oldest first. Builds that name no release come last, in the order in which they are given. Folders that have
 * one name are numbered in that order too.
 */
export function inOrder(builds: readonly Build[]): Build[] {
  const distinct = builds.filter(
    ({ name, folder }, i) => builds.findIndex((each) => each.name === name && each.folder === folder) === i,
  );
  const numbered = distinct.map((build) => {
    const alike = distinct.filter(({ name }) => name === build.name);
    return alike.length > 1 ? { ...build, name: `${build.name} (${alike.indexOf(build) + 1})` } : build;
  });
  return numbered.sort(({ release: a }, { release: b }) =>
    a === undefined || b === undefined
      ? Number(a === undefined) - Number(b === undefined)
      : compareReleases(a, b),
  );
}

/** Returns a tool of a build, or undefined if the build has no such tool for this machine. */
export async function toolOf(
  { folder, release }: Build,
  name: string,
  lookup: ToolLookup,
): Promise<Tool | undefined> {
  const iree = folder ?? release;
  try {
    return iree === undefined ? undefined : await findTool(name, { ...lookup, iree });
  } catch (error) {
    if (error instanceof UsageError) return undefined;
    throw error;
  }
}

/** Returns the tool on PATH if it says that it is this build. */
export async function toolOnPath(
  { release, commit }: Build,
  name: string,
  lookup: ToolLookup,
): Promise<Tool | undefined> {
  const path = which(name);
  const tool = path === undefined ? undefined : await toolAt(path);
  const version = tool ? await versionOf(tool, lookup) : "";
  const isSame =
    release === undefined
      ? commit !== undefined && commit === commitIn(version)
      : [releaseIn(version), buildIn(version)].includes(release);
  return isSame ? tool : undefined;
}
