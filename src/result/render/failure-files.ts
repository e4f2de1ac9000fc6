/** Renders the files of one failure's folder. This is the one place where local paths are removed from its text. */

import type { Document } from "../../mlir-edit/syntax/blobs.ts";
import { frameworkTitle } from "../../toolchains/frameworks/frameworks.ts";
import { REPRO_FILE } from "../../verify/recipe.ts";
import { DETAILS_FILE, DETAILS_FORMAT, shownProgram, type Details } from "../details.ts";
import { hostWarning, type FilingFacts } from "../facts.ts";
import type { Reproducer } from "../reproducer.ts";
import type { FailureSummary } from "../summary.ts";
import { issueText } from "./issue.ts";
import { redactedIr } from "./llvm-ir.ts";
import { frameworkFilesOf } from "./python-script.ts";
import { issueWithReleases } from "./releases.ts";
import { reproScript } from "./script.ts";

/** Removes this machine's paths from a text that may be attached to an issue. */
export type Redact = (text: string) => string;

export interface Rendered {
  readonly summary: FailureSummary;
  readonly files: ReadonlyMap<string, string | Buffer | Document>;
}

/** What is known only once the reproducer is finished. */
export interface Finished extends FilingFacts, Pick<Details, "dataflow" | "progress" | "errors" | "profile"> {
  /** What the compiler prints for `--version`. */
  readonly version: string;
}

const NO_REFERENCE_SCRIPT = "repro.sh cannot run, because no reference.py could be written for this program.";

/** Renders the files that show the best case so far. With `finished`, it also renders those for filing the bug. */
export function renderFailure(given: Reproducer, redact: Redact, finished?: Finished): Rendered {
  const reproducer = redacted(given, redact);
  const { failure, document, output } = reproducer;
  const files = new Map<string, string | Buffer | Document>([
    [REPRO_FILE, document],
    ["repro.sh", reproScript(reproducer)],
    ["output.txt", output],
  ]);
  if (!finished) return { summary: reproducer.summary, files };

  const { dispatch, phase, python, dataflow, progress, errors, profile, version, precisionLoss, llvmIr } =
    finished;
  const targets = finished.targets.map((row) => ({ ...row, detail: row.detail && redact(row.detail) }));
  const frameworkFiles = python ? [...frameworkFilesOf(reproducer, python, finished.omitsPythonScript)] : [];
  const frameworkNames = frameworkFiles.map(([name]) => name).filter((name) => name.startsWith("repro."));
  const { secondOpinion } = finished;
  const { slowdown, reference } = reproducer.summary;
  const lacksReference = slowdown && reference?.framework && !python;
  const summary = {
    ...reproducer.summary,
    dispatch: dispatch && true,
    phase,
    precisionLoss,
    device: finished.device,
    slowdown: slowdown && { ...slowdown, ...finished.sides },
    llvmIr: llvmIr && { command: llvmIr.command, version: llvmIr.version, isReduced: llvmIr.isReduced },
    failsOnAllTargets:
      (targets.length > 1 && targets.every(({ result }) => result === "fails the same way")) || undefined,
    notes: [
      ...reproducer.summary.notes,
      ...(lacksReference ? [NO_REFERENCE_SCRIPT] : []),
      ...(finished.auditNotes ?? []).map(redact),
    ],
    frameworkFiles: frameworkNames.length > 0 ? frameworkNames : undefined,
    hostWarning: hostWarning(finished),
    agreesWith:
      secondOpinion && secondOpinion.details === undefined
        ? frameworkTitle(secondOpinion.framework)
        : undefined,
  };
  const issue = issueText(
    { ...reproducer, summary },
    { ...finished, targets },
    shownProgram(document),
    redact(version),
  );
  const details: Details = {
    format: DETAILS_FORMAT,
    error: failure.details,
    targets,
    dataflow,
    progress,
    errors,
    profile,
  };

  if (dispatch) files.set("dispatch.mlir", dispatch);
  if (llvmIr) files.set("backend.ll", redactedIr(llvmIr.text, redact));
  for (const [name, bytes] of frameworkFiles) files.set(name, bytes);
  files.set("issue.md", summary.releases ? issueWithReleases(issue, summary.releases) : issue);
  files.set(DETAILS_FILE, JSON.stringify(details));
  return { summary, files };
}

function redacted({ summary, failure, output, ...rest }: Reproducer, redact: Redact): Reproducer {
  const message = redact(failure.message);
  return {
    ...rest,
    summary: { ...summary, message, notes: summary.notes.map(redact) },
    failure: { ...failure, message, details: redact(failure.details) },
    output: redact(output),
  };
}
