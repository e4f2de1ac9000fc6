import { graphOf } from "./graph.ts";
import type { Program } from "./ir.ts";
import type { Outline } from "./outline.ts";
import { print, type Printed, type Style } from "./print.ts";

/** A program in either of the forms in which it can be reduced. */
export type Subject = Program | Outline;

export const isOutline = (subject: Subject): subject is Outline => "statements" in subject;

export function printSubject(subject: Subject, style: Style): Printed {
  return isOutline(subject)
    ? { text: subject.text, blobFile: subject.blobFile, opAtLine: new Map() }
    : print(subject, style);
}

const SCAFFOLDING = /^((builtin\.)?module|((func|util)\.)?(func|return)|)$/;

export function countOps(subject: Subject): number {
  return isOutline(subject)
    ? subject.statements.filter(({ name }) => !SCAFFOLDING.test(name)).length
    : graphOf(subject).size;
}
