import { table } from "../src/report/markdown.ts";
import type { Case } from "./cases.ts";
import { secondsUntil, type Reduction } from "./measure.ts";
import { PEERS } from "./peers/peers.ts";
import type { PeerResult } from "./peers/race.ts";

interface Reproducer {
  dir: string;
  ops: number;
  /** Whether it passes on the newest release. Absent unless the input does. */
  isFixed?: boolean;
}

/** All that was measured on one case. */
export interface Row {
  subject: Case;
  /** The seconds of one failure. */
  yardstick: number;
  reduction: Reduction;
  /** For each bug, the smallest reproducer that the independent check accepts. */
  reproducers: (Reproducer | undefined)[];
  /** In the order of `PEERS`. */
  peers: PeerResult[];
}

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

const opsBefore = ({ reduction }: Row): number => reduction.summary.failures[0].ops.before;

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

export function peerTable(rows: Row[]): string {
  const header = ["Case", "mlir-shrink", ...PEERS.map(({ name }) => name), "Sooner than the best (×)"];
  return table(
    header,
    rows
      .filter(({ peers }) => peers.length > 0)
      .map((row) => {
        const { subject, reduction, reproducers, peers } = row;
        const gainOf = ({ best }: PeerResult): PeerResult["best"] =>
          best && best.ops < opsBefore(row) ? best : undefined;
        const whenAt = (most: number): number | undefined =>
          secondsUntil(reduction, ({ dir, ops }) => dir === reproducers[0]?.dir && ops <= most);
        const reached = (ops: number, seconds?: number): string => `${ops} in ${seconds?.toFixed(1)} s`;
        const [best] = peers
          .flatMap((peer) => gainOf(peer) ?? [])
          .sort((a, b) => a.ops - b.ops || a.seconds - b.seconds);
        const ours = best && whenAt(best.ops);
        return [
          subject.name,
          reproducers[0] ? reached(reproducers[0].ops, whenAt(reproducers[0].ops)) : "lost",
          ...peers.map((peer) => {
            const gain = gainOf(peer);
            return gain
              ? reached(gain.ops, gain.seconds)
              : peer.ending === "failed"
                ? "error"
                : peer.best
                  ? "none"
                  : "no start";
          }),
          best ? (ours ? (best.seconds / ours).toFixed(1) : "never") : "",
        ];
      }),
  );
}
