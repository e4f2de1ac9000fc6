import { table } from "../src/result/render/markdown.ts";
import { secondsUntil } from "./measure.ts";
import type { Row } from "./run-case.ts";

export const holds = ({ subject, reproducers }: Row): boolean =>
  subject.bugs.every(
    ({ ops }, i) => (reproducers[i]?.ops ?? Infinity) <= ops && reproducers[i]?.isFixed !== false,
  );

export const finalRatio = ({ reduction, yardstick }: Row): number => reduction.seconds / yardstick;

export function smallRatio({ reduction, yardstick }: Row): number | undefined {
  const seconds = secondsUntil(reduction, ({ ops }) => ops < 10);
  return seconds && seconds / yardstick;
}

export function median(numbers: number[]): number {
  const sorted = numbers.toSorted((a, b) => a - b);
  return (sorted[(sorted.length - 1) >> 1] + sorted[sorted.length >> 1]) / 2;
}

export const opsBefore = ({ reduction }: Row): number => reduction.summary.failures[0].ops.before;

export function ownTable(rows: Row[]): string {
  const columns: Record<string, (row: Row) => string | number> = {
    Case: ({ subject }) => subject.name,
    "Ops before": opsBefore,
    After: ({ reproducers }) => reproducers.map((each) => each?.ops ?? "-").join(", "),
    "Same bug": ({ reproducers }) => (reproducers.every(Boolean) ? "yes" : "NO"),
    "Fixed with the input": ({ reproducers }) =>
      reproducers.map((each) => (each?.isFixed === undefined ? "-" : each.isFixed ? "yes" : "NO")).join(", "),
    Calls: ({ reduction }) => reduction.summary.calls,
    "One failure (s)": ({ yardstick }) => yardstick.toFixed(1),
    "Time (×)": (row) => finalRatio(row).toFixed(1),
    "Under 10 ops (×)": (row) => smallRatio(row)?.toFixed(1) ?? "-",
    "Own work": ({ reduction }) =>
      `${((100 * reduction.cpuSeconds) / reduction.summary.seconds).toFixed(0)}%`,
    "Memory (MB)": ({ reduction }) => reduction.peakMegabytes.toFixed(0),
  };
  const cells = rows.map((row) => Object.values(columns).map((cell) => `${cell(row)}`));
  return `${table(Object.keys(columns), cells)}

${rows.filter(holds).length} of ${rows.length} hold. Median time: ${median(rows.map(finalRatio)).toFixed(1)} times one failure.`;
}
