/** Compares today's build with an earlier commit, which has run the same case right before it. */
import { execFileSync } from "node:child_process";
import { table } from "../src/result/render/markdown.ts";
import { cached } from "../src/toolchains/cache.ts";
import { ROOT } from "./cases.ts";
import { median } from "./tables.ts";

interface Timed {
  /** From the start of the process to its exit. */
  seconds: number;
  /** What the run has found, in a few words. */
  found: string;
}

export interface Pair {
  name: string;
  earlier: Timed;
  today: Timed;
}

/** Builds a commit once, in the user's cache, and returns its folder. */
export function buildOf(commit: string): Promise<string> {
  const hash = execFileSync("git", ["rev-parse", "--short", commit], { cwd: ROOT, encoding: "utf8" }).trim();
  return cached(`bench-build-${hash}`, async (folder) => {
    const input = execFileSync("git", ["archive", hash], { cwd: ROOT, maxBuffer: 1 << 30 });
    execFileSync("tar", ["x"], { cwd: folder, input });
    execFileSync("npm", ["ci"], { cwd: folder, stdio: ["ignore", 2, 2] });
  });
}

export function pairTable(pairs: Pair[]): string {
  const speedOf = ({ earlier, today }: Pair): number => earlier.seconds / today.seconds;
  const rows = pairs.map((pair) => [
    pair.name,
    ...[pair.earlier, pair.today].flatMap(({ seconds, found }) => [found, seconds.toFixed(1)]),
    speedOf(pair).toFixed(2),
  ]);
  const speeds = pairs.map(speedOf);
  const mean = Math.exp(speeds.reduce((sum, speed) => sum + Math.log(speed), 0) / speeds.length);
  return `${table(["Case", "Found then", "Time then (s)", "Found today", "Time today (s)", "Speed (×)"], rows)}

Today's build is ${mean.toFixed(2)} times as fast in the geometric mean, ${median(speeds).toFixed(2)} in the median, and ${Math.min(...speeds).toFixed(2)} at worst.`;
}
