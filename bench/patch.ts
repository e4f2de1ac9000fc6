/**
 * npm run bench:patch -- [--untuned] [--output DIR] [CASE...]
 *
 * Runs `--all` and then `--patch` on each case, each in a new folder. A patch that is said to pass is compiled again
 * with none of mlir-shrink's own code. Run it on a quiet machine.
 */
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { parseArgs } from "node:util";
import { table } from "../src/result/render/markdown.ts";
import { chosenCases, inputOf, readCase } from "./cases.ts";
import { attempt } from "./check.ts";
import { argumentsFor, shrink } from "./measure.ts";
import { median } from "./tables.ts";

interface Row {
  name: string;
  /** For each failure that the case's own command shows, and for each that hides behind those: whether it has a way past. */
  own: boolean[];
  hidden: boolean[];
  verdict: string;
  times: number;
}

async function patchCase(name: string, folder: string): Promise<Row> {
  const subject = readCase(name);
  const args = await argumentsFor(subject, await inputOf(subject));
  const all = await shrink(["--all", ...args], `${folder}-all`);
  const { summary, exitSeconds } = await shrink(["--patch", ...args], folder);
  const { file = "", compile = [], passes, checkedAgainst, changes = [], left = [] } = summary.patch ?? {};
  const targets = subject.bugs.flatMap(({ target }) =>
    target ? [[`--iree-hal-target-backends=${target}`]] : [],
  );
  for (const target of passes ? (targets.length > 0 ? targets : [[]]) : []) {
    const { exit } = await attempt(
      subject.release,
      join(folder, file),
      { compile: [...target, ...compile] },
      3600,
    );
    if (exit !== "0") throw new Error(`The patch for ${name} is said to pass, and does not compile.`);
  }
  const haveWayPast = (isOwn: boolean): boolean[] =>
    summary.failures
      .filter(({ seenInInput = true }) => seenInInput === isOwn)
      .map(({ dir }) => changes.some(({ failure }) => failure === dir) && !left.includes(dir));
  const verdict = !passes ? "no" : checkedAgainst ? `agrees with ${checkedAgainst}` : "compiles";
  return {
    name,
    own: haveWayPast(true),
    hidden: haveWayPast(false),
    verdict,
    times: exitSeconds / all.exitSeconds,
  };
}

const share = (all: readonly boolean[]): string => `${all.filter(Boolean).length} of ${all.length}`;

const { values, positionals } = parseArgs({
  options: { untuned: { type: "boolean" }, output: { type: "string" } },
  allowPositionals: true,
});
const scratch = values.output ?? mkdtempSync(join(tmpdir(), "bench-"));
const rows: Row[] = [];
const cellsOf = ({ name, own, hidden, verdict, times }: Row): string[] => [
  name,
  share(own),
  share(hidden),
  verdict,
  times.toFixed(2),
];
try {
  for (const name of chosenCases(positionals, values)) {
    rows.push(await patchCase(name, join(scratch, name)));
    console.error(rows.slice(-1).flatMap(cellsOf).join(" | "));
  }
} finally {
  if (values.output === undefined) rmSync(scratch, { recursive: true });
}
console.log(`${table(["Case", "Its failures with a way past", "Those behind them", "The whole model", "Time (× --all)"], rows.map(cellsOf))}
${share(rows.flatMap(({ own }) => own))} failures get a way past, and ${share(rows.flatMap(({ hidden }) => hidden))} behind those.
The median takes ${median(rows.map(({ times }) => times)).toFixed(2)} times as long as --all.`);
