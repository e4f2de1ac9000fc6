import { cp, mkdir, readdir, readFile, rm, rmdir } from "node:fs/promises";
import { join } from "node:path";
import { markCommandsAsOwn } from "../result/load.ts";
import { writeSummary } from "../result/summary.ts";
import { FAILURE_FILE } from "../session/edits.ts";
import {
  isDirectory,
  isFile,
  readHead,
  removePartials,
  replaceFile,
  writeAtomically,
} from "../system/files.ts";
import { REPRO_FILE } from "../verify/recipe.ts";
import type { StoredBug } from "./baseline.ts";
import { batchJunit, batchMarkdown, batchPage } from "../result/render/batch-reports.ts";
import { ranked, type BatchSummary } from "../result/batch-summary.ts";

const SHOWN_BYTES = 6000;

/** Gathers each bug's files under `bugs/`, and writes the batch's report in all its forms. */
export async function publish(
  path: string,
  outcome: Omit<BatchSummary, "failures">,
  stored: readonly StoredBug[],
): Promise<BatchSummary> {
  const failures = ranked(
    stored.map(({ bug }) => bug),
    outcome.jobs,
  );
  const programs = new Map<string, string>();
  await mkdir(join(path, "bugs"), { recursive: true });
  for (const failure of failures) {
    const { id, dir, ops } = failure;
    const { folder: source, isTrusted } =
      stored.find(({ bug }) => bug.id === id && bug.ops.after === ops.after) ?? {};
    const folder = join(path, dir);
    if (source !== undefined && source !== folder) await copyBug(source, folder);
    if (isTrusted) await markCommandsAsOwn(path, failure);
    const program = join(folder, REPRO_FILE);
    if (isFile(program) && (await readHead(program, SHOWN_BYTES)).length < SHOWN_BYTES)
      programs.set(id, await readFile(program, "utf8"));
  }
  const kept = [...failures, ...outcome.fixed].map(({ id }) => id);
  for (const name of await readdir(join(path, "bugs")))
    if (!kept.includes(name) && /-[\da-f]{8}(-[\da-f]{4})?$/.test(name))
      await removeOwnFiles(join(path, "bugs", name));

  const summary = { ...outcome, failures };
  await writeAtomically(join(path, "report.html"), batchPage(summary, programs));
  await writeAtomically(join(path, "report.md"), batchMarkdown(summary));
  await writeAtomically(join(path, "junit.xml"), batchJunit(summary));
  await writeSummary(path, summary);
  return summary;
}

/** What the user has put in the folder stays. */
async function copyBug(source: string, folder: string): Promise<void> {
  await mkdir(folder, { recursive: true });
  for (const entry of await readdir(source, { withFileTypes: true })) {
    const [from, to] = [join(source, entry.name), join(folder, entry.name)];
    if (entry.isDirectory()) await cp(from, to, { recursive: true, force: false });
    else await replaceFile(to, (partial) => cp(from, partial));
  }
  await removeOwnFiles(folder, await readdir(source));
}

/** The folder goes too if that leaves it empty. */
async function removeOwnFiles(folder: string, except: readonly string[] = []): Promise<void> {
  if (!isDirectory(folder)) return;
  await removePartials(folder);
  for (const name of await readdir(folder))
    if (FAILURE_FILE.test(name) && !except.includes(name)) await rm(join(folder, name));
  if ((await readdir(folder)).length === 0) await rmdir(folder);
}
