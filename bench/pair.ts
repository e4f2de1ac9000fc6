/** Times today's build and an earlier commit on the same case, one right after the other. */
import { execFileSync, spawnSync } from "node:child_process";
import { join } from "node:path";
import { table } from "../src/result/render/markdown.ts";
import { readSummary, type Summary } from "../src/result/summary.ts";
import { cached } from "../src/toolchains/cache.ts";
import { inputOf, readCase, ROOT } from "./cases.ts";
import { argumentsFor } from "./measure.ts";
import { median } from "./tables.ts";

/** What is timed: a reduction, a reduction with `--all`, or `explain` on the result of a reduction. */
export type Work = "reduce" | "all" | "explain";

interface Timed {
  seconds: number;
  summary: Summary;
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

export async function runPair(name: string, build: string, work: Work, scratch: string): Promise<Pair> {
  const subject = readCase(name);
  const args = await argumentsFor(subject, await inputOf(subject));
  const time = async (root: string, output: string): Promise<Timed> => {
    const run = (...words: string[]): number => {
      const start = performance.now();
      const { status } = spawnSync(process.execPath, [join(root, "dist/cli/main.js"), ...words], {
        stdio: ["ignore", "ignore", 2],
      });
      if (status !== 0) throw new Error(`${name}: the build in ${root} ended with ${status}`);
      return (performance.now() - start) / 1000;
    };
    const common = ["--quiet", "-j", "2"];
    const reducing = run(...common, "-o", output, ...(work === "all" ? ["--all"] : []), ...args);
    const seconds = work === "explain" ? run("explain", output, ...common) : reducing;
    return { seconds, summary: await readSummary(join(output, "summary.json")) };
  };
  return {
    name,
    earlier: await time(build, join(scratch, `${name}-earlier`)),
    today: await time(ROOT, join(scratch, name)),
  };
}

export function pairTable(pairs: Pair[]): string {
  const speedOf = ({ earlier, today }: Pair): number => earlier.seconds / today.seconds;
  const rows = pairs.map((pair) => [
    pair.name,
    ...[pair.earlier, pair.today].flatMap(({ seconds, summary }) => [
      summary.failures.map(({ ops }) => ops.after).join(", "),
      seconds.toFixed(1),
    ]),
    speedOf(pair).toFixed(2),
  ]);
  const speeds = pairs.map(speedOf);
  const mean = Math.exp(speeds.reduce((sum, speed) => sum + Math.log(speed), 0) / speeds.length);
  return `${table(["Case", "Ops then", "Time then (s)", "Ops today", "Time today (s)", "Speed (×)"], rows)}

Today's build is ${mean.toFixed(2)} times as fast in the geometric mean, ${median(speeds).toFixed(2)} in the median, and ${Math.min(...speeds).toFixed(2)} at worst.`;
}
