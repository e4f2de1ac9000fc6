import { cp, mkdir, readdir, readFile, rename, rm } from "node:fs/promises";
import { join } from "node:path";
import { isFile, partialPathFor, readHead, writeAtomically } from "../system/files.ts";
import { REPRO_FILE } from "../verify/recipe.ts";
import type { StoredBug } from "./baseline.ts";
import { batchJunit, batchMarkdown, batchPage } from "./reports.ts";
import { ranked, type BatchSummary } from "./summary.ts";

const SHOWN_BYTES = 6000;

/** Gathers each bug's files under `bugs/`, and writes the batch's report in all its forms. */
export async function publish(
  path: string,
  outcome: Omit<BatchSummary, "failures">,
  stored: readonly StoredBug[],
): Promise<BatchSummary> {
  const failures = ranked(stored.map(({ bug }) => bug));
  const programs = new Map<string, string>();
  await mkdir(join(path, "bugs"), { recursive: true });
  for (const { id, dir, ops } of failures) {
    const source = stored.find(({ bug }) => bug.id === id && bug.ops.after === ops.after)?.folder;
    const folder = join(path, dir);
    if (source !== undefined && source !== folder) await replaceFolder(folder, source);
    const program = join(folder, REPRO_FILE);
    if (isFile(program) && (await readHead(program, SHOWN_BYTES)).length < SHOWN_BYTES)
      programs.set(id, await readFile(program, "utf8"));
  }
  const kept = [...failures, ...outcome.fixed].map(({ id }) => id);
  for (const name of await readdir(join(path, "bugs")))
    if (!kept.includes(name)) await rm(join(path, "bugs", name), { recursive: true });

  const summary = { ...outcome, failures };
  await writeAtomically(join(path, "report.html"), batchPage(summary, programs));
  await writeAtomically(join(path, "report.md"), batchMarkdown(summary));
  await writeAtomically(join(path, "junit.xml"), batchJunit(summary));
  await writeAtomically(join(path, "summary.json"), `${JSON.stringify(summary, null, 2)}\n`);
  return summary;
}

async function replaceFolder(folder: string, source: string): Promise<void> {
  const partial = partialPathFor(folder);
  await cp(source, partial, { recursive: true });
  await rm(folder, { recursive: true, force: true });
  await rename(partial, folder);
}
