import { opsAt } from "../mlir-edit/ir/locations.ts";
import { isText, type Module } from "../mlir-edit/module.ts";
import { print, type Style } from "../mlir-edit/syntax/print.ts";
import type { Blame } from "../reduce/search/case.ts";
import type { Failure } from "./failure.ts";
import { CANDIDATE_FILE } from "./source.ts";

/**
 * Returns the ops and names that a failure points at in the program that showed it. The plain style prints no
 * locations, so there an op is identified by its line number.
 */
export function blameIn(
  { op, symbols = [], dispatches = [], locations }: Failure,
  module: Module,
  style: Style,
): Blame {
  const words = [...(op ? [op] : []), ...symbols.slice(0, 1), ...dispatches];
  if (isText(module)) return { ops: [], words };
  if (style === "as-written") return { ops: opsAt(module, locations), words };
  const { opAtLine } = print(module, "plain");
  return {
    ops: locations
      .filter(({ file }) => file.endsWith(CANDIDATE_FILE))
      .flatMap(({ line }) => opAtLine.get(line) ?? []),
    words,
  };
}
