/**
 * npm run bench -- [--untuned] [--pair COMMIT] [--with=FLAGS] [--explain] [--plot FILE.svg] [--output DIR] [CASE...]
 *
 * Prints Markdown tables, and keeps the result folders only with `--output`. Run it on a quiet machine.
 */
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { parseArgs } from "node:util";
import { chosenCases, inputOf, readCase } from "./cases.ts";
import { explain, explainTable, type Explained, type Explaining } from "./explain.ts";
import { argumentsFor, shrink, type Reduction } from "./measure.ts";
import { buildOf, pairTable, type Pair } from "./pair.ts";
import { plot } from "./plot.ts";
import { predictionsText, testPredictions, type Prediction } from "./predictions.ts";
import { profileTable } from "./profile.ts";
import { runCase, type Row } from "./run-case.ts";
import { holds, ownTable } from "./tables.ts";

const { values: options, positionals } = parseArgs({
  options: {
    untuned: { type: "boolean" },
    pair: { type: "string" },
    with: { type: "string" },
    explain: { type: "boolean" },
    plot: { type: "string" },
    output: { type: "string" },
  },
  allowPositionals: true,
});
const flags = options.with?.split(" ") ?? [];
const build = options.pair && (await buildOf(options.pair));

const scratch = options.output ?? mkdtempSync(join(tmpdir(), "bench-"));

const rows: Row[] = [];
const explained: Explained[] = [];
const predictions: Prediction[] = [];
const pairs: Record<"reduce" | "explain", Pair[]> = { reduce: [], explain: [] };

const lastRowOf = (table: string): string => table.split("\n")[2];

async function measureReduction(name: string, folder: string): Promise<void> {
  const subject = readCase(name);
  const args = [...flags, ...(await argumentsFor(subject, await inputOf(subject)))];
  const earlier = build && (await shrink(args, `${folder}-earlier`, build));
  const row = await runCase(name, folder, flags);
  rows.push(row);
  console.error(lastRowOf(ownTable([row])));
  if (!earlier) return;
  const timed = ({ summary, exitSeconds }: Reduction): Pair["today"] => ({
    seconds: exitSeconds,
    found: `${summary.failures.map(({ ops }) => ops.after).join(", ")} ops`,
  });
  pairs.reduce.push({ name, earlier: timed(earlier), today: timed(row.reduction) });
  console.error(lastRowOf(pairTable(pairs.reduce.slice(-1))));
}

async function measureExplain(name: string, folder: string): Promise<void> {
  const earlier = build && explain(`${folder}-earlier`, build);
  const today = explain(folder);
  for (const failure of today.failures) {
    explained.push({ name, failure });
    predictions.push(...(await testPredictions(folder, failure)));
  }
  if (!earlier) return;
  const timed = ({ failures, seconds }: Explaining): Pair["today"] => ({
    seconds,
    found: `workarounds: ${failures.flatMap(({ explanation }) => explanation?.workarounds ?? []).length}`,
  });
  pairs.explain.push({ name, earlier: timed(earlier), today: timed(today) });
  console.error(lastRowOf(pairTable(pairs.explain.slice(-1))));
}

try {
  for (const name of chosenCases(positionals, options)) {
    await measureReduction(name, join(scratch, name));
    if (options.explain && !readCase(name).run) await measureExplain(name, join(scratch, name));
  }
} finally {
  if (!options.output) rmSync(scratch, { recursive: true });
}

const sections = [
  ownTable(rows),
  profileTable(rows),
  ...(explained.length > 0 ? [explainTable(explained), predictionsText(predictions)] : []),
  ...Object.values(pairs).flatMap((each) => (each.length > 0 ? pairTable(each) : [])),
];
console.log(sections.join("\n\n"));
if (options.plot) writeFileSync(options.plot, plot(rows));
process.exitCode = rows.every(holds) ? 0 : 1;
