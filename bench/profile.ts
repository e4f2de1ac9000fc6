/** Says what the cores were used for during a run, from the processes that `log-calls.js` has logged. */
import { table } from "../src/result/render/markdown.ts";
import { JOBS, type Call } from "./measure.ts";
import type { Row } from "./run-case.ts";

const has = ({ words }: Call, pattern: RegExp): boolean => words.some((word) => pattern.test(word));

/** A call belongs to the first use that it matches. */
const USES: Record<string, (call: Call, inputBytes: number) => boolean> = {
  Audit: (call) => has(call, /^repro\.(sh|py)$/),
  Python: (call) => has(call, /\/python[\d.]*$/),
  Printing: (call) => !has(call, /\/iree-(compile|run-module)$/),
  Runs: (call) => has(call, /\/iree-run-module$/),
  Large: ({ bytes }, inputBytes) => bytes >= inputBytes / 2,
  Dumps: (call) => has(call, /dump-|print-ir-|--compile-mode=/),
  "Front end": (call) => has(call, /^--compile-to=input$/),
  Killed: ({ signal }) => signal === "SIGKILL",
  Passing: ({ exitCode }) => exitCode === 0,
  Failing: () => true,
};

const useOf = (call: Call, inputBytes: number): string | undefined =>
  Object.keys(USES).find((use) => USES[use](call, inputBytes));

const sum = (numbers: readonly number[]): number => numbers.reduce((total, each) => total + each, 0);

function sharesOf({ reduction: { calls, cpuSeconds, exitSeconds }, inputBytes }: Row): number[] {
  const secondsFor = (use: string): number =>
    sum(calls.filter((call) => useOf(call, inputBytes) === use).map((call) => call.cpuSeconds));
  const used = [...Object.keys(USES).map(secondsFor), cpuSeconds].map((each) => each / (JOBS * exitSeconds));
  return [...used, 1 - sum(used)];
}

export function profileTable(rows: readonly Row[]): string {
  const shares = rows.map(sharesOf);
  const mean = shares[0].map((_, use) => sum(shares.map((each) => each[use])) / rows.length);
  const percent = (share: number): string => (100 * share).toFixed(0);
  return table(
    ["Share of the cores (%)", ...Object.keys(USES), "Own work", "Idle"],
    [
      ...rows.map(({ subject }, i) => [subject.name, ...shares[i].map(percent)]),
      ["Mean", ...mean.map(percent)],
    ],
  );
}
