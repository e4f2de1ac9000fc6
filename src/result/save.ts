/**
 * A reduction, a batch, `explain` and `releases` all write their result folder through this module. Each file is
 * replaced atomically.
 */

import { copyFile, mkdir, readdir, rm } from "node:fs/promises";
import { basename, join } from "node:path";
import { writeDocument, type Document } from "../mlir-edit/syntax/blobs.ts";
import { editedFilesIn, FAILURE_FILE, keepAsEdited } from "../session/edits.ts";
import { amendFile, isFile, replaceFile, writeAtomically } from "../system/files.ts";
import { isBatchSummary, type BatchSummary } from "./batch-summary.ts";
import { DETAILS_FILE, loadSection, shownProgramIn, type FailureSection } from "./details.ts";
import { batchJunit, batchMarkdown, batchPage } from "./render/batch-reports.ts";
import { issueWithExplanation } from "./render/explanation.ts";
import { resultPage } from "./render/html/result-page.ts";
import { issueWithReleases } from "./render/releases.ts";
import { writeZip } from "./render/zip.ts";
import { readSummary, toTenths, type FailureSummary, type Summary } from "./summary.ts";

/** The contents of files, by their names. A file whose content is undefined is removed. */
export type Files = ReadonlyMap<string, string | Buffer | Document | undefined>;

export async function saveFiles(folder: string, files: Files): Promise<void> {
  await mkdir(folder, { recursive: true });
  for (const [name, content] of files) {
    const path = join(folder, name);
    if (content === undefined) await rm(path, { force: true });
    else if (typeof content === "string" || Buffer.isBuffer(content))
      await writeAtomically(path, content, name.endsWith(".sh") ? 0o755 : undefined);
    else await replaceFile(path, (partial) => writeDocument(partial, content));
  }
}

/**
 * Packs everything that a maintainer needs into `repro.zip`. `attached` names the files that the reproducer's flags
 * refer to.
 */
export async function saveZip(folder: string, attached: readonly string[]): Promise<void> {
  await writeZip(folder, await filedNames(folder, attached));
}

export async function filedNames(folder: string, attached: readonly string[]): Promise<string[]> {
  const own = (await readdir(folder)).filter(
    (name) => FAILURE_FILE.test(name) && !/\.(zip|vmfb|md|json)$/.test(name),
  );
  return [...new Set([...own.sort(), ...attached])].filter((name) => isFile(join(folder, name)));
}

/** The summary must be written after the folder's other files, because any newer file counts as edited by the user. */
export const saveSummary = (root: string, summary: Summary | BatchSummary): Promise<void> =>
  writeAtomically(join(root, "summary.json"), `${JSON.stringify(summary, null, 2)}\n`);

/** Renders the reports that cover all failures from the stored records, and then writes the summary. */
export async function saveReports(root: string, summary: Summary | BatchSummary): Promise<void> {
  const sections = new Map<string, FailureSection>();
  for (const { dir } of summary.failures) sections.set(dir, await loadSection(join(root, dir)));
  const reports = isBatchSummary(summary)
    ? {
        "report.html": batchPage(summary, sections),
        "report.md": batchMarkdown(summary),
        "junit.xml": batchJunit(summary),
      }
    : { "report.html": resultPage(summary, sections) };
  await saveFiles(root, new Map(Object.entries(reports)));
  await saveSummary(root, summary);
}

/** What `explain` or `releases` adds to a finished reproducer. */
export interface Addition extends Pick<FailureSummary, "explanation" | "releases"> {
  /**
   * `changed` has the files to write beside the reproducer, and `attached` names the files that its flags refer to. The
   * zip is rebuilt with both.
   */
  readonly files?: { readonly changed: Files; readonly attached: readonly string[] };
  readonly calls?: number;
}

/** Adds findings to a reproducer's record, and updates every file that shows them. */
export async function addToReproducer(root: string, dir: string, addition: Addition): Promise<void> {
  const { files, calls = 0, ...findings } = addition;
  const [folder, summary] = [join(root, dir), await readSummary(join(root, "summary.json"))];
  const edited = await editedFilesIn(root);
  if (files) {
    await saveFiles(folder, files.changed);
    if (isFile(join(folder, "repro.zip"))) await saveZip(folder, files.attached);
  }
  const failures = summary.failures.map((each) => (each.dir === dir ? { ...each, ...findings } : each));
  const changed = failures.find((each) => each.dir === dir);
  const passTest = await shownProgramIn(join(folder, "pass.mlir"));
  // The user may have edited `issue.md`, so the findings are inserted into its text and it is not rendered again.
  await amendFile(join(folder, "issue.md"), (issue) => {
    const explained =
      findings.explanation && changed ? issueWithExplanation(issue, changed, passTest) : issue;
    return findings.releases ? issueWithReleases(explained, findings.releases) : explained;
  });
  await keepUnrenderablePage(root, summary);
  const seconds = toTenths(summary.seconds + (findings.explanation?.seconds ?? 0));
  await saveReports(root, { ...summary, failures, calls: summary.calls + calls, seconds });
  await keepAsEdited(
    root,
    edited.filter((path) => basename(path) === "issue.md"),
  );
}

/**
 * Copies a `report.html` that cannot be rendered again in full. Releases that did not write `details.json` stored the
 * page's figures nowhere else.
 */
async function keepUnrenderablePage(root: string, summary: Summary | BatchSummary): Promise<void> {
  const [page, copy] = [join(root, "report.html"), join(root, "report-with-figures.html")];
  const lacksDetails = summary.failures.some(({ dir }) => !isFile(join(root, dir, DETAILS_FILE)));
  if (!isBatchSummary(summary) && lacksDetails && isFile(page) && !isFile(copy)) await copyFile(page, copy);
}
