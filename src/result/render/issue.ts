import { needsReference, type Failure } from "../../oracle/failure.ts";
import { rulesOf } from "../../oracle/kinds/index.ts";
import { parsePipeline, passName, PIPELINE_FLAG } from "../../reduce/search/pass-pipeline.ts";
import { parseFlags } from "../../system/flags.ts";
import { quoteWords } from "../../system/shell.ts";
import { clip, plural } from "../../system/text.ts";
import { frameworkNamed, frameworkTitle } from "../../toolchains/frameworks/frameworks.ts";
import { LLVM_PLACE } from "../../toolchains/messages.ts";
import { withRunFlags } from "../../toolchains/pipeline.ts";
import { commandLines } from "../../toolchains/shell-text.ts";
import { attachedFiles, REPRO_FILE } from "../../verify/recipe.ts";
import type { FilingFacts } from "../facts.ts";
import type { Reproducer } from "../reproducer.ts";
import type { FailureSummary } from "../summary.ts";
import { llvmIrLines } from "./llvm-ir.ts";
import { code, fenced, table } from "./markdown.ts";
import { stepsOf } from "./script.ts";
import { referenceName, slowdownLines } from "./slowdown.ts";
import { benchmarkLines, REFERENCE_SCRIPT } from "./timing-script.ts";
import { IREE_TRACKER, trackerOf } from "./trackers.ts";
import { precisionSentence, secondOpinionParts, wrongValuesSentence } from "./values.ts";

/** The two limits keep an issue under GitHub's 65,536 characters, with room for what `mlir-shrink releases` adds. */
const MAX_PROGRAM = 40_000;
const MAX_PART = 4_000;

const part = (text: string, language?: string): string => fenced(clip(text, MAX_PART), language);

const bullets = (lines: readonly (string | false | undefined)[]): string =>
  lines.flatMap((line) => (line ? `- ${line}` : [])).join("\n");

const IREE_HEADINGS = {
  error: "### What happened?",
  steps: "### Steps to reproduce your issue",
  version: "### Version information",
  context: "### Additional context",
};

/** LLVM has no issue template, but asks for the error, a reproducer with its command, and the version. */
const PLAIN_HEADINGS = {
  error: "### Failure",
  steps: "### Reproducer",
  version: "### Version",
  context: "### Notes",
};

const MISCOMPILE =
  "The two pipelines below should print the same. The first one's output does not change when memory is poisoned, so it is taken as right.";

/** Matches a heap address, and a source location that means nothing without the program. */
const VARYING = /\b0x[\da-f]{6,}\b[:,]? ?|(, )?[^\s,]*:\d+:\d+$/gi;

export function titleOf(failure: FailureSummary): string {
  const { message, op } = failure;
  const tracker = trackerOf(failure);
  const passes = tracker === IREE_TRACKER ? [] : passesOf(failure);
  const named = op === undefined || message.includes(op) ? [] : [op];
  const subject = [...(passes.length <= 2 ? passes : []), ...named].join(" on ");
  const title = `${tracker?.tag(failure) ?? ""}${subject && `${subject}: `}${problemOf(failure)}`;
  return clip(title.replace(/\s+/g, " "), 200);
}

function problemOf(failure: FailureSummary): string {
  const { message, precisionLoss, slowdown } = failure;
  if (precisionLoss) return `loses precision in a long ${precisionLoss.element} sum`;
  if (slowdown) return message.replace("the reference", () => referenceName(failure));
  return rulesOf(failure).title ?? message.replace(LLVM_PLACE, "").replace(VARYING, "").trim();
}

/** Returns the names of the passes that the needed flags of an `opt` tool run. */
export const passesOf = ({ neededFlags = [] }: Pick<FailureSummary, "neededFlags">): string[] =>
  parseFlags(neededFlags).flatMap(({ name, value = "" }) =>
    name === PIPELINE_FLAG ? parsePipeline(value).map(({ pass }) => passName(pass)) : name,
  );

/**
 * Renders the body of an issue. An issue for IREE has the headings of IREE's bug template. `program` is undefined if
 * the reproducer is too large to read.
 */
export function issueText(
  reproducer: Reproducer,
  filing: FilingFacts,
  program: string | undefined,
  version: string,
): string {
  const { summary, failure, recipe } = reproducer;
  const files = attachedFiles(recipe).slice(0, 20);
  const flags = summary.neededFlags ?? [];
  const isIree = trackerOf(summary) === IREE_TRACKER;
  const headings = isIree ? IREE_HEADINGS : PLAIN_HEADINGS;
  const context = [
    isIree &&
      summary.neededFlags &&
      (flags.length > 0
        ? `Flags that matter: ${code(clip(flags.join(" "), MAX_PART))}`
        : "No flag matters besides the target."),
    filing.phase && `Earliest failing phase: ${code(filing.phase)}`,
    failure.stage === "run" && !summary.slowdown && "It compiles, and fails when it is run.",
    summary.device && `Device and driver: ${code(summary.device)}`,
    summary.seenInInput === false &&
      "A part of the model shows this failure. The whole model was not seen to show it.",
    summary.modelSizes && `The model's own sizes: ${summary.modelSizes.types.map(code).join(", ")}`,
    summary.dispatch && `${code("dispatch.mlir")} in the zip is the failing executable on its own.`,
    ...llvmIrLines(summary, code),
    summary.hostWarning && code(summary.hostWarning),
    summary.acceptedBy &&
      `Checked: ${frameworkTitle(summary.acceptedBy)} ${frameworkNamed(summary.acceptedBy.framework)?.acceptance}.`,
    summary.frameworkFiles && `The zip also has it as ${summary.frameworkFiles.map(code).join(" and ")}.`,
    ...summary.notes,
    summary.isCutShort && "The reduction is not finished, so the reproducer can probably be smaller.",
    `Reduced from ${plural(summary.ops.before, "op")} to ${summary.ops.after} by mlir-shrink.`,
  ];
  const rows = filing.targets.map(({ target, result, detail }) => [
    code(target),
    detail ? `${result}: ${code(clip(detail, 200))}` : result,
  ]);
  return `${[
    `# ${code(titleOf(summary))}`,
    headings.error,
    ...(rulesOf(failure).comparesResults ? [wrongValuesSentence(summary, failure)] : []),
    ...(failure.kind === "miscompile" ? [MISCOMPILE] : []),
    part(summary.slowdown ? `The reproducer ${problemOf(summary)}.` : failure.details),
    ...(summary.slowdown ? [bullets(slowdownLines(summary, code))] : []),
    ...(summary.precisionLoss ? [precisionSentence(summary.precisionLoss)] : []),
    ...(filing.secondOpinion ? secondOpinionParts(filing.secondOpinion) : []),
    headings.steps,
    ...(program !== undefined && program.length <= MAX_PROGRAM
      ? [`Save this as ${code(REPRO_FILE)}:`, fenced(program, "mlir")]
      : [`${code(REPRO_FILE)} is too large to show. It is in the attached ${code("repro.zip")}.`]),
    files.length > 0
      ? `Then, with ${files.map(code).join(", ")} from the attached ${code("repro.zip")}:`
      : "Then run:",
    ...(summary.slowdown ? timingCommands(reproducer) : failingCommands(reproducer)),
    ...(isIree ? ["### What component(s) does this issue relate to?", componentsOf(failure, filing)] : []),
    headings.version,
    part(version || `${summary.tool} ${summary.compiler}`),
    headings.context,
    bullets(context),
    ...(rows.length > 0 ? [table(["Target", "The reproducer"], rows)] : []),
  ].join("\n\n")}\n`;
}

function failingCommands({ summary, failure, recipe, facts }: Reproducer): string[] {
  const { reference, call } = recipe;
  // The shell function that limits a command's memory is too long for an issue, so a sentence stands for it.
  const own = [part(stepsOf(recipe, failure, { ...facts, maxBytes: undefined }).join("\n"), "sh")];
  if (rulesOf(failure).limit === "memory" && facts.maxBytes)
    own.push(
      `It uses over ${Math.round(facts.maxBytes / 2 ** 20)} MB. ${code("repro.sh")} in the attached ${code("repro.zip")} stops it there.`,
    );
  if (!reference) return own;
  return [
    ...own,
    `The right results come from release ${code(summary.reference?.compiler ?? "")} with:`,
    part(commandLines(withRunFlags(reference, call), REPRO_FILE, "reference").join("\n"), "sh"),
  ];
}

function timingCommands({ summary, recipe }: Reproducer): string[] {
  const { pipeline, reference } = recipe;
  const other = reference ? benchmarkLines(reference, recipe, "reference") : [`python3 ${REFERENCE_SCRIPT}`];
  return [
    part(benchmarkLines(pipeline, recipe, "repro").join("\n"), "sh"),
    `The reference is ${reference ? "release " : ""}${code(summary.reference?.compiler ?? "")}, with:`,
    part(other.join("\n"), "sh"),
    `${code("repro.sh")} in the attached ${code("repro.zip")} times both in turn, and exits 0 once the gap is gone.`,
  ];
}

function componentsOf(failure: Failure, { phase }: FilingFacts): string {
  if (failure.stage === "run" && !needsReference(failure)) return "Compiler, Runtime";
  return phase === "input" ? "Frontends, Compiler" : "Compiler";
}

export const fileCommand = (summary: FailureSummary, issuePath: string): string =>
  `gh issue create --repo ${trackerOf(summary)?.repository} ${quoteWords(["--title", titleOf(summary), "--body-file", issuePath])}`;

/** Nearly every report has these words, so they would not narrow a search. */
const COMMON_WORDS =
  /^(from|that|the|was|with|and|for|not|are|has|but|got|error|llvm|failed|expected|operation|exit|status|crashed|assertion)$/i;
const MAX_SEARCH_WORDS = 4;

export function duplicatesLink(failure: FailureSummary): string {
  const { message, op, kind } = failure;
  // A kind of failure has a fixed title if its message is only numbers. No other report would have those numbers, so
  // the title is searched for instead.
  const prose =
    rulesOf(failure).title ??
    message.replace(/^SIG[A-Z]+: |\(.*?\)|(?<!\S)(?![`']?[a-z_.]{4}[\w.]*'?(?!\S))\S*\d\S*/gi, " ");
  const words = [...new Set(prose.match(/[A-Za-z_][\w.]+\w/g))].filter((word) => !COMMON_WORDS.test(word));
  // A name from the compiler's source tells reports apart better than an ordinary word does.
  const weight = (word: string): number => word.length + (/[_.\d]|[a-z][A-Z]/.test(word) ? 100 : 0);
  const best = words.toSorted((a, b) => weight(b) - weight(a)).slice(0, MAX_SEARCH_WORDS);
  const terms = new Set([
    ...(trackerOf(failure) === IREE_TRACKER ? [] : passesOf(failure).slice(0, 1)),
    ...words.filter((word) => best.includes(word) && !(op && rulesOf(failure).title)),
    ...(op ? [op] : []),
  ]);
  const query = ["is:issue", ...(terms.size > 0 ? terms : [kind])].join(" ");
  return `https://github.com/${trackerOf(failure)?.repository}/issues?q=${encodeURIComponent(query)}`;
}
