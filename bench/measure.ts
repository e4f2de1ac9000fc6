import { spawn } from "node:child_process";
import { existsSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import type { Summary } from "../src/index.ts";
import { quoteWords } from "../src/system/shell.ts";
import { compileFlags, ROOT, toolOf, type Case } from "./cases.ts";
import { attempt } from "./check.ts";

/** A reproducer as it stood on disk. */
export interface Moment {
  seconds: number;
  dir: string;
  ops: number;
}

export interface Reduction extends OwnUsage {
  summary: Summary;
  /** Until every final `repro.mlir` is written. */
  seconds: number;
  exitSeconds: number;
  moments: Moment[];
  calls: Call[];
}

/** A process that mlir-shrink has started. */
export interface Call {
  words: string[];
  /** The size of the program that it was given. */
  bytes: number;
  exitCode: number | null;
  signal: string | null;
  cpuSeconds: number;
}

export const JOBS = 2;

/** Of mlir-shrink's own process, without the tools that it starts. */
interface OwnUsage {
  cpuSeconds: number;
  peakMegabytes: number;
}

export const secondsUntil = (
  { moments }: Reduction,
  isReached: (moment: Moment) => boolean,
): number | undefined => moments.find(isReached)?.seconds;

export const since = (start: number): number => (performance.now() - start) / 1000;

/** The yardstick: how long the user's own commands take to show the case's failures once. */
export async function oneFailure(subject: Case, input: string): Promise<number> {
  const { release, reference, run, timeout, bugs } = subject;
  const commands = new Map(
    bugs.map((bug) => [compileFlags(subject, bug).join(), compileFlags(subject, bug)]),
  );
  const start = performance.now();
  for (const compile of commands.values()) await attempt(release, input, { compile, run }, timeout);
  if (reference) await attempt(reference.release ?? release, input, reference);
  return since(start);
}

export async function argumentsFor(
  { release, compile, run, reference, timeout, bugs }: Case,
  input: string,
): Promise<string[]> {
  const line = async (from: string, tool: string, flags: readonly string[]): Promise<string> =>
    quoteWords([await toolOf(from, tool), ...flags]);
  const other = reference?.release ?? release;
  return [
    ...bugs.flatMap(({ target }) => (target ? ["--target", target] : [])),
    ...(timeout ? ["--timeout", `${timeout}`] : []),
    ...(run ? ["--run", await line(release, "iree-run-module", run)] : []),
    ...(reference
      ? [
          "--against",
          await line(other, "iree-compile", [input, ...reference.compile]),
          "--against-run",
          await line(other, "iree-run-module", reference.run ?? []),
        ]
      : []),
    ...["--", await toolOf(release, "iree-compile"), input, ...compile],
  ];
}

/** Runs the command of the build in `root` as a user would, and watches its result folder. */
export async function shrink(args: string[], output: string, root = ROOT): Promise<Reduction> {
  const log = `${output}-calls.jsonl`;
  mkdirSync(dirname(log), { recursive: true });
  writeFileSync(log, "");
  const command = ["--import", join(ROOT, "bench/log-calls.js"), join(root, "dist/cli/main.js")];
  const start = performance.now();
  const child = spawn(process.execPath, [...command, "--quiet", "-j", `${JOBS}`, "-o", output, ...args], {
    stdio: ["ignore", "ignore", 2],
    // Verdicts from an earlier run of the benchmark would make this one look faster than a first run is.
    env: { ...process.env, BENCH_CALL_LOG: log, MLIR_SHRINK_NO_VERDICT_CACHE: "1" },
  });
  const read = (): Summary | undefined =>
    existsSync(join(output, "summary.json"))
      ? JSON.parse(readFileSync(join(output, "summary.json"), "utf8"))
      : undefined;
  const moments: Moment[] = [];
  let seconds: number | undefined;
  let usage = { cpuSeconds: NaN, peakMegabytes: NaN };
  for (let running = true; running; await sleep(25)) {
    running = child.exitCode === null && child.signalCode === null;
    const { failures = [], targets = [] } = read() ?? {};
    moments.push(...failures.map(({ dir, ops }) => ({ seconds: since(start), dir, ops: ops.after })));
    // Without `--quick`, an early reproducer is final only once the whole input has its verdict.
    const isDecided = targets.length > 0 || args.includes("--quick");
    const isFinal = isDecided && failures.length > 0 && failures.every(({ verified }) => verified);
    seconds = isFinal ? (seconds ?? since(start)) : undefined;
    usage = usageOf(child.pid) ?? usage;
  }
  const summary = read();
  if (child.exitCode !== 0 || !summary)
    throw new Error(`mlir-shrink ended with ${child.exitCode ?? child.signalCode}`);
  const exitSeconds = since(start);
  const calls = (readFileSync(log, "utf8").match(/.+/g) ?? []).map((line): Call => JSON.parse(line));
  return { summary, seconds: seconds ?? exitSeconds, exitSeconds, moments, calls, ...usage };
}

const TICKS_PER_SECOND = 100;

/** From Linux's /proc. Nothing once the process has ended. */
function usageOf(pid: number | undefined): OwnUsage | undefined {
  try {
    const [, kibibytes] = /VmHWM:\s*(\d+)/.exec(readFileSync(`/proc/${pid}/status`, "utf8")) ?? [];
    const [user, system] = readFileSync(`/proc/${pid}/stat`, "utf8").split(") ")[1].split(" ").slice(11, 13);
    const cpuSeconds = (Number(user) + Number(system)) / TICKS_PER_SECOND;
    return kibibytes ? { cpuSeconds, peakMegabytes: (Number(kibibytes) * 1024) / 1e6 } : undefined;
  } catch {
    return undefined;
  }
}
