import { keepsCombiners, readsUndefined } from "../../mlir-edit/ir/semantics.ts";
import { flag, type Flag } from "../../system/flags.ts";
import type { Mismatch } from "../../tensors/compare.ts";
import { plainFailure, type FailureData, type KindRules } from "./kind.ts";

/**
 * A reduced program whose numerical error is this many times the tolerance still counts as giving wrong results, even
 * if the original program's error was far larger.
 */
export const CLEARLY_WRONG = 5;
const MAX_RESULTS_SHOWN = 8;

/** The program runs, and its results differ from the reference's. No tool fails, so `wrongValues` detects it. */
export const numerics: KindRules = {
  // A candidate's error must stay far above rounding. The values also must not start to vary between runs, which is a
  // sign that an edit made the program read uninitialized memory.
  compare({ mismatch: wanted }, { mismatch: seen }) {
    if (!wanted || !seen) return "same";
    const isAsLarge = seen.severity >= Math.min(CLEARLY_WRONG, wanted.severity / 2);
    if (seen.isRepeatable !== false) return isAsLarge ? "same" : "same-key";
    return wanted.isRepeatable === false ? "same" : "unlike";
  },
  // The tolerance follows the scale, so other data can bring out a slight inaccuracy of the same op near zero. The error
  // must therefore be one that would have been wrong before the edit too, and a NaN or an infinity must stay one.
  survivesOtherData: ({ mismatch: before }, { mismatch: after }) =>
    !before ||
    !after ||
    (before.error < Number.MAX_VALUE ? after.error > before.allowed : after.error === before.error),
  doubt: (_, { mismatch }) =>
    mismatch?.isRepeatable === false
      ? "The wrong values differ from run to run, as they do when memory is read that was never written."
      : undefined,
  comparesResults: true,
  allows: (input, candidate) => !readsUndefined(input, candidate) && keepsCombiners(input, candidate),
  grouping: "reproducer-and-target",
  title: "wrong values",
  scriptShows: /\[FAILED]|\bnan\b|^result\[\d+]: \w+=|^(AssertionError: )?Mismatch/im,
  check(command, { expected }, { details }) {
    if (!expected) return [command(), NOTHING_TO_COMPARE];
    const tensors = expected.filter(({ value }) => value.includes("@"));
    // NaN needs its own check, because some releases of the runner treat NaN as equal to any number.
    const nanCheck = `if ${command([flag("output_max_element_count", "100000000")])} | grep -iw nan; then exit 1; fi`;
    return [
      ...(/\] is nan, not/.test(details) ? [nanCheck] : []),
      ...expected.flatMap(({ value, threshold }, i) =>
        isScalar(value) ? `${command()} | ${scalarCheck(i, value, threshold)}` : [],
      ),
      // The runner takes one threshold for all results, so it is run once for each threshold.
      ...[...new Set(tensors.map(({ threshold }) => threshold))].map((threshold) => {
        const values = expected.map((each) => (each.threshold === threshold ? each.value : IGNORED));
        return tensorCheck(command, values, threshold);
      }),
    ];
  },
};

/** A script that has no expected values must not claim that the bug is gone. */
const NOTHING_TO_COMPARE =
  'echo "The right values are not stored yet. Run mlir-shrink to its end." >&2; exit 2';

const IGNORED = "(ignored)";

function tensorCheck(
  command: (flags: readonly Flag[]) => string,
  values: readonly string[],
  threshold: number,
): string {
  const flags = [
    ...values.map((value) => flag("expected_output", value)),
    ...["f16", "f32", "f64"].map((type) => flag(`expected_${type}_threshold`, `${threshold}`)),
  ];
  // The bf16 threshold is passed only if the runner's help lists the flag, as other runners would reject it.
  const bf16Flag = ` $(${command([flag("help")])} | grep -o '^--expected_bf16_threshold=' | sed 's/$/${threshold}/')`;
  const comparison = command(flags) + (values.some((value) => value.includes("bf16=")) ? bf16Flag : "");
  // The runner's comparison fails on a scalar result even when told to ignore it, so that complaint is filtered out.
  return values.every((value) => value.includes("@"))
    ? comparison
    : `${command([])} >/dev/null\nif ${comparison} | grep FAILED | grep -v 'variant types'; then exit 1; fi`;
}

/** An expected value that names no file is a scalar, because expected tensors are always stored in files. */
const isScalar = (value: string): boolean => value !== IGNORED && !value.includes("@");

/** The runner's own comparison fails on every scalar, so the printed value is checked. */
function scalarCheck(result: number, value: string, threshold: number): string {
  const line = `^result\\[${result}\\]: `;
  if (!Number.isFinite(Number(value))) return `grep -E '${line}.*=${value.replace("nan", "-?nan")}$'`;
  return `awk -F= '{ print } /${line}/ && $2 !~ /n/ { ok = ($2 - (${value})) ^ 2 <= ${threshold} ^ 2 } END { exit !ok }'`;
}

/** Builds one failure from the mismatches of all results, or returns undefined if every result matches. */
export function wrongValues(
  mismatches: readonly (Mismatch | undefined)[],
  isRepeatable: boolean | undefined,
): FailureData | undefined {
  const wrong = mismatches.flatMap((mismatch, result) =>
    mismatch ? [{ ...mismatch, result, headline: `result ${result} ${mismatch.headline}` }] : [],
  );
  const [worst] = wrong.toSorted((a, b) => b.severity - a.severity);
  if (!worst) return undefined;
  const lines = wrong
    .slice(0, MAX_RESULTS_SHOWN)
    .flatMap(({ headline, examples }) => [headline, ...examples.map((example) => `  ${example}`)]);
  return {
    ...plainFailure("run", "wrong values"),
    message: worst.headline,
    details: lines.join("\n"),
    mismatch: {
      severity: worst.severity,
      error: worst.error,
      allowed: worst.allowed,
      isRepeatable,
      results: wrong.map(({ result }) => result),
    },
  };
}
