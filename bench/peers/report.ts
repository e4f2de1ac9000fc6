import { markup } from "../../src/result/render/html/markup.ts";
import { table } from "../../src/result/render/markdown.ts";
import { ACCENT, FAINT, INK, RULE } from "../plot.ts";
import { median } from "../tables.ts";
import { PEERS } from "./peers.ts";
import type { PeerResult, Step } from "./race.ts";

export interface Race {
  name: string;
  ops: number;
  /** The seconds of one failure. */
  yardstick: number;
  /** Each peer's seconds. */
  budget: number;
  ours: Step[];
  peers: Record<string, PeerResult | undefined>;
}

/** The runs of one case. */
type Runs = readonly Race[];

const NAMES = PEERS.map(({ name }) => name);

const gainsOf = ({ ops }: Race, steps: readonly Step[] = []): Step[] =>
  steps.filter((step) => step.ops < ops);

const reached = ({ ops, seconds }: Step): string => `${ops} in ${seconds.toFixed(0)} s`;

const fewerOpsFirst = (a: Step, b: Step): number => a.ops - b.ops || a.seconds - b.seconds;

/** Describes a reducer's best run, and its worst if that ends differently. */
function cellOf(runs: Runs, resultOf: (race: Race) => PeerResult | undefined): string {
  const results = runs.flatMap((race) => resultOf(race) ?? []);
  const reachedSteps = results.flatMap(({ steps }) => gainsOf(runs[0], steps).slice(-1)).sort(fewerOpsFirst);
  const emptyHanded = results
    .filter(({ steps }) => gainsOf(runs[0], steps).length === 0)
    .map(({ ending }) => (ending === "failed" ? "error" : "none"));
  const texts = [...reachedSteps.map(reached), ...emptyHanded];
  return [...new Set([texts[0], texts.at(-1)])].join(" to ");
}

/** How many times sooner mlir-shrink was as small as the best peer got. It is 0 if mlir-shrink never was. */
function leadOf(race: Race): number | undefined {
  const [best] = Object.values(race.peers)
    .flatMap((result) => gainsOf(race, result?.steps).slice(-1))
    .sort(fewerOpsFirst);
  return best && best.seconds / (race.ours.find(({ ops }) => ops <= best.ops)?.seconds ?? Infinity);
}

export const raceTable = (races: readonly Runs[]): string =>
  table(
    ["Case", "Ops", "Runs", "Clock (s)", "mlir-shrink", ...NAMES, "Sooner, at least (×)"],
    races.map((runs) => {
      const leads = runs.flatMap((race) => leadOf(race) ?? []);
      return [
        runs[0].name,
        `${runs[0].ops}`,
        `${runs.length}`,
        median(runs.map(({ budget }) => budget)).toFixed(0),
        cellOf(runs, ({ ours }) => ({ steps: ours, ending: "finished" })),
        ...NAMES.map((name) => cellOf(runs, ({ peers }) => peers[name])),
        leads.length > 0 ? Math.min(...leads).toFixed(1) : "",
      ];
    }),
  );

const COLOURS = ["#c2410c", "#15803d", "#a21caf", "#8a6d00", "#0e7490", "#be123c"];
const [COLUMNS, WIDTH, HEIGHT, TOP, MARGIN] = [2, 435, 200, 60, 44];

/** One panel for each case, with a line for each run: ops on a logarithmic scale, against time. */
export function racePlot(races: readonly Runs[]): string {
  const legend = [["mlir-shrink", ACCENT], ...NAMES.map((name, i) => [name, COLOURS[i]])].map(
    ([name, colour], i) => markup`<text x="${12 + 115 * i}" y="44" fill="${colour}">■ ${name}</text>`,
  );
  const panels = races.map(
    (runs, i) => markup`
<g transform="translate(${WIDTH * (i % COLUMNS)} ${TOP + HEIGHT * Math.floor(i / COLUMNS)})">${panel(runs)}</g>`,
  );
  const height = TOP + HEIGHT * Math.ceil(races.length / COLUMNS);
  return markup`<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 ${COLUMNS * WIDTH} ${height}" font-family="sans-serif" font-size="12" fill="${INK}">
<rect width="100%" height="100%" fill="#fff"/>
<text x="12" y="22" font-size="15" font-weight="bold">Ops left against time, with the same clock for every reducer</text>
${legend}${panels}
</svg>
`.text;
}

function panel(runs: Runs): ReturnType<typeof markup> {
  const race = runs.reduce((longest, each) => (each.budget > longest.budget ? each : longest));
  const [right, top, bottom] = [WIDTH - 16, 28, HEIGHT - 30];
  const x = (seconds: number): string => (MARGIN + ((right - MARGIN) * seconds) / race.budget).toFixed(1);
  const y = (ops: number): string =>
    (bottom - ((bottom - top) * Math.log(ops)) / Math.log(race.ops)).toFixed(1);
  const line = (steps: readonly Step[], colour: string): ReturnType<typeof markup> => {
    const path = gainsOf(race, steps).map(({ ops, seconds }) => `H${x(seconds)}V${y(ops)}`);
    return markup`<path d="M${x(0)} ${top}${path.join("")}H${right}" fill="none" stroke="${colour}" stroke-width="1.5" opacity="0.7"/>`;
  };
  const grid = [1, 10, 100, 1000]
    .filter((ops) => ops <= race.ops)
    .map(
      (ops) =>
        markup`<path d="M${MARGIN} ${y(ops)}H${right}" stroke="${RULE}"/><text x="${MARGIN - 6}" y="${y(ops)}" dy="4" text-anchor="end" fill="${FAINT}">${ops}</text>`,
    );
  const times = [0, 0.5, 1].map(
    (share) =>
      markup`<text x="${x(share * race.budget)}" y="${bottom + 18}" text-anchor="middle" fill="${FAINT}">${(share * race.budget).toFixed(0)} s</text>`,
  );
  const lines = runs.flatMap(({ peers, ours }) => [
    ...NAMES.flatMap((name, i) => (peers[name] ? line(peers[name].steps, COLOURS[i]) : [])),
    line(ours, ACCENT),
  ]);
  return markup`<text x="${MARGIN}" y="16" font-weight="bold">${race.name}</text>${grid}${times}${lines}`;
}
