/** This module words what an issue says about wrong values. */

import type { Failure } from "../../oracle/failure.ts";
import { plural, rough } from "../../system/text.ts";
import { frameworkTitle } from "../../toolchains/frameworks/frameworks.ts";
import type { SecondOpinion } from "../facts.ts";
import type { FailureSummary, PrecisionLoss } from "../summary.ts";
import { code, fenced } from "./markdown.ts";

function legendOf(source: string, details: string): string {
  const exact = details.includes("(exact: ")
    ? " The exact one is from the same program with its floats widened to f64."
    : "";
  return `In each line the first value is IREE's, and the second is from ${source}.${exact}`;
}

export function wrongValuesSentence(
  { op, targets, reference, precisionLoss }: FailureSummary,
  { details }: Failure,
): string {
  const source = !reference
    ? "the expected outputs"
    : reference.framework
      ? reference.compiler
      : "the reference below";
  const problem = precisionLoss ? "loses precision" : "gives wrong values";
  return `${op ? code(op) : "The program"} ${problem} on ${code(targets[0] ?? "")}. ${legendOf(source, details)}`;
}

export function precisionSentence({ element, wider, errors }: PrecisionLoss): string {
  const growth = errors.map(({ length, error }) => `${rough(100 * error)}% for ${plural(length, "term")}`);
  return `This is a loss of precision, which points to a narrow accumulator. The reproducer is right in ${wider}, and in ${element} its error grows with the length of the sum: ${growth.join(", ")}.`;
}

export const agreementSentence = (framework: string): string =>
  `By the measure of ${framework}, these values are right. The reference may be the side that is wrong.`;

export function secondOpinionParts({ framework, details }: SecondOpinion): string[] {
  const title = frameworkTitle(framework);
  return details === undefined
    ? [agreementSentence(title)]
    : [`${title} disagrees with IREE too. ${legendOf(title, details)}`, fenced(details)];
}
