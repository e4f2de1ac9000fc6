/**
 * npm run bench -- [--peers SECONDS] [--plot FILE.svg] [--explain] [--output DIR] [CASE...]
 *
 * Prints Markdown tables, and keeps the result folders only with `--output`. Run it on a quiet machine.
 */
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { parseArgs } from "node:util";
import { caseNames, compileFlags, inputOf, NEWEST, readCase } from "./cases.ts";
import { countOps, passesOnNewest, showsBug } from "./check.ts";
import { explain, explainTable, type Explained } from "./explain.ts";
import { argumentsFor, oneFailure, shrink } from "./measure.ts";
import { PEERS } from "./peers/peers.ts";
import { race } from "./peers/race.ts";
import { plot } from "./plot.ts";
import { holds, ownTable, peerTable, type Row } from "./tables.ts";

async function measure(name: string, output: string, peerBudget?: number): Promise<Row> {
  const subject = readCase(name);
  const input = await inputOf(subject);
  const args = await argumentsFor(subject, input);
  const yardstick = await oneFailure(subject, input);
  const reduction = await shrink(args, output);

  const reproducers: Row["reproducers"] = [];
  for (const bug of subject.bugs) {
    const flags = { ...subject, compile: compileFlags(subject, bug) };
    const isInputFixed = subject.release !== NEWEST && (await passesOnNewest(subject, bug, input, flags));
    const found = [];
    for (const failure of reduction.summary.failures) {
      const program = join(output, failure.dir, "repro.mlir");
      if (await showsBug(subject, bug, program, failure))
        found.push({
          dir: failure.dir,
          ops: (await countOps(subject.release, program)) ?? Infinity,
          isFixed: isInputFixed ? await passesOnNewest(subject, bug, program, failure) : undefined,
        });
    }
    reproducers.push(found.sort((a, b) => a.ops - b.ops)[0]);
  }
  const peers = [];
  // A peer has to see the input fail, and then a smaller program.
  if (peerBudget && peerBudget > 2 * yardstick)
    for (const peer of PEERS) peers.push(await race(peer, subject, input, peerBudget));
  return { subject, yardstick, reduction, reproducers, peers };
}

const { values: options, positionals } = parseArgs({
  options: {
    peers: { type: "string" },
    plot: { type: "string" },
    explain: { type: "boolean" },
    output: { type: "string" },
  },
  allowPositionals: true,
});
const unknown = positionals.find((name) => !caseNames().includes(name));
if (unknown) throw new Error(`There is no case ${unknown} in bench/corpus.`);
const peerBudget = options.peers === undefined ? undefined : Number(options.peers);
if (peerBudget !== undefined && !(peerBudget > 1))
  throw new Error("--peers takes each peer's budget in seconds.");

const tablesOf = (rows: Row[]): string =>
  [ownTable(rows), ...(peerBudget ? [peerTable(rows)] : [])].join("\n\n");
const scratch = options.output ?? mkdtempSync(join(tmpdir(), "bench-"));
const rows: Row[] = [];
const explained: Explained[] = [];
try {
  for (const name of positionals.length > 0 ? positionals : caseNames()) {
    rows.push(await measure(name, join(scratch, name), peerBudget));
    console.error(
      tablesOf(rows.slice(-1))
        .split("\n")
        .filter((line) => line.includes(name))
        .join("\n"),
    );
    if (options.explain && !readCase(name).run) {
      const own = explain(name, join(scratch, name));
      explained.push(...own);
      console.error(explainTable(own).split("\n").slice(2, -2).join("\n"));
    }
  }
} finally {
  if (!options.output) rmSync(scratch, { recursive: true });
}
console.log(tablesOf(rows));
if (options.explain) console.log(`\n${explainTable(explained)}`);
if (options.plot) writeFileSync(options.plot, plot(rows));
process.exitCode = rows.every(holds) ? 0 : 1;
