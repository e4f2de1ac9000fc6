import { frameworkTitle } from "../frameworks/frameworks.ts";
import { rulesOf } from "../oracle/kinds/index.ts";
import { quoteWords } from "../system/shell.ts";
import { clip, plural } from "../system/text.ts";
import { commandLines, withRunFlags } from "../toolchains/pipeline.ts";
import { attachedFiles, REPRO_FILE } from "../verify/recipe.ts";
import type { FilingFacts } from "./facts.ts";
import { code, fenced, table } from "./markdown.ts";
import type { Reproducer } from "./reproducer.ts";
import { stepsOf } from "./script.ts";
import type { FailureSummary } from "./summary.ts";

const REPOSITORY = "iree-org/iree";

/** With these, the whole stays under GitHub's 65,536 characters, and leaves room for `mlir-shrink releases`. */
const MAX_PROGRAM = 40_000;
const MAX_PART = 4_000;

export function titleOf(failure: FailureSummary): string {
  const { message, targets, op } = failure;
  const subject = op === undefined || message.includes(op) ? "" : `${op}: `;
  return clip(`[${targets[0]}] ${subject}${rulesOf(failure).title ?? message}`.replace(/\s+/g, " "), 200);
}

/** The body of an issue, under the headings of IREE's bug template. `program` is absent if it is too large to read. */
export function issueText(
  { summary, failure, recipe, facts }: Reproducer,
  filing: FilingFacts,
  program: string | undefined,
  version: string,
): string {
  const { reference, call } = recipe;
  const part = (text: string, language?: string): string => fenced(clip(text, MAX_PART), language);
  const referenceLines =
    reference && commandLines(withRunFlags(reference, call), REPRO_FILE, "reference.vmfb");
  const files = attachedFiles(recipe).slice(0, 20);
  const flags = summary.neededFlags ?? [];
  const context = [
    summary.neededFlags &&
      (flags.length > 0
        ? `Flags that matter: ${code(clip(flags.join(" "), MAX_PART))}`
        : "No flag matters besides the target."),
    filing.phase && `Earliest failing phase: ${code(filing.phase)}`,
    failure.stage === "run" && "It compiles, and fails when it is run.",
    summary.dispatch && `${code("dispatch.mlir")} in the zip is the failing executable on its own.`,
    summary.hostWarning && code(summary.hostWarning),
    summary.acceptedBy && `Checked: ${frameworkTitle(summary.acceptedBy)} accepts the reproducer.`,
    summary.frameworkFiles && `The zip also has it as ${summary.frameworkFiles.map(code).join(" and ")}.`,
    ...summary.notes,
    `Reduced from ${plural(summary.ops.before, "op")} to ${summary.ops.after} by mlir-shrink.`,
  ];
  const rows = filing.targets.map(({ target, result, detail }) => [
    code(target),
    detail ? `${result}: ${code(clip(detail, 200))}` : result,
  ]);
  return `${[
    `# ${code(titleOf(summary))}`,
    "### What happened?",
    ...(rulesOf(failure).comparesResults ? [wrongValuesSentence(summary)] : []),
    part(failure.details),
    "### Steps to reproduce your issue",
    ...(program !== undefined && program.length <= MAX_PROGRAM
      ? [`Save this as ${code(REPRO_FILE)}:`, fenced(program, "mlir")]
      : [`${code(REPRO_FILE)} is too large to show. It is in the attached ${code("repro.zip")}.`]),
    files.length > 0
      ? `Then, with ${files.map(code).join(", ")} from the attached ${code("repro.zip")}:`
      : "Then run:",
    part(stepsOf(recipe, failure, facts).join("\n"), "sh"),
    ...(referenceLines
      ? [
          `The right results come from release ${code(summary.reference?.compiler ?? "")} with:`,
          part(referenceLines.join("\n"), "sh"),
        ]
      : []),
    "### What component(s) does this issue relate to?",
    failure.stage === "run" && !rulesOf(failure).comparesResults
      ? "Compiler, Runtime"
      : filing.phase === "input"
        ? "Frontends, Compiler"
        : "Compiler",
    "### Version information",
    part(version || `${summary.tool} ${summary.compiler}`),
    "### Additional context",
    context
      .filter(Boolean)
      .map((line) => `- ${line}`)
      .join("\n"),
    ...(rows.length > 0 ? [table(["Target", "The reproducer"], rows)] : []),
  ].join("\n\n")}\n`;
}

function wrongValuesSentence({ op, targets, reference }: FailureSummary): string {
  const source = !reference
    ? "the expected outputs"
    : reference.framework
      ? reference.compiler
      : "the reference below";
  return `${op ? code(op) : "The program"} gives wrong values on ${code(targets[0] ?? "")}. In each line the first value is IREE's, and the second is from ${source}.`;
}

export const fileCommand = (summary: FailureSummary, issuePath: string): string =>
  `gh issue create --repo ${REPOSITORY} ${quoteWords(["--title", titleOf(summary), "--body-file", issuePath])}`;

export function duplicatesLink(failure: FailureSummary): string {
  const { message, op } = failure;
  // A kind has a title of its own when its message is only numbers, which no other report would have.
  const prose = rulesOf(failure).title ? "" : message.replace(/\(.*?\)|\S*\d\S*/g, " ");
  const words = (prose.match(/[A-Za-z_][\w.]{2,}/g) ?? [])
    .filter((word) => !/^(from|that|the|was|with|and)$/.test(word))
    .slice(0, 4);
  const query = ["is:issue", ...new Set([...words, ...(op ? [op] : [])])].join(" ");
  return `https://github.com/${REPOSITORY}/issues?q=${encodeURIComponent(query)}`;
}
