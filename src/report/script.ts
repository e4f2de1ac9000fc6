import type { Failure } from "../oracle/failure.ts";
import { rulesOf } from "../oracle/kinds/index.ts";
import type { CheckFacts } from "../oracle/kinds/kind.ts";
import type { Flag } from "../system/flags.ts";
import { compileLine, REPRO_FILE, runLine, type Recipe } from "../verify/recipe.ts";

export interface ScriptFacts extends CheckFacts {
  readonly release: string;
  /** How often to try a failure that does not always show. */
  readonly tries: number;
}

const comment = (text: string): string => `# ${text.replace(/[\r\n]+/g, " ")}`;

/** The text of `repro.sh`. */
export function reproScript(recipe: Recipe, failure: Failure, facts: ScriptFacts): string {
  const { tool, isScript } = recipe.setup;
  const steps = stepsOf(recipe, failure, facts);
  return [
    "#!/usr/bin/env bash",
    comment(`Exits non-zero while the bug is there: ${failure.message}`),
    comment(
      isScript
        ? "The test script exits 0 for a failure, hence the '!'."
        : `Seen with ${tool.name} ${facts.release}. The tools come from PATH.`,
    ),
    "set -e",
    'cd "$(dirname "$0")"',
    ...(rulesOf(failure).shellFunctions?.(facts) ?? []),
    ...(facts.tries > 1
      ? [
          comment("It does not fail every time."),
          `for _ in $(seq ${facts.tries}); do`,
          ...steps.map((step) => `  ${step}`),
          "done",
        ]
      : steps),
    "",
  ].join("\n");
}

/** The commands, one to a line. */
export function stepsOf({ setup, call }: Recipe, failure: Failure, facts: CheckFacts): string[] {
  if (setup.isScript) return [`! ${compileLine(setup, REPRO_FILE, "")} || exit 1`];
  const isRun = failure.stage === "run";
  const command = (flags: readonly Flag[] = []): string =>
    isRun
      ? (runLine(setup, [...call, ...flags], "repro.vmfb") ?? "")
      : compileLine(setup, REPRO_FILE, "/dev/null");
  const check = rulesOf(failure).check?.(command, facts, failure) ?? [command()];
  return isRun ? [compileLine(setup, REPRO_FILE, "repro.vmfb"), ...check] : check;
}
