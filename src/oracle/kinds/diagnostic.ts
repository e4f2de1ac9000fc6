import { unexplainedExit } from "../parse/exit-status.ts";
import type { KindRules } from "./kind.ts";

const FILLER_WORDS = new Set(
  "a an and are be by can cannot could does error expected failed for from has in is legalize more must not of on one op operation operations or the this to uses was were with".split(
    " ",
  ),
);

/** The compiler reports an error, or exits with an error status for no other known reason. */
export const diagnostic: KindRules = {
  detect: (tool) =>
    tool.diagnostics.length + tool.linkErrors.length > 0 ? tool.diagnostics : [unexplainedExit(tool)],
  canStopEarly: true,
  canMeanInvalidInput: true,
  grouping: "op",
  topic({ message, op }) {
    if (op !== undefined && /legalize operation/.test(message)) return `legalize ${op}`;
    const prose = message.replace(/'[^']*'|\(.*?\)/g, "").toLowerCase();
    const words = prose.match(/\b[a-z]{2,}\b/g) ?? [];
    return words
      .filter((word) => !FILLER_WORDS.has(word))
      .slice(0, 2)
      .join(" ");
  },
};
