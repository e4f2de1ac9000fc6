import type { Failure } from "../oracle/failure.ts";
import { flag, type Flag } from "../system/flags.ts";
import { compileLine, REPRO_FILE, runLine, type Recipe } from "../verify/recipe.ts";

export interface ScriptFacts {
  readonly release: string;
  readonly timeoutSeconds?: number;
  readonly maxBytes?: number;
  /** How often to try a failure that does not always show. */
  readonly tries: number;
  /** For wrong values: the `--expected_output` values, and the error that is still rounding. */
  readonly expected?: { readonly values: readonly string[]; readonly threshold: number };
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
    ...(failure.kind === "memory" && facts.maxBytes ? withinMemory(facts.maxBytes) : []),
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
export function stepsOf(
  { setup, call }: Recipe,
  { kind, stage, details }: Failure,
  { timeoutSeconds, maxBytes, expected }: ScriptFacts,
): string[] {
  if (setup.isScript) return [`! ${compileLine(setup, REPRO_FILE, "")} || exit 1`];
  const limit =
    kind === "memory" && maxBytes
      ? "within_memory "
      : kind.endsWith("hang")
        ? `timeout ${timeoutSeconds} `
        : "";
  if (stage === "compile") return [limit + compileLine(setup, REPRO_FILE, "/dev/null")];
  const run = (extra: readonly Flag[]): string => runLine(setup, [...call, ...extra], "repro.vmfb") ?? "";
  const thresholds = ["f16", "f32", "f64"].map((type) =>
    flag(`expected_${type}_threshold`, `${expected?.threshold}`),
  );
  const checks = expected
    ? [...expected.values.map((value) => flag("expected_output", value)), ...thresholds]
    : [];
  // Some releases take NaN for equal to any number.
  const nanCheck = /\] is nan, not/.test(details)
    ? [`if ${run([flag("output_max_element_count", "100000000")])} | grep -iw nan; then exit 1; fi`]
    : [];
  return [compileLine(setup, REPRO_FILE, "repro.vmfb"), ...nanCheck, limit + run(checks)];
}

/** `ulimit -v` would count address space, of which threads reserve far more than they use. */
const withinMemory = (bytes: number): string[] => [
  "within_memory() {",
  '  "$@" &',
  "  local pid=$!",
  "  while kill -0 $pid 2>/dev/null; do",
  `    if ps -A -o pid=,ppid=,rss= | awk -v p=$pid '$1 == p || $2 == p { k += $3 } END { exit k <= ${Math.floor(bytes / 1024)} }'; then`,
  '      echo "$1 uses too much memory" >&2',
  "      pkill -9 -P $pid || true",
  "      kill -9 $pid",
  "      return 1",
  "    fi",
  "    sleep 0.05",
  "  done",
  "  wait $pid",
  "}",
];
