import { cp, mkdir, readdir, readFile, rename, rm } from "node:fs/promises";
import { join } from "node:path";
import { REPRO_FILE } from "../verify/recipe.ts";
import { isFile, PARTIAL_SUFFIX, readHead, writeAtomically } from "../system/files.ts";
import type { Filed } from "./baseline.ts";
import { nightJunit, nightMarkdown, nightPage } from "./reports.ts";
import { ranked, type BatchSummary } from "./summary.ts";

const SHOWN_BYTES = 6000;

/** Gathers each bug's files under `bugs/`, and writes the night's report in all its forms. */
export async function publish(
  path: string,
  night: Omit<BatchSummary, "failures">,
  filed: readonly Filed[],
): Promise<BatchSummary> {
  const failures = ranked(filed.map(({ bug }) => bug));
  const programs = new Map<string, string>();
  await mkdir(join(path, "bugs"), { recursive: true });
  for (const { id, dir, ops } of failures) {
    const source = filed.find(({ bug }) => bug.id === id && bug.ops.after === ops.after)?.folder;
    const folder = join(path, dir);
    if (source !== undefined && source !== folder) await replaceFolder(folder, source);
    const program = join(folder, REPRO_FILE);
    if (isFile(program) && (await readHead(program, SHOWN_BYTES)).length < SHOWN_BYTES)
      programs.set(id, await readFile(program, "utf8"));
  }
  const kept = [...failures, ...night.fixed].map(({ id }) => id);
  for (const name of await readdir(join(path, "bugs")))
    if (!kept.includes(name)) await rm(join(path, "bugs", name), { recursive: true });

  const summary = { ...night, failures };
  await writeAtomically(join(path, "report.html"), nightPage(summary, programs));
  await writeAtomically(join(path, "report.md"), nightMarkdown(summary));
  await writeAtomically(join(path, "junit.xml"), nightJunit(summary));
  await writeAtomically(join(path, "summary.json"), `${JSON.stringify(summary, null, 2)}\n`);
  return summary;
}

async function replaceFolder(folder: string, source: string): Promise<void> {
  const partial = folder + PARTIAL_SUFFIX;
  await cp(source, partial, { recursive: true });
  await rm(folder, { recursive: true, force: true });
  await rename(partial, folder);
}
