/**
 * npm run bench -- [--untuned] [--plot FILE.svg] [--explain] [--output DIR] [CASE...]
 * npm run bench -- --pair COMMIT [--all | --explain] [--output DIR] [CASE...]
 *
 * Prints Markdown tables, and keeps the result folders only with `--output`. Run it on a quiet machine.
 */
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { parseArgs } from "node:util";
import { chosenCases, readCase } from "./cases.ts";
import { explain, explainTable, type Explained } from "./explain.ts";
import { buildOf, pairTable, runPair, type Pair } from "./pair.ts";
import { plot } from "./plot.ts";
import { predictionsText, testPredictions, type Prediction } from "./predictions.ts";
import { runCase, type Row } from "./run-case.ts";
import { holds, ownTable } from "./tables.ts";

const { values: options, positionals } = parseArgs({
  options: {
    untuned: { type: "boolean" },
    plot: { type: "string" },
    explain: { type: "boolean" },
    output: { type: "string" },
    pair: { type: "string" },
    all: { type: "boolean" },
  },
  allowPositionals: true,
});
const names = chosenCases(positionals, options);

const scratch = options.output ?? mkdtempSync(join(tmpdir(), "bench-"));
// Verdicts from an earlier run of the benchmark would make this one look faster than a first run is.
process.env.MLIR_SHRINK_NO_VERDICT_CACHE = "1";

async function measure(): Promise<void> {
  const rows: Row[] = [];
  const explained: Explained[] = [];
  const predictions: Prediction[] = [];
  for (const name of names) {
    rows.push(await runCase(name, join(scratch, name)));
    console.error(ownTable(rows.slice(-1)).split("\n")[2]);
    if (options.explain && !readCase(name).run) {
      const own = explain(name, join(scratch, name));
      explained.push(...own);
      for (const { failure } of own)
        predictions.push(...(await testPredictions(join(scratch, name), failure)));
      console.error(explainTable(own).split("\n").slice(2, -2).join("\n"));
    }
  }
  console.log(ownTable(rows));
  if (options.explain) console.log(`\n${explainTable(explained)}\n\n${predictionsText(predictions)}`);
  if (options.plot) writeFileSync(options.plot, plot(rows));
  process.exitCode = rows.every(holds) ? 0 : 1;
}

async function pairWith(commit: string): Promise<void> {
  const build = await buildOf(commit);
  const work = options.all ? "all" : options.explain ? "explain" : "reduce";
  const pairs: Pair[] = [];
  for (const name of names) {
    pairs.push(await runPair(name, build, work, scratch));
    console.error(pairTable(pairs.slice(-1)).split("\n")[2]);
  }
  console.log(pairTable(pairs));
}

try {
  await (options.pair === undefined ? measure() : pairWith(options.pair));
} finally {
  if (!options.output) rmSync(scratch, { recursive: true });
}
