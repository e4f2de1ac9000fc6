/**
 * npm run bench -- [CASE...]
 *
 * Prints a Markdown table. Run it on a quiet machine.
 */
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { table } from "../src/report/markdown.ts";
import { caseNames, inputOf, readCase } from "./cases.ts";
import { countOps, showsBug } from "./check.ts";
import { argumentsFor, oneFailure, shrink } from "./measure.ts";

const HEADER = [
  "Case",
  "Ops before",
  "After",
  "Same bug",
  "Calls",
  "One failure (s)",
  "Time (× one failure)",
  "Under 10 ops (×)",
  "Memory (MB)",
];

async function measure(
  name: string,
  output: string,
): Promise<{ cells: string[]; ratio: number; holds: boolean }> {
  const subject = readCase(name);
  const input = await inputOf(subject);
  const args = await argumentsFor(subject, input);
  const yardstick = await oneFailure(subject, input);
  const { summary, seconds, secondsToSmall, peakMegabytes } = await shrink(args, output);

  const sizes: (number | undefined)[] = [];
  for (const bug of subject.bugs) {
    const found: number[] = [];
    for (const failure of summary.failures) {
      const program = join(output, failure.dir, "repro.mlir");
      if (await showsBug(subject, bug, program, failure))
        found.push((await countOps(subject.release, program)) ?? Infinity);
    }
    sizes.push(found.length > 0 ? Math.min(...found) : undefined);
  }
  const times = (time?: number): string => (time === undefined ? "" : (time / yardstick).toFixed(1));
  const isSame = sizes.every((size) => size !== undefined);
  const cells = [
    name,
    `${summary.failures[0].ops.before}`,
    sizes.join(", "),
    isSame ? "yes" : "NO",
    `${summary.calls}`,
    yardstick.toFixed(1),
    times(seconds),
    times(secondsToSmall),
    peakMegabytes.toFixed(0),
  ];
  return {
    cells,
    ratio: seconds / yardstick,
    holds: subject.bugs.every(({ ops }, i) => (sizes[i] ?? Infinity) <= ops),
  };
}

const names = process.argv.length > 2 ? process.argv.slice(2) : caseNames();
const scratch = mkdtempSync(join(tmpdir(), "bench-"));
const rows = [];
try {
  for (const name of names) {
    rows.push(await measure(name, join(scratch, name)));
    console.error(rows.at(-1)?.cells.join("  "));
  }
} finally {
  rmSync(scratch, { recursive: true });
}

const ratios = rows.map(({ ratio }) => ratio).sort((a, b) => a - b);
const median = (ratios[(ratios.length - 1) >> 1] + ratios[ratios.length >> 1]) / 2;
const held = rows.filter(({ holds }) => holds).length;
console.log(
  `${table(
    HEADER,
    rows.map(({ cells }) => cells),
  )}\n\n${held} of ${rows.length} hold. Median time: ${median.toFixed(1)} times one failure.`,
);
process.exitCode = held === rows.length ? 0 : 1;
