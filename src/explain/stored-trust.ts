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

/**
 * Copying a result folder writes its files within this many milliseconds of each other, whereas a reduction takes
 * longer. The gap between two files' times thus helps to tell a folder that was made here from a copy.
 */
const COPYING_MS = 30;
/**
 * A file that was written on this machine has an mtime within this time of its ctime. A file that was unpacked from an
 * archive keeps the sender's mtime.
 */
const WRITING_MS = 60_000;

/**
 * Returns whether a result folder from an old release was made on this machine, so that its commands can be trusted.
 * Those releases wrote no `own.json` to list the user's own commands, but they stored a hash of the exact times at
 * which the user's tools were installed. Nobody else knows those times, so a folder with the right hash was made here.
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
  // The hash in an old result folder covers the tools that compiled for each target, ran the program and computed the
  // expected results. The folder does not say which of those were used, so every likely combination is hashed.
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
