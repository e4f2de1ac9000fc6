import type { Failure } from "../oracle/failure.ts";
import { compileLine, REPRO_FILE, type Recipe } from "./recipe.ts";

/** The text of `repro.sh`. */
export function reproScript(recipe: Recipe, failure: Failure, release: string): string {
  const comment = (text: string): string => `# ${text.replace(/[\r\n]+/g, " ")}`;
  const compile = compileLine(recipe, REPRO_FILE, "/dev/null");
  return [
    "#!/usr/bin/env bash",
    comment(`Exits non-zero while the bug is there: ${failure.message}`),
    comment(
      recipe.isScript
        ? "The test script exits 0 for a failure, hence the '!'."
        : `Seen with ${recipe.program} ${release}. The tools come from PATH.`,
    ),
    'cd "$(dirname "$0")" || exit',
    recipe.isScript ? `! ${compile}` : compile,
    "",
  ].join("\n");
}
