/** This module renders a batch's result as HTML, Markdown and JUnit XML. */
import { stripVTControlCharacters } from "node:util";
import junit, { type Builder } from "junit-report-builder";
import type { FailureSection } from "../details.ts";
import { explanationMarkup } from "./explanation.ts";
import { highlighted } from "./html/highlight.ts";
import { markup, page, table as htmlTable, type Markup } from "./html/markup.ts";
import { titleOf } from "./issue.ts";
import { code, table } from "./markdown.ts";
import { patchVerdict } from "./patch.ts";
import { clip, plural } from "../../system/text.ts";
import { jobCount, type BatchSummary, type Bug } from "../batch-summary.ts";

/** Tables are cut off after this many rows, because GitHub limits a job summary to 1 MiB. */
const MAX_ROWS = 300;

/** A batch's page has many bugs, so it shows only programs that are shorter than this. */
const MAX_SHOWN = 6000;

export function headline({ jobs, failures, fixed, hasBaseline, complete }: BatchSummary): string {
  const jobsThat = (outcome: string): number => jobs.filter((job) => job.outcome === outcome).length;
  const bugsThat = (status: string): number => failures.filter((bug) => bug.status === status).length;
  const errors = jobsThat("error") > 0 ? `, ${jobsThat("error")} could not be tried` : "";
  const statuses = hasBaseline
    ? `: ${bugsThat("new")} new, ${bugsThat("known")} known; ${fixed.length} fixed`
    : "";
  const cured = jobs.filter(({ patch }) => patch?.passes).length;
  const patched = jobs.some(({ patch }) => patch) ? ` (${cured} of them pass once patched)` : "";
  return `${plural(jobs.length, "job")}: ${jobsThat("passes")} pass, ${jobsThat("fails")} fail${patched}${errors}. ${plural(failures.length, "bug")}${statuses}.${complete ? "" : " Not everything was finished."}`;
}

/** Returns the jobs that no bug accounts for, each with the reason. */
export function unexplainedJobs({ jobs }: BatchSummary): [job: string, reason: string][] {
  return jobs.flatMap(({ name, error, failures }) => {
    const reasons = [
      ...(error === undefined ? [] : [error]),
      ...failures.filter(({ bug }) => bug === undefined).map(({ message }) => `not reduced: ${message}`),
    ];
    return reasons.map((reason): [string, string] => [name, clip(reason, 400)]);
  });
}

const PATCH_COLUMNS = ["Job", "Patched model", "Verdict"];

const patchRows = ({ jobs }: BatchSummary): [job: string, file: string, verdict: string][] =>
  jobs.flatMap(({ name, patch }) => (patch ? [[name, patch.file ?? "none", patchVerdict(patch)]] : []));

export function batchMarkdown(summary: BatchSummary): string {
  const blocked = ({ jobs }: Bug): string =>
    jobs.slice(0, 3).map(code).join(", ") + (jobs.length > 3 ? `, and ${jobs.length - 3} more` : "");
  const bugs = [...summary.failures, ...summary.fixed]
    .slice(0, MAX_ROWS)
    .map((bug) => [
      jobCount(bug),
      bug.status,
      code(titleOf(bug)),
      `${bug.ops.after}`,
      code(bug.dir),
      blocked(bug),
    ]);
  const loose = unexplainedJobs(summary)
    .slice(0, MAX_ROWS)
    .map((row) => row.map(code));
  const patches = patchRows(summary)
    .slice(0, MAX_ROWS)
    .map((row) => row.map(code));
  return `${[
    "## mlir-shrink",
    headline(summary),
    ...(bugs.length > 0 ? [table(["Jobs", "Status", "Bug", "Ops", "Folder", "Blocks"], bugs)] : []),
    ...(patches.length > 0 ? [table(PATCH_COLUMNS, patches)] : []),
    ...(loose.length > 0 ? [table(["Job", "Problem"], loose)] : []),
  ].join("\n\n")}\n`;
}

export function batchPage(summary: BatchSummary, stored: ReadonlyMap<string, FailureSection>): string {
  const status = (bug: Bug): Markup => markup`<span class="${bug.status}">${bug.status}</span>`;
  const rows = [...summary.failures, ...summary.fixed].map((bug) => [
    jobCount(bug),
    status(bug),
    bug.status === "fixed" ? titleOf(bug) : markup`<a href="#${bug.id}">${titleOf(bug)}</a>`,
    bug.ops.after,
  ]);
  const sections = summary.failures.map((bug) => {
    const { program, isFinished } = stored.get(bug.dir) ?? {};
    const files = ["repro.mlir", ...(isFinished ? ["issue.md", "repro.zip"] : [])];
    return markup`<section id="${bug.id}"><h2>${titleOf(bug)}</h2>
<p>${status(bug)} · ${plural(bug.ops.after, "op")}${files.map((file) => markup` · <a href="${bug.dir}/${file}">${file}</a>`)}</p>
<p class="faint">Blocks: ${bug.jobs.join(", ") || "no job of this run"}</p>${explanationMarkup(bug)}${program !== undefined && program.length < MAX_SHOWN && highlighted(program)}</section>`;
  });
  const [loose, patches] = [unexplainedJobs(summary), patchRows(summary)];
  return page(
    "mlir-shrink batch",
    markup`<h1>mlir-shrink: ${plural(summary.failures.length, "bug")}</h1><p class="faint">${headline(summary)}</p>
${rows.length > 0 && htmlTable(["Jobs", "Status", "Bug", "Ops"], rows)}${patches.length > 0 && markup`<section><h2>Patches</h2>${htmlTable(PATCH_COLUMNS, patches)}</section>`}${loose.length > 0 && markup`<section><h2>Not accounted for</h2>${htmlTable(["Job", "Problem"], loose)}</section>`}${sections}`,
  );
}

/** Renders the JUnit report. A job that only known bugs block is marked as skipped, so that only new bugs fail it. */
export function batchJunit({ jobs, failures: bugs, seconds }: BatchSummary): string {
  // The package's types describe a default export, but it assigns `module.exports`.
  const builder = (junit as unknown as Builder).newBuilder();
  const suite = builder.testSuite().name("mlir-shrink").time(seconds);
  for (const { name, error, failures } of jobs) {
    const test = suite.testCase().className("mlir-shrink").name(stripVTControlCharacters(name));
    const isKnown = failures.every(({ bug }) =>
      bugs.some(({ id, status }) => id === bug && status === "known"),
    );
    const text = stripVTControlCharacters(
      error ??
        failures
          .map(
            ({ message, targets, bug }) => `${targets.join(", ")}: ${message}${bug ? ` (bugs/${bug})` : ""}`,
          )
          .join("\n"),
    );
    if (error !== undefined) test.error(text);
    else if (failures.length > 0 && isKnown) test.skipped().standardOutput(text);
    else if (failures.length > 0) test.failure(text, failures[0]?.kind);
  }
  return builder.build();
}
