/** IREE's benchmark takes the same flags as its runner, and reports how long one call of a function takes. */
import { flag, valueOf, valuesOf, type Flag } from "../../system/flags.ts";
import type { Stage } from "../pipeline.ts";
import { siblingOf } from "../tools.ts";

export const BENCHMARK = "iree-benchmark-module";

/**
 * A timing is kept short, so that the machine's load changes little before the other side is timed. It has two
 * repetitions, because the first call of a slow function also pays for loading it.
 */
const TIMING_FLAGS = [
  flag("benchmark_format", "csv"),
  flag("benchmark_min_time", "0.02s"),
  flag("benchmark_repetitions", "2"),
  flag("time_unit", "ms"),
];

/** Whether only the benchmark knows this flag. */
export const isBenchmarkFlag = ({ name }: Flag): boolean =>
  /^(benchmark_\w+|time_unit|batch_(size|concurrency)|enable_output_processing)$/.test(name);

/** Returns the command that times what a run stage runs. The tool has only its name, which is enough for a script. */
export const asBenchmark = (run: Stage): Stage => ({
  ...run,
  tool: { ...run.tool, name: BENCHMARK },
  flags: [...run.flags, ...TIMING_FLAGS],
});

/** Returns the stage that times what `run` runs, or undefined if the runner's build has no benchmark. */
export async function benchmarkBeside(run: Stage): Promise<Stage | undefined> {
  const tool = await siblingOf(run.tool, BENCHMARK);
  return tool && { ...asBenchmark(run), tool: { ...tool, env: run.tool.env } };
}

/** Reads the time of one call from the benchmark's output. Noise only adds time, so the least repetition is taken. */
export function secondsPerCall(output: string): number | undefined {
  const times = [...output.matchAll(/real_time",\d+,([\d.e+-]+),/g)].map(([, ms]) => Number(ms) / 1000);
  return times.length > 0 ? Math.min(...times) : undefined;
}

/** This awk program does what `secondsPerCall` does, in milliseconds. If it finds no time, it shows the output. */
export const LEAST_MILLISECONDS = [
  '{ all = all $0 "\\n" }',
  '/real_time",/ && (ms == "" || $3 < ms) { ms = $3 }',
  'END { if (ms == "") { printf "%s", all > "/dev/stderr"; exit 1 } print ms }',
].join(" ");

const THREADS = "task_topology_group_count";

const isOneThread = (flags: readonly Flag[]): boolean => !!valueOf(flags, "device")?.startsWith("local-sync");

/** Fixes the number of threads unless the flags choose it, because releases differ in how many they start by default. */
export const withThreads = (flags: readonly Flag[], threads: number): readonly Flag[] =>
  isOneThread(flags) || flags.some(({ name }) => name === THREADS || name === "task_topology_cpu_ids")
    ? flags
    : [...flags, flag(THREADS, `${threads}`)];

/** Returns the number of threads that a CPU device uses with flags from `withThreads`. */
export function threadsIn(flags: readonly Flag[]): number {
  if (isOneThread(flags)) return 1;
  return Number(valueOf(flags, THREADS)) || valuesOf(flags, "task_topology_cpu_ids").join().split(",").length;
}
