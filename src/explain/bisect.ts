import type { Replay } from "./replay.ts";

export interface Boundaries {
  /** The oldest release in the unbroken sequence of releases that fail. */
  readonly firstFailing: string;
  /** The oldest later release that passes. */
  readonly firstFixed?: string;
}

/**
 * Finds the releases in which a failure began and ended. `releases` is sorted oldest first, and includes `known`, which
 * is known to fail.
 */
export async function bisect(
  releases: readonly string[],
  known: string,
  tryRelease: (release: string) => Promise<Replay["fares"]>,
): Promise<Boundaries> {
  // The newest release is tried first, because most bugs have not been fixed yet.
  let firstFixed: string | undefined;
  for (let untried = releases.slice(releases.indexOf(known) + 1); untried.length > 0;) {
    const position = firstFixed === undefined ? untried.length - 1 : (untried.length - 1) >> 1;
    const verdict = await tryRelease(untried[position] ?? "");
    if (verdict === "passes") [firstFixed, untried] = [untried[position], untried.slice(0, position)];
    else untried = verdict === "fails" ? untried.slice(position + 1) : untried.toSpliced(position, 1);
  }

  // A binary search finds the release in which the failure began. An old release that fails in some other way, such as
  // by rejecting a newer flag, counts as not having the failure.
  let [low, high] = [0, releases.indexOf(known)];
  while (low < high) {
    const middle = (low + high) >> 1;
    if ((await tryRelease(releases[middle] ?? "")) === "fails") high = middle;
    else low = middle + 1;
  }
  return { firstFailing: releases[high] ?? known, firstFixed };
}
