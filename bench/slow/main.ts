/**
 * npm run bench:slow -- [--output DIR] [CASE...]
 *
 * Reduces each slowdown and times its reproducer again, with none of mlir-shrink's own code. Reduces and explains each
 * slow compile. Run it on a quiet machine.
 */
import { execFileSync } from "node:child_process";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { parseArgs } from "node:util";
import { explainFolder } from "../../src/explain/explain.ts";
import { table } from "../../src/result/render/markdown.ts";
import type { FailureSummary } from "../../src/result/summary.ts";
import { rough } from "../../src/system/text.ts";
import { inputOf, pythonWith, ROOT, toolOf, torchPython } from "../cases.ts";
import { attempt } from "../check.ts";
import { shrink } from "../measure.ts";
import { median } from "../tables.ts";
import { SLOW_CASES, type SlowCase } from "./cases.ts";

const FACTOR = "1.5";
/** One timing of a short call can be off by half, so both sides are timed this many times, in turn. */
const TURNS = 3;
/** The pass and the growth are found first. The search for workarounds is not measured here. */
const EXPLAINING_SECONDS = 50;

/** Times a reproducer with longer repetitions than mlir-shrink's, and with the runtime's own choice of threads. */
async function millisecondsOf(
  release: string,
  { compile, run = [] }: Pick<FailureSummary, "compile" | "run">,
  cwd: string,
): Promise<number> {
  execFileSync(await toolOf(release, "iree-compile"), ["repro.mlir", ...compile, "-o", "repro.vmfb"], {
    cwd,
    stdio: "ignore",
  });
  const flags = [
    "--benchmark_format=json",
    "--benchmark_repetitions=5",
    "--benchmark_min_time=0.3s",
    "--time_unit=ms",
  ];
  const report = execFileSync(
    await toolOf(release, "iree-benchmark-module"),
    ["--module=repro.vmfb", ...run.filter((word) => !word.startsWith("--task_topology")), ...flags],
    { cwd, encoding: "utf8", stdio: ["ignore", "pipe", "ignore"] },
  );
  const { benchmarks } = JSON.parse(report) as {
    benchmarks: { aggregate_name?: string; real_time: number }[];
  };
  return benchmarks.find((each) => each.aggregate_name === "median")?.real_time ?? NaN;
}

const pythonFor = (against?: string): Promise<string> | undefined =>
  against === "torch"
    ? torchPython()
    : against === "jax" || against === "onnxruntime"
      ? pythonWith("jax-and-onnxruntime", ["jax==0.10.2", "onnx", "onnxruntime==1.32.0"])
      : undefined;

async function reduce({ input, release, compile, against, timeout }: SlowCase, folder: string) {
  const python = await pythonFor(against);
  const options = against
    ? [`--against=${against}`, "--slower", FACTOR, ...(python ? ["--python", python] : [])]
    : ["--timeout", `${timeout}`];
  const model =
    typeof input === "string"
      ? join(ROOT, "bench/slow", input)
      : await inputOf({ ...input, release, compile, bugs: [] });
  const { summary, exitSeconds } = await shrink(
    [...options, "--", await toolOf(release, "iree-compile"), model, ...compile],
    folder,
  );
  const [failure] = summary.failures;
  if (!failure?.verified) throw new Error(`${folder} has no verified reproducer.`);
  const cells = [`${failure.ops.before} → ${failure.ops.after}`, failure.op ?? ""];
  return { failure, python, cells, seconds: exitSeconds.toFixed(0), dir: join(folder, failure.dir) };
}

async function slowdownRow(subject: SlowCase, folder: string): Promise<string[]> {
  const { failure, python, cells, seconds, dir } = await reduce(subject, folder);
  const { slowdown, reference } = failure;
  if (!slowdown || !reference) throw new Error(`${subject.title} fails as ${failure.kind}.`);
  const ratios: number[] = [];
  for (let turn = 0; turn < TURNS; turn++) {
    const other = python
      ? Number(execFileSync(python, [join(dir, "reference.py")], { encoding: "utf8" }))
      : await millisecondsOf(reference.compiler, reference, dir);
    ratios.push((await millisecondsOf(subject.release, failure, dir)) / other);
  }
  const { inModel, share } = slowdown;
  const shown = share === undefined ? "" : Math.min(100, 100 * share).toFixed(0);
  return [
    subject.title,
    ...cells,
    rough(inModel.own.median / inModel.reference.median),
    rough(median(ratios)),
    shown,
    seconds,
  ];
}

async function slowCompileRow(subject: SlowCase, folder: string): Promise<string[]> {
  const { failure, cells, seconds, dir } = await reduce(subject, folder);
  const { exit } = await attempt(subject.release, join(dir, "repro.mlir"), failure, subject.timeout);
  if (exit !== "timeout") throw new Error(`The reproducer of ${subject.title} compiles in time.`);
  const { summary } = await explainFolder(folder, { budgetSeconds: EXPLAINING_SECONDS });
  const { pass = "", growth = [] } = summary.failures[0]?.explanation ?? {};
  return [subject.title, ...cells, pass, growth.flatMap(({ factor }) => factor ?? []).join(", "), seconds];
}

const { values, positionals } = parseArgs({
  options: { output: { type: "string" } },
  allowPositionals: true,
});
const root = values.output ?? mkdtempSync(join(tmpdir(), "bench-"));
const [slowdowns, compiles]: string[][][] = [[], []];
try {
  for (const subject of SLOW_CASES.filter(
    ({ title }) => positionals.length === 0 || positionals.includes(title),
  )) {
    const row = await (subject.against ? slowdownRow : slowCompileRow)(subject, join(root, subject.title));
    (subject.against ? slowdowns : compiles).push(row);
    console.error(row.join(" | "));
  }
} finally {
  if (values.output === undefined) rmSync(root, { recursive: true });
}
const RATIOS = ["The model's ratio", "The reproducer's", "Share of the gap (%)"];
console.log(`${table(["Slowdown", "Ops", "Op", ...RATIOS, "Time (s)"], slowdowns)}
The median takes ${median(slowdowns.map((row) => Number(row.at(-1))))} s.

${table(["Slow compile", "Ops", "Op", "Pass", "Growth for a doubling (×)", "Time (s)"], compiles)}`);
