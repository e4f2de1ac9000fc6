import type { Failure } from "../../oracle/failure.ts";
import { rulesOf } from "../../oracle/kinds/index.ts";
import type { CheckFacts } from "../../oracle/kinds/kind.ts";
import type { Flag } from "../../system/flags.ts";
import { withRunFlags } from "../../toolchains/pipeline.ts";
import { commandLines } from "../../toolchains/shell-text.ts";
import { REPRO_FILE, type Recipe } from "../../verify/recipe.ts";
import type { Reproducer } from "../reproducer.ts";
import { bisectLines, errorPhraseOf, signsOf } from "./bisect.ts";
import { timingSteps } from "./timing-script.ts";

const comment = (text: string): string => `# ${text.replace(/[\r\n]+/g, " ")}`;

/** Renders the text of `repro.sh`. */
export function reproScript({ summary, recipe, failure, facts, output }: Reproducer): string {
  const [{ tool, toolchain }] = recipe.pipeline;
  const steps = summary.slowdown
    ? timingSteps(summary, summary.slowdown, recipe)
    : stepsOf(recipe, failure, facts);
  return [
    "#!/usr/bin/env bash",
    comment(`Exits non-zero while the bug is there: ${failure.message}`),
    comment(
      toolchain.isTestScript
        ? "The test script exits 0 for a failure, hence the '!'."
        : `Seen with ${tool.name} ${facts.release}. The tools come from PATH.`,
    ),
    ...(toolchain.isTestScript
      ? bisectLines([])
      : bisectLines(signsOf(failure, output), errorPhraseOf(failure))),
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

/** Returns the shell commands that show the failure, one for each line. */
export function stepsOf({ pipeline, call }: Recipe, failure: Failure, facts: CheckFacts): string[] {
  const linesWith = (flags: readonly Flag[]): string[] =>
    commandLines(withRunFlags(pipeline, [...call, ...flags]), REPRO_FILE, "repro");
  const last = (flags: readonly Flag[] = []): string => linesWith(flags).at(-1) ?? "";
  if (pipeline[0].toolchain.isTestScript) return [`! ${last()} || exit 1`];
  return [...linesWith([]).slice(0, -1), ...(rulesOf(failure).check?.(last, facts, failure) ?? [last()])];
}
