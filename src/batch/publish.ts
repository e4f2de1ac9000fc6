import { cp, mkdir, readdir } from "node:fs/promises";
import { join } from "node:path";
import { markCommandsAsOwn } from "../result/load.ts";
import { copyPatchFiles } from "../result/patch-files.ts";
import { saveReports } from "../result/save.ts";
import { removeFailureFiles } from "../session/edits.ts";
import { isDirectory, replaceFile } from "../system/files.ts";
import { hashOf } from "../system/hash.ts";
import type { StoredBug } from "./baseline.ts";
import { ranked, type BatchSummary } from "../result/batch-summary.ts";

/** For each job that has a patch, this gives the folder that holds the patch's files. */
export type PatchFolders = ReadonlyMap<string, string>;

/** A job's name may be any text. If it is not fit to be a folder's name, a hash keeps it apart from similar names. */
export function patchFolderOf(job: string): string {
  const safe = job.replace(/[^\w.-]+|^\.+/g, "_").slice(-100);
  return `patched/${safe === job ? job : `${safe}-${hashOf(job).slice(0, 6)}`}`;
}

/** Gathers each bug's files under `bugs/`, and writes the batch's report in all its forms. */
export async function publish(
  path: string,
  outcome: Omit<BatchSummary, "failures">,
  stored: readonly StoredBug[],
  patchFolders: PatchFolders,
): Promise<BatchSummary> {
  const failures = ranked(
    stored.map(({ bug }) => bug),
    outcome.jobs,
  );
  await mkdir(join(path, "bugs"), { recursive: true });
  for (const failure of failures) {
    const { id, dir, ops } = failure;
    const { folder: source, isTrusted } =
      stored.find(({ bug }) => bug.id === id && bug.ops.after === ops.after) ?? {};
    const folder = join(path, dir);
    if (source !== undefined && source !== folder) await copyBug(source, folder);
    if (isTrusted) await markCommandsAsOwn(path, failure);
  }
  const kept = [...failures, ...outcome.fixed].map(({ id }) => id);
  for (const name of await readdir(join(path, "bugs")))
    if (!kept.includes(name) && /-[\da-f]{8}(-[\da-f]{4})?$/.test(name))
      await removeFailureFiles(join(path, "bugs", name));

  for (const { name, patch } of outcome.jobs) {
    const [source, folder] = [patchFolders.get(name), join(path, patchFolderOf(name))];
    // A patch without files still replaces an earlier one, which was made from another version of the model.
    if (patch && source && (patch.file ?? isDirectory(folder))) await copyPatchFiles(source, folder);
  }

  const summary = { ...outcome, failures };
  await saveReports(path, summary);
  return summary;
}

/** Copies a bug's files into its published folder. Files that the user has put in that folder are kept. */
async function copyBug(source: string, folder: string): Promise<void> {
  await mkdir(folder, { recursive: true });
  for (const entry of await readdir(source, { withFileTypes: true })) {
    const [from, to] = [join(source, entry.name), join(folder, entry.name)];
    if (entry.isDirectory()) await cp(from, to, { recursive: true, force: false });
    else await replaceFile(to, (partial) => cp(from, partial));
  }
  await removeFailureFiles(folder, await readdir(source));
}
