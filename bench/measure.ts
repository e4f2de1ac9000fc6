import { spawn } from "node:child_process";
import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import type { Summary } from "../src/index.ts";
import { quoteWords } from "../src/system/shell.ts";
import { compileFlags, ROOT, toolOf, type Case } from "./cases.ts";
import { attempt } from "./check.ts";

export interface Reduction {
  summary: Summary;
  /** Until every final `repro.mlir` is written, and until the first has under 10 ops. */
  seconds: number;
  secondsToSmall?: number;
  /** Of mlir-shrink's own process, on Linux. */
  peakMegabytes: number;
}

const since = (start: number): number => (performance.now() - start) / 1000;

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

/** Runs the command as a user would, and watches its result folder. */
export async function shrink(args: string[], output: string): Promise<Reduction> {
  const start = performance.now();
  const child = spawn(
    process.execPath,
    [join(ROOT, "dist/cli/main.js"), "--quiet", "-j", "2", "-o", output, ...args],
    { stdio: ["ignore", "ignore", 2] },
  );
  const read = (): Summary | undefined =>
    existsSync(join(output, "summary.json"))
      ? JSON.parse(readFileSync(join(output, "summary.json"), "utf8"))
      : undefined;
  let [seconds, secondsToSmall, peakMegabytes]: [number?, number?, number?] = [];
  for (let running = true; running; await sleep(25)) {
    running = child.exitCode === null && child.signalCode === null;
    const { failures = [] } = read() ?? {};
    if (failures.some(({ ops }) => ops.after < 10)) secondsToSmall ??= since(start);
    seconds =
      failures.length > 0 && failures.every(({ verified }) => verified)
        ? (seconds ?? since(start))
        : undefined;
    peakMegabytes = peakOf(child.pid) ?? peakMegabytes;
  }
  const summary = read();
  if (child.exitCode !== 0 || !summary)
    throw new Error(`mlir-shrink ended with ${child.exitCode ?? child.signalCode}`);
  return { summary, seconds: seconds ?? since(start), secondsToSmall, peakMegabytes: peakMegabytes ?? NaN };
}

function peakOf(pid: number | undefined): number | undefined {
  try {
    return (
      Number(/VmHWM:\s*(\d+)/.exec(readFileSync(`/proc/${pid}/status`, "utf8"))?.[1]) / 1024 || undefined
    );
  } catch {
    return undefined;
  }
}
