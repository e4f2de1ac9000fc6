/**
 * npm run bench:patch -- [--untuned] [--output DIR] [--python PYTHON] [CASE...]
 *
 * Runs `--patch` on each case. A patch that is said to pass is compiled again with none of mlir-shrink's own code. The
 * patch is made after all the work of `--all`, so one run gives both times. Run it on a quiet machine, and with a Python
 * that has the frameworks, so that no run is timed while it installs one.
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

async function patchCase(name: string, folder: string, python?: string): Promise<Row> {
  const subject = readCase(name);
  const args = [
    ...(python ? ["--python", python] : []),
    ...(await argumentsFor(subject, await inputOf(subject))),
  ];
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
    times: exitSeconds / (exitSeconds - (summary.patch?.seconds ?? 0)),
  };
}

const share = (all: readonly boolean[]): string => `${all.filter(Boolean).length} of ${all.length}`;

const { values, positionals } = parseArgs({
  options: { untuned: { type: "boolean" }, output: { type: "string" }, python: { type: "string" } },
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
    rows.push(await patchCase(name, join(scratch, name), values.python));
    console.error(rows.slice(-1).flatMap(cellsOf).join(" | "));
  }
} finally {
  if (values.output === undefined) rmSync(scratch, { recursive: true });
}
console.log(`${table(["Case", "Its failures with a way past", "Those behind them", "The whole model", "Time (× --all)"], rows.map(cellsOf))}
${share(rows.flatMap(({ own }) => own))} failures get a way past, and ${share(rows.flatMap(({ hidden }) => hidden))} behind those.
The median takes ${median(rows.map(({ times }) => times)).toFixed(2)} times as long as --all.`);
