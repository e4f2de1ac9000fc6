import { unexplainedExit } from "../parse/exit-status.ts";
import { countsIn } from "../parse/normalize.ts";
import type { KindRules } from "./kind.ts";
import { changedCounts } from "./kind.ts";

const FILLER_WORDS = new Set(
  "a an and are be by can cannot could does error expected failed for from has in is legalize more must not of on one op operation operations or the this to uses was were with".split(
    " ",
  ),
);

const CONSTANTS = ["bool", "device", "float", "int", "none", "number", "str"]
  .map((type) => `constant.${type}`)
  .concat("vtensor.literal");
const LEFTOVER_CONSTANT = /(?<=failed to legalize operation 'torch\.)(constant\.\w+|vtensor\.literal)/;

/** Encodes whether each number is below, equal to or above zero and each of the other numbers. */
const orderOf = (numbers: readonly bigint[]): string =>
  numbers.flatMap((number) => [0n, ...numbers].map((other) => Math.sign(Number(number - other)))).join();

/** The compiler reports an error, or exits with an error status for no other known reason. */
export const diagnostic: KindRules = {
  detect: (tool) =>
    tool.diagnostics.length + tool.linkErrors.length > 0 ? tool.diagnostics : [unexplainedExit(tool)],
  // When an op is not lowered, its constants are left over too, and the error names whichever comes first. The type of
  // the constant is therefore ignored.
  keysOf: ({ key }) =>
    LEFTOVER_CONSTANT.test(key)
      ? [key, ...CONSTANTS.map((name) => key.replace(LEFTOVER_CONSTANT, name))]
      : [key],
  // The numbers in the two messages must be ordered alike. Finding none is a different fault from finding too many, and
  // being under a limit is a different fault from being over it.
  canShareCause: (wanted, seen) => orderOf(countsIn(wanted.message)) === orderOf(countsIn(seen.message)),
  doubt: changedCounts,
  canStopEarly: true,
  canMeanInvalidInput: true,
  grouping: "op",
  topic({ message, op }) {
    if (op !== undefined && /legalize operation/.test(message)) return `legalize ${op}`;
    const prose = message.replace(/[`'][^']*'|\(.*?\)/g, "").toLowerCase();
    const words = prose.match(/\b[a-z]{2,}\b/g) ?? [];
    return words
      .filter((word) => !FILLER_WORDS.has(word))
      .slice(0, 2)
      .join(" ");
  },
};
