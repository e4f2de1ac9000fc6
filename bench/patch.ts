/**
 * npm run bench:patch -- [--untuned] [CASE...]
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
  failures: number;
  past: number;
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
  const past = summary.failures.filter(
    ({ dir }) => changes.some(({ failure }) => failure === dir) && !left.includes(dir),
  );
  const verdict = !passes ? "no" : checkedAgainst ? `agrees with ${checkedAgainst}` : "compiles";
  return {
    name,
    failures: summary.failures.length,
    past: past.length,
    verdict,
    times: exitSeconds / all.exitSeconds,
  };
}

const { values, positionals } = parseArgs({
  options: { untuned: { type: "boolean" } },
  allowPositionals: true,
});
const scratch = mkdtempSync(join(tmpdir(), "bench-"));
const rows: Row[] = [];
const cellsOf = ({ name, failures, past, verdict, times }: Row): string[] => [
  name,
  `${past} of ${failures}`,
  verdict,
  times.toFixed(2),
];
try {
  for (const name of chosenCases(positionals, values)) {
    rows.push(await patchCase(name, join(scratch, name)));
    console.error(rows.slice(-1).flatMap(cellsOf).join(" | "));
  }
} finally {
  rmSync(scratch, { recursive: true });
}
const total = (pick: (row: Row) => number): number => rows.reduce((sum, row) => sum + pick(row), 0);
console.log(`${table(["Case", "Failures with a way past", "The whole model", "Time (× --all)"], rows.map(cellsOf))}
${total(({ past }) => past)} of ${total(({ failures }) => failures)} failures get a way past. The median takes ${median(rows.map(({ times }) => times)).toFixed(2)} times as long as --all.`);
