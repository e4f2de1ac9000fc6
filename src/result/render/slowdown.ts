/** This module words what is said about a slowdown, in the terminal, the issue and the report. */
import { timingText } from "../../oracle/kinds/slowdown.ts";
import { FOR_REPORT, ratioOf } from "../../oracle/timing/rounds.ts";
import { plural, rough, roughTime } from "../../system/text.ts";
import type { FailureSummary } from "../summary.ts";

/** Names the reference, in words that follow "as long as". */
export function referenceName({ reference, compiler, compile }: FailureSummary): string {
  if (reference?.framework) return `in ${reference.compiler}`;
  if (reference && reference.compiler !== compiler) return `with IREE ${reference.compiler}`;
  const others = reference?.compile.filter((word) => !compile.includes(word)) ?? [];
  return `with ${others.length === 1 ? others.join() : "other flags"}`;
}

/** A share of the gap between these two counts as all of it, because the profile is an estimate. */
const [NEARLY_ALL, MORE_THAN_ALL] = [0.95, 1.25];

export const slowdownAdvice = (failures: readonly FailureSummary[]): string =>
  [
    failures.some(({ slowdown }) => (slowdown?.share ?? 0) <= NEARLY_ALL) &&
      "To reduce the rest of the gap too, add --all.",
    failures.some(({ explanation }) => !explanation) && "For flags that restore the speed, add --explain.",
  ]
    .filter(Boolean)
    .join(" ");

function shareSentence(share: number, model: string): string {
  const lead = `Timed one at a time, the ops of these kinds in ${model}`;
  if (share > MORE_THAN_ALL)
    return `${lead} add up to ${rough(share)} times its gap, so that estimate is rough.`;
  const amount = share > NEARLY_ALL ? "all" : share < 0.05 ? "almost none" : `about ${rough(100 * share)}%`;
  return `${lead} account for ${amount} of its gap.`;
}

/** `mark` formats text that comes from a tool or the machine. */
export function slowdownLines(failure: FailureSummary, mark = (text: string): string => text): string[] {
  const { slowdown, seenInInput, device } = failure;
  if (!slowdown) return [];
  const { factor, threads, inModel, inReproducer, share, cpu, dispatches, referenceDispatches } = slowdown;
  const model = seenInInput === false ? "the model without its earlier failures" : "the model";
  const listed = (names: readonly string[]): string => names.map(mark).join(", ") || "none";
  const lines = [
    inReproducer && `The reproducer: ${timingText(inReproducer).replace("A call", "a call")}`,
    `For ${model}, the ratio is ${rough(ratioOf(inModel))}: ${roughTime(inModel.own.median)} against ${roughTime(inModel.reference.median)}.`,
    share !== undefined && shareSentence(share, model),
    inReproducer &&
      `Both sides give the same values, within rounding. A program with a ratio of ${factor} or less is called slower at most once in ${(1 / FOR_REPORT.falseAlarm).toLocaleString("en-US")} tests.`,
    cpu && `CPU: ${mark(cpu)}${device ? "" : `, with ${plural(threads, "thread")}`}`,
    dispatches && `Its dispatches: ${listed(dispatches)}`,
    referenceDispatches && `The reference's dispatches: ${listed(referenceDispatches)}`,
  ];
  return lines.filter((line) => typeof line === "string");
}
