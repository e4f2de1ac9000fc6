import type { Replay } from "./replay.ts";

export interface Boundaries {
  /** The oldest of the unbroken run of releases that fail. */
  readonly firstFailing: string;
  /** The oldest later release that passes. */
  readonly firstFixed?: string;
}

/** `releases` are oldest first, and `known` among them fails. */
export async function bisect(
  releases: readonly string[],
  known: string,
  tryRelease: (release: string) => Promise<Replay["fares"]>,
): Promise<Boundaries> {
  // The newest goes first, since most bugs are still there.
  let firstFixed: string | undefined;
  for (let open = releases.slice(releases.indexOf(known) + 1); open.length > 0;) {
    const position = firstFixed === undefined ? open.length - 1 : (open.length - 1) >> 1;
    const verdict = await tryRelease(open[position] ?? "");
    if (verdict === "passes") firstFixed = open[position];
    open =
      verdict === "passes"
        ? open.slice(0, position)
        : verdict === "fails"
          ? open.slice(position + 1)
          : open.toSpliced(position, 1);
  }

  // Going back, a release that cannot read the reproducer ends the run as one that passes does.
  let [low, high] = [0, releases.indexOf(known)];
  while (low < high) {
    const middle = (low + high) >> 1;
    if ((await tryRelease(releases[middle] ?? "")) === "fails") high = middle;
    else low = middle + 1;
  }
  return { firstFailing: releases[high] ?? known, firstFixed };
}
