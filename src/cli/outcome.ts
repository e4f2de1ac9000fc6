import { join, relative } from "node:path";
import type { ShrinkResult } from "../library.ts";
import { explanationText } from "../result/render/explanation.ts";
import { duplicatesLink, fileCommand } from "../result/render/issue.ts";
import { llvmIrLines } from "../result/render/llvm-ir.ts";
import { patchText } from "../result/render/patch.ts";
import { previewOf } from "../result/render/preview.ts";
import { slowdownAdvice, slowdownLines } from "../result/render/slowdown.ts";
import { trackerOf } from "../result/render/trackers.ts";
import { agreementSentence, precisionSentence } from "../result/render/values.ts";
import { NO_VERDICT, OVERVIEW_COLUMNS, overviewOf, REMAINDER_LINES, siteLines } from "../result/sites.ts";
import type { FailureSummary, Summary } from "../result/summary.ts";
import { aligned, clip, plural } from "../system/text.ts";
import { REPRO_FILE } from "../verify/recipe.ts";

/** A result is too large to help a maintainer if it has more ops than this and more than half of the input's ops. */
const READABLE_OPS = 50;

/** Builds the text that is printed at the end of a run, which shows each reproducer and where it is stored. */
export async function describeResult({ folder, summary }: ShrinkResult): Promise<string> {
  const { failures, sideFindings, calls, seconds, complete } = summary;
  const parts = await Promise.all(failures.map((failure) => describeFailure(folder, failure)));
  const sides =
    sideFindings.length > 0
      ? ` Also met ${plural(sideFindings.length, "other failure")}: see ${shortPath(join(folder, "side-findings"))}.`
      : "";
  const rest = complete ? "" : " Not finished: run the same command to go on.";
  return `${parts.join("")}\n${[whatElse(summary), ...patchText(summary, (name) => shortPath(join(folder, name)))].join("\n")}\n${plural(failures.length, "reproducer")} in ${shortPath(folder)} after ${plural(calls, "call")} and ${seconds} s.${sides}${rest}\nReport: ${shortPath(join(folder, "report.html"))}\n`;
}

function whatElse(summary: Summary): string {
  if (summary.targets.length === 0) return NO_VERDICT;
  if (!summary.remainder && summary.failures.every(({ slowdown }) => slowdown))
    return slowdownAdvice(summary.failures);
  const canPatch = summary.failures.every(({ tool, laterStages }) => tool === "iree-compile" && !laterStages);
  if (!summary.remainder)
    return `More failures may hide behind the first. To find them, add --all${canPatch ? ", or --patch to get past them too" : ""}: no work is repeated.`;
  const lines = aligned([OVERVIEW_COLUMNS, ...overviewOf(summary)]);
  return [...lines, REMAINDER_LINES[summary.remainder]].join("\n");
}

async function describeFailure(folder: string, failure: FailureSummary): Promise<string> {
  const { dir, message, ops, targets, neededFlags = [], notes, hostWarning, frameworkFiles } = failure;
  const path = (name: string): string => shortPath(join(folder, dir, name));
  const filing = [
    `Look for duplicates: ${duplicatesLink(failure)}`,
    `File it, then attach ${path("repro.zip")}:`,
    `  ${fileCommand(failure, path("issue.md"))}`,
  ];
  return [
    "",
    `${targets.join(", ")}: ${clip(message, 300)}`,
    `${plural(ops.before, "op")} -> ${ops.after}, in ${path(REPRO_FILE)}`,
    ...siteLines(failure),
    ...(frameworkFiles ? [`Also as ${frameworkFiles.map(path).join(" and ")}`] : []),
    ...(neededFlags.length > 0 ? [`Flags that cannot be dropped: ${neededFlags.join(" ")}`] : []),
    ...(failure.precisionLoss ? [precisionSentence(failure.precisionLoss)] : []),
    ...slowdownLines(failure),
    ...llvmIrLines(failure),
    ...notes,
    ...(hostWarning ? [hostWarning] : []),
    ...(failure.modelSizes ? [`The model's own sizes: ${failure.modelSizes.types.join(", ")}`] : []),
    ...(ops.after > READABLE_OPS ? [] : ["", await previewOf(path(REPRO_FILE))]),
    "",
    ...(failure.explanation ? [...explanationText(failure), ""] : []),
    ...(trackerOf(failure) ? [whyNotToFile(failure) ?? filing.join("\n"), ""] : []),
  ].join("\n");
}

function whyNotToFile({ verified, ops, isCutShort, agreesWith }: FailureSummary): string | undefined {
  if (!verified)
    return "Not ready to file: it has not been seen to fail as it is written. Run the same command again, with more time if it ran out.";
  if (agreesWith)
    return `Not ready to file. ${agreementSentence(agreesWith)} To find out, swap the two sides.`;
  if (isCutShort) return "Not ready to file: the reduction is not finished. Run the same command to go on.";
  if (ops.after > Math.max(READABLE_OPS, ops.before / 2))
    return "Not ready to file: it is hardly smaller than the input. Give it more time, leave out --keep, --only and --skip, or for wrong values name a reference with --against.";
  return undefined;
}

export function shortPath(path: string): string {
  const near = relative(process.cwd(), path);
  return near.startsWith("..") ? path : near || ".";
}
