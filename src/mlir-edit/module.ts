import { isConstant, isScaffolding, isSupport, kindOf } from "./dialects/ops.ts";
import { graphOf } from "./ir/graph.ts";
import type { Id, Program } from "./ir/ir.ts";
import type { Outline } from "./text/text-module.ts";
import { print, type Printed, type Style } from "./syntax/print.ts";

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

/** The distinct kinds of op that say what a program does, in order of appearance. */
export function significantKinds(subject: Subject): string[] {
  if (isOutline(subject))
    return [...new Set(subject.statements.map(({ name }) => name).filter((name) => !SCAFFOLDING.test(name)))];
  const graph = graphOf(subject);
  const isPlumbing = (op: Program["ops"][number]): boolean =>
    isConstant(op) || (isSupport(op) && /^(tensor\.empty|torch\.prim\.)/.test(op.name));
  return [
    ...new Set(
      graph.ops.filter((op) => !isScaffolding(op) && !graph.isTerminator(op) && !isPlumbing(op)).map(kindOf),
    ),
  ];
}

export function blamedKind(subject: Subject, blamed: readonly Id[]): string | undefined {
  return isOutline(subject)
    ? undefined
    : graphOf(subject)
        .find(blamed)
        .filter((op) => !isScaffolding(op) && !isConstant(op))
        .map(kindOf)[0];
}
