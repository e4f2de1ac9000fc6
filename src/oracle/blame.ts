import { opsAt } from "../mlir-edit/ir/locations.ts";
import { print, type Style } from "../mlir-edit/syntax/print.ts";
import { isOutline, type Subject } from "../mlir-edit/module.ts";
import type { Clues } from "../reduce/search/case.ts";
import type { Failure } from "./failure.ts";
import { CANDIDATE_FILE } from "./source.ts";

/** Where a failure points in the program that showed it. In the plain style an op's location is its line. */
export function cluesIn(
  { op, symbols = [], dispatches = [], locations }: Failure,
  subject: Subject,
  style: Style,
): Clues {
  const words = [...(op ? [op] : []), ...symbols.slice(0, 1), ...dispatches];
  if (isOutline(subject)) return { ops: [], words };
  if (style === "as-written") return { ops: opsAt(subject, locations), words };
  const { opAtLine } = print(subject, "plain");
  return {
    ops: locations
      .filter(({ file }) => file.endsWith(CANDIDATE_FILE))
      .flatMap(({ line }) => opAtLine.get(line) ?? []),
    words,
  };
}
