import { byteLength } from "../mlir-edit/blobs.ts";
import { graphOf } from "../mlir-edit/graph.ts";
import { print } from "../mlir-edit/print.ts";
import { definitionsOf } from "../mlir-edit/walk.ts";
import type { Case } from "./case.ts";

export const opCount = ({ program }: Case): number => graphOf(program).size;

const sumOverOps = ({ program }: Case, measure: (op: Case["program"]["ops"][number]) => number): number =>
  graphOf(program).ops.reduce((total, op) => total + measure(op), 0);

/** What "smaller" means, weightiest first. Every accepted edit lowers it, which is why a search ends. */
const MEASURES: readonly ((subject: Case) => number)[] = [
  ({ flags }) => flags.length,
  opCount,
  (subject) => sumOverOps(subject, (op) => op.regions.flat().length),
  (subject) => sumOverOps(subject, (op) => definitionsOf(op).length + op.operands.length),
  ({ program }) => program.resources.length,
  ({ program }) => byteLength(print(program, "plain").text),
];

export function isSmaller(candidate: Case, best: Case): boolean {
  for (const measure of MEASURES) {
    const difference = measure(candidate) - measure(best);
    if (difference !== 0) return difference < 0;
  }
  return false;
}
