/**
 * npm run bench:peers -- --results DIR [--runs N] [--plot FILE.svg] CASE...
 *
 * Races the other reducers, and prints a table of every race in DIR. Races take hours, so one that is there already is
 * not run again.
 */
import {
  existsSync,
  mkdirSync,
  mkdtempSync,
  readdirSync,
  readFileSync,
  rmSync,
  writeFileSync,
} from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { parseArgs } from "node:util";
import { indexBy } from "../../src/mlir-edit/ir/graph.ts";
import { chosenCases, inputOf } from "../cases.ts";
import { runCase } from "../run-case.ts";
import { opsBefore } from "../tables.ts";
import { PEERS } from "./peers.ts";
import { improvements, race, TIMES_OURS } from "./race.ts";
import { racePlot, raceTable, type Race } from "./report.ts";

async function raceAll(name: string): Promise<Race> {
  const scratch = mkdtempSync(join(tmpdir(), "bench-"));
  const row = await runCase(name, join(scratch, name)).finally(() => rmSync(scratch, { recursive: true }));
  const { subject, yardstick, reduction, reproducers } = row;
  const budget = TIMES_OURS * reduction.seconds;
  const ours = improvements(reduction.moments.filter(({ dir }) => dir === reproducers[0]?.dir));
  const peers: Race["peers"] = {};
  for (const peer of PEERS.filter(({ takes }) => takes?.(subject) ?? true)) {
    const result = await race(peer, subject, await inputOf(subject), budget);
    console.error(name, peer.name, result.ending, result.steps.at(-1));
    peers[peer.name] = result;
  }
  return { name, ops: opsBefore(row), yardstick, budget, ours, peers };
}

const { values, positionals } = parseArgs({
  options: { results: { type: "string" }, runs: { type: "string", default: "3" }, plot: { type: "string" } },
  allowPositionals: true,
});
const { results, plot } = values;
if (results === undefined) throw new Error("--results takes the folder in which the races are kept.");
mkdirSync(results, { recursive: true });
for (let run = 1; run <= Number(values.runs); run++) {
  for (const name of chosenCases(positionals)) {
    const file = join(results, `${name}-${run}.json`);
    if (!existsSync(file)) writeFileSync(file, JSON.stringify(await raceAll(name)));
  }
}
const runs = readdirSync(results)
  .map((file): Race => JSON.parse(readFileSync(join(results, file), "utf8")))
  .sort((a, b) => a.yardstick - b.yardstick);
const races = [...indexBy(runs, ({ name }) => [name]).values()];
console.log(raceTable(races));
if (plot) writeFileSync(plot, racePlot(races));
