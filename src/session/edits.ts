/** People annotate and edit result files. A later run in the same folder must not lose those edits. */
import { statSync } from "node:fs";
import { cp, readdir, rm, rmdir, utimes } from "node:fs/promises";
import { basename, join } from "node:path";
import { glob } from "tinyglobby";
import type { Notify } from "../system/errors.ts";
import { isDirectory, isFile, removePartials } from "../system/files.ts";

/** The files that mlir-shrink writes in a failure's folder, besides those that a flag names. */
export const FAILURE_FILE =
  /^(repro\.(mlir|sh|zip|vmfb|py|onnx)|output\.txt|issue\.md|details\.json|(dispatch|reference|pass|twin)\.mlir|reference\.(onnx|py|vmfb)|backend\.ll|(input|expected|argument|constant)-\d+\.\w+)$/;
const RUN_FILE =
  /^(report\.(md|html)|junit\.xml|(patched\/.*\/)?patch(\.py|ed\.(mlir|onnx))|side-findings\/\d+-.*\.mlir)$/;
const KEPT_FOLDER = "edited";

/**
 * Backs up the edited files that a run would replace. A run writes `summary.json` last, so any newer file must have
 * been edited.
 */
export async function keepEditedFiles(folder: string, notify: Notify): Promise<void> {
  for (const path of await editedFilesIn(folder)) {
    const { mtime } = statSync(join(folder, path));
    const copy = join(KEPT_FOLDER, mtime.toISOString().replaceAll(":", "-"), path);
    await cp(join(folder, path), join(folder, copy));
    notify(`${path} has changed since it was written. A copy of it is in ${copy}.`);
  }
}

/** Removes our own files from a failure's folder, and the folder too unless it holds something of the user's. */
export async function removeFailureFiles(folder: string, except: readonly string[] = []): Promise<void> {
  if (!isDirectory(folder)) return;
  await removePartials(folder);
  for (const name of await readdir(folder))
    if (FAILURE_FILE.test(name) && !except.includes(name)) await rm(join(folder, name));
  if ((await readdir(folder)).length === 0) await rmdir(folder);
}

/** The paths, within the result folder, of our own files that are newer than `summary.json`. */
export async function editedFilesIn(folder: string): Promise<string[]> {
  if (!isFile(join(folder, "summary.json"))) return [];
  // Each run of `repro.sh` writes its modules anew, which is no edit.
  const ignore = [KEPT_FOLDER, "**/*.vmfb"];
  const paths = await glob("**", { cwd: folder, ignore, followSymbolicLinks: false });
  const ours = paths.filter((path) => FAILURE_FILE.test(basename(path)) || RUN_FILE.test(path));
  return ours.filter((path) => changedAt(folder, path) > changedAt(folder, "summary.json"));
}

/** Makes files that still hold the user's words count as edited again, after `summary.json` has been written. */
export async function keepAsEdited(folder: string, paths: readonly string[]): Promise<void> {
  const time = new Date(changedAt(folder, "summary.json") + 2);
  for (const path of paths) await utimes(join(folder, path), time, time);
}

const changedAt = (folder: string, path: string): number => statSync(join(folder, path)).mtimeMs;
