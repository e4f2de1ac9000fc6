import { keepsLoopExits, keepsUncheckedAccesses, staysDefined } from "../../mlir-edit/ir/semantics.ts";
import { clip } from "../../system/text.ts";
import { plainFailure, type FailureData, type KindRules } from "./kind.ts";

const SHOWN_LINES = 8;
/** The relative difference that counts as rounding. Printed floats have six digits, and a pass may reorder sums. */
const ROUNDING = 1e-4;

/** This awk program makes the comparison of `outputDiffers`, so that `repro.sh` passes when mlir-shrink would. */
const SAME_OUTPUT = [
  '{ sub(/base@ = [0-9a-zA-Z]+/, "") }',
  "FILENAME == ARGV[1] { right[++lines] = $0; next }",
  "{ bad = split(right[++seen], r) != NF;",
  'for (i = 1; i <= NF; i++) if ($i "" != r[i] "" && !(($i r[i]) ~ /^[-+.0-9e]+$/ && ($i r[i]) ~ /[.e]/ &&',
  `($i - r[i]) ^ 2 <= ${ROUNDING} ^ 2 * (r[i] ^ 2 + ${ROUNDING} ^ 2))) bad = 1;`,
  'if (bad) { print "output line " seen " is " $0 ", not " right[seen]; wrong = 1 } }',
  'END { if (seen < lines) print "output line " seen + 1 " is missing"; exit wrong || seen < lines }',
].join(" ");

/** The program prints different output than it does through the reference pipeline. `outputDiffers` detects this. */
export const miscompile: KindRules = {
  allows: (input, candidate) =>
    staysDefined(input, candidate) &&
    keepsLoopExits(input, candidate) &&
    keepsUncheckedAccesses(input, candidate),
  isHiddenByChance: true,
  grouping: "reproducer",
  title: "miscompile",
  check: (diff) => [diff().replace("diff -I base@", `awk -F '[][ \\t,()]+' '${SAME_OUTPUT}'`)],
  scriptShows: /^output line \d+ is /m,
};

export function outputDiffers(actual: string, expected: string): FailureData | undefined {
  const [own, right] = [linesOf(actual), linesOf(expected)];
  const different = Array.from({ length: Math.max(own.length, right.length) }, (_, i) => i).filter(
    (i) => !isSameLine(own[i], right[i]),
  );
  const shown = (line: string | undefined): string => (line ? clip(line.trim(), 120) : "nothing");
  const lines = different
    .slice(0, SHOWN_LINES)
    .map((i) => `output line ${i + 1} is ${shown(own[i])}, not ${shown(right[i])}`);
  return lines[0] === undefined
    ? undefined
    : { ...plainFailure("compile", "wrong output"), message: lines[0], details: lines.join("\n") };
}

/** Splits the output into lines. The address in a printed memref is masked, because it differs between runs. */
const linesOf = (output: string): string[] =>
  output
    .replace(/(?<=base@ = )\w+/g, "ADDRESS")
    .trimEnd()
    .split("\n");

function isSameLine(a = "", b = ""): boolean {
  const [own, right] = [a.split(/[\s,()[\]]+/), b.split(/[\s,()[\]]+/)];
  const isRounded = (x: string, y = ""): boolean =>
    /[.e]/.test(x + y) &&
    Math.abs(Number(x) - Number(y)) <= ROUNDING * Math.max(Math.abs(Number(y)), ROUNDING);
  return (
    own.length === right.length && own.every((word, i) => word === right[i] || isRounded(word, right[i]))
  );
}
