import { mkdirSync, mkdtempSync, readdirSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { runProcess } from "../../src/system/process.ts";
import type { Case } from "../cases.ts";
import { countOps } from "../check.ts";
import type { Peer } from "./peers.ts";
import { testScript, type ScriptOptions } from "./script.ts";

export interface Step {
  ops: number;
  seconds: number;
}

/** Every reducer gets this many times as long as mlir-shrink took. */
export const TIMES_OURS = 10;

/** Those steps that have fewer ops than any before. */
export function improvements(steps: readonly Step[]): Step[] {
  const kept: Step[] = [];
  for (const { ops, seconds } of steps) if (ops < (kept.at(-1)?.ops ?? Infinity)) kept.push({ ops, seconds });
  return kept;
}

export interface PeerResult {
  /** The programs that its script accepted, each with fewer ops than the one before. */
  steps: Step[];
  ending: "finished" | "out of time" | "failed";
}

/** What a peer needs for one job. */
interface Entry {
  command(script: string): Promise<string[]>;
  /** Writes the input. */
  prepare(output: string): Promise<{ isLowered: boolean } | void>;
  script(options: Omit<ScriptOptions, "status">): Promise<string>;
  countOps(program: string): Promise<number | undefined> | number | undefined;
}

/** Lets a peer reduce the case's first bug. */
export const race = (peer: Peer, subject: Case, input: string, budget: number): Promise<PeerResult> =>
  raceOn(budget, {
    command: (script) => peer.command(script, subject.release),
    prepare: (output) => peer.prepare(subject, input, output),
    script: (options) => testScript(subject, subject.bugs[0], { ...options, status: peer.status }),
    countOps: (program) => countOps(subject.release, program),
  });

/** A peer's progress is read from what its script accepts. */
export async function raceOn(budget: number, entry: Entry): Promise<PeerResult> {
  const root = mkdtempSync(join(tmpdir(), "bench-"));
  const [work, hits, temporary] = ["work", "hits", "tmp"].map((name) => join(root, name));
  const script = join(root, "fails.sh");
  try {
    for (const folder of [work, hits, temporary]) mkdirSync(folder);
    const [program, ...args] = await entry.command(script);
    const { isLowered = false } = (await entry.prepare(join(work, "in.mlir"))) ?? {};
    const start = Date.now() / 1000;

    writeFileSync(script, await entry.script({ hits, end: start + budget, isLowered }), { mode: 0o755 });

    const signal = AbortSignal.timeout(Math.ceil(1000 * budget));
    const ending = await runProcess(program, args, {
      cwd: work,
      env: { TMPDIR: temporary, LC_NUMERIC: "C" },
      signal,
    }).then(
      ({ exitCode }) => (exitCode === 0 ? "finished" : "failed"),
      // Tests in process groups of their own stop themselves within a second or two.
      () => sleep(2000, "out of time" as const),
    );

    const steps: Step[] = [];
    for (const name of readdirSync(hits).sort()) {
      const seconds = parseFloat(name) - start;
      const ops = seconds < budget - 1 ? await entry.countOps(join(hits, name)) : undefined;
      if (ops !== undefined) steps.push({ ops, seconds });
    }
    return { steps: improvements(steps), ending };
  } finally {
    rmSync(root, { recursive: true, force: true, maxRetries: 5 });
  }
}
