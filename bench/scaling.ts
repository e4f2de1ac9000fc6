/**
 * npm run bench:scaling
 *
 * How calls, time and memory grow with the BERT. It needs 6 GB of disk, and 10 GB of memory for the compiler.
 */
import { execFileSync } from "node:child_process";
import { mkdtempSync, rmSync, statSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { cut } from "../src/mlir-edit/edits/cut.ts";
import { graphOf } from "../src/mlir-edit/ir/graph.ts";
import { readDocument } from "../src/mlir-edit/syntax/blobs.ts";
import { parse } from "../src/mlir-edit/syntax/parse.ts";
import { print } from "../src/mlir-edit/syntax/print.ts";
import { table } from "../src/result/render/markdown.ts";
import { cached } from "../src/toolchains/cache.ts";
import { inputOf, readCase, toolOf, type Case } from "./cases.ts";
import { attempt } from "./check.ts";
import { argumentsFor, oneFailure, shrink, type Reduction } from "./measure.ts";
import { median } from "./tables.ts";

const BERT = readCase("bert-reshape-add");
const scratch = mkdtempSync(join(tmpdir(), "bench-"));

const bert = (layers: number, ...flags: string[]): Case => ({
  ...BERT,
  name: `bert-${layers}-layers${flags.join("")}`,
  generate: ["bert.ts", "--layers", `${layers}`, ...flags],
});

async function logOf(subject: Case): Promise<string> {
  const folder = await cached(`bench-${subject.name}-log`, async (partial) => {
    const { text } = await attempt(subject.release, await inputOf(subject), subject, 3600);
    writeFileSync(join(partial, "log.txt"), text, "latin1");
  });
  return join(folder, "log.txt");
}

async function reduce(subject: Case, ...options: string[]): Promise<Reduction> {
  return shrink(
    [...options, ...(await argumentsFor(subject, await inputOf(subject)))],
    mkdtempSync(join(scratch, "result-")),
  );
}

async function reductionRow(title: string, subject: Case, ...options: string[]): Promise<string[]> {
  const { summary, seconds, cpuSeconds, peakMegabytes } = await reduce(subject, ...options);
  const megabytes = statSync(await inputOf(subject)).size / 1e6;
  const { before, after } = summary.failures[0].ops;
  const figures = [
    before,
    after,
    summary.calls,
    seconds.toFixed(1),
    cpuSeconds.toFixed(1),
    peakMegabytes.toFixed(0),
  ];
  return [title, megabytes.toFixed(1), ...figures.map(String)];
}

/** Parses the generic form, and makes the largest kind of candidate: half of the program. */
async function editingRow(layers: number): Promise<string[]> {
  const generic = join(scratch, "generic.mlir");
  const flags = ["--mlir-print-op-generic", "--mlir-print-debuginfo", "-o", generic];
  execFileSync(await toolOf(BERT.release, "iree-opt"), [await inputOf(bert(layers)), ...flags]);
  const runs = [];
  for (let run = 0; run < 5; run++) {
    const start = performance.now();
    const program = parse(await readDocument(generic));
    const parsed = performance.now();
    const { ops, size } = graphOf(program);
    print(
      cut(
        program,
        ops.slice(ops.length / 2).map(({ id }) => id),
      ),
      "plain",
    );
    runs.push({ size, parsing: parsed - start, halving: performance.now() - parsed });
  }
  const [{ size }] = runs;
  const times = [median(runs.map(({ parsing }) => parsing)), median(runs.map(({ halving }) => halving))];
  return [`${size}`, ...times.flatMap((ms) => [(ms / 1000).toFixed(2), ((1000 * ms) / size).toFixed(1)])];
}

try {
  const yardstick = await oneFailure(bert(48), await inputOf(bert(48)));
  console.log(`One failure of 48 layers: ${yardstick.toFixed(1)} s\n`);
  const reductions = [
    await reductionRow("48 layers, `--quick`", bert(48), "--quick"),
    await reductionRow("12 layers, `--quick`", bert(12), "--quick"),
    await reductionRow("120 layers, `--quick`", bert(120), "--quick"),
    await reductionRow("12 layers, `--log`", bert(12), "--log", await logOf(bert(12))),
    await reductionRow("45 layers with weights", bert(45, "--weights")),
  ];
  const header = [
    "BERT",
    "Input (MB)",
    "Ops before",
    "After",
    "Calls",
    "Time (s)",
    "Own work (s)",
    "Memory (MB)",
  ];
  console.log(`${table(header, reductions)}\n`);
  const editing = [await editingRow(120), await editingRow(1200)];
  console.log(table(["Ops", "Parse (s)", "µs an op", "Halve and print (s)", "µs an op"], editing));
} finally {
  rmSync(scratch, { recursive: true });
}
