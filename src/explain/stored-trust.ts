/**
 * Commands that come from a file may need the user's consent to run. This module applies that rule to result folders.
 */
import { readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import { requireTrust, type Consent } from "../input/trust.ts";
import { allCommands, areOwnCommands, loadReproducer } from "../result/load.ts";
import type { FailureSummary } from "../result/summary.ts";
import { compilerFingerprint } from "../session/fingerprint.ts";
import { stateFileIn, storedFingerprint } from "../session/folder.ts";
import { toolsOfOrigin } from "../session/origin.ts";
import { hasMarks } from "../session/ownership.ts";
import { isFile, which } from "../system/files.ts";
import { DEFAULT_TARGETS } from "../toolchains/index.ts";
import { siblingOf, toolAt, type Tool, type ToolLookup } from "../toolchains/tools.ts";
import { REPRO_FILE } from "../verify/recipe.ts";

/** Rejects unless the commands of these failures are the user's own, only compile, or are allowed by the user. */
export async function requireTrustInResult(
  root: string,
  failures: readonly FailureSummary[],
  consent: Consent,
  lookup: ToolLookup,
): Promise<void> {
  for (const failure of failures) {
    const { folder, commands: stored } = await loadReproducer(root, failure);
    if (areOwnCommands(root, stored) || (await wasMadeHereUnmarked(root, failure, lookup))) continue;
    const source = `The result ${failure.dir} was not made in this folder, and its command`;
    await requireTrust(
      { source, program: join(folder, REPRO_FILE), commands: allCommands(stored) },
      consent,
      lookup,
    );
  }
}

/** The files of a copied folder are written within this time of each other, whereas a reduction takes longer. */
const COPYING_MS = 30;
/**
 * A file that was written on this machine has an mtime within this time of its ctime. A file that was unpacked from an
 * archive keeps the sender's mtime.
 */
const WRITING_MS = 60_000;

/**
 * Returns whether a result folder without ownership marks was made on this machine. Releases before `own.json` made no
 * marks, but they stored a hash of the exact times at which the user's tools were installed. Nobody else knows those
 * times, so a folder with the right hash was made here.
 */
export async function wasMadeHereUnmarked(
  root: string,
  { dir, tool: name }: FailureSummary,
  lookup: ToolLookup,
): Promise<boolean> {
  const [state, issue] = [stateFileIn(root), join(root, dir, "issue.md")];
  if (hasMarks(root) || !isFile(state) || !isFile(issue)) return false;
  if (statSync(state).ctimeMs + COPYING_MS > statSync(join(root, dir, REPRO_FILE)).mtimeMs) return false;

  const onPath = which(name);
  const tools = (await toolsOfOrigin(root, lookup)) ?? (onPath ? [await toolAt(onPath)] : []);
  const [compiler] = tools;
  if (!compiler || !tools.some(wasWrittenHere)) return false;
  const runner = await siblingOf(compiler, "iree-run-module");
  const running = runner ? [...tools, runner] : tools;
  // The hash covers the tools of every target, of the run and of the reference. The folder does not say which of those
  // the job had, so every likely combination is tried.
  const toolLists = [tools, running, [...running, ...running]].flatMap((list) =>
    DEFAULT_TARGETS.map((_, extra) => Array.from({ length: extra + 1 }, () => list).flat()),
  );
  const version = /^### Version.*\n\n`+text\n([^]*?)\n`{3}/m.exec(readFileSync(issue, "utf8"))?.[1] ?? "";
  const stored = (await storedFingerprint(root))?.compiler;
  return toolLists.some((list) => [version, ""].some((text) => compilerFingerprint(text, list) === stored));
}

function wasWrittenHere({ path }: Tool): boolean {
  const { mtimeMs, ctimeMs } = statSync(path);
  return !Number.isInteger(mtimeMs / 1000) && Math.abs(ctimeMs - mtimeMs) < WRITING_MS;
}
