import { markup } from "../../src/result/render/html/markup.ts";
import { table } from "../../src/result/render/markdown.ts";
import { ACCENT, FAINT, INK, RULE } from "../plot.ts";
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

const NAMES = PEERS.map(({ name }) => name);

const gainsOf = ({ ops }: Race, steps: readonly Step[] = []): Step[] =>
  steps.filter((step) => step.ops < ops);

const reached = ({ ops, seconds }: Step): string => `${ops} in ${seconds.toFixed(0)} s`;

function cellOf(race: Race, result: PeerResult | undefined): string {
  if (!result) return "";
  const best = gainsOf(race, result.steps).at(-1);
  return best ? reached(best) : result.ending === "failed" ? "error" : "none";
}

/** How many times sooner mlir-shrink was as small as the best peer got. */
function leadOf(race: Race): string {
  const [best] = Object.values(race.peers)
    .flatMap((result) => gainsOf(race, result?.steps).slice(-1))
    .sort((a, b) => a.ops - b.ops || a.seconds - b.seconds);
  if (!best) return "";
  const ours = race.ours.find(({ ops }) => ops <= best.ops);
  return ours ? (best.seconds / ours.seconds).toFixed(1) : "never";
}

export const raceTable = (races: readonly Race[]): string =>
  table(
    ["Case", "Ops", "One failure (s)", "Clock (s)", "mlir-shrink", ...NAMES, "Sooner (×)"],
    races.map((race) => [
      race.name,
      `${race.ops}`,
      race.yardstick.toFixed(1),
      race.budget.toFixed(0),
      race.ours.slice(-1).map(reached).join() || "lost",
      ...NAMES.map((name) => cellOf(race, race.peers[name])),
      leadOf(race),
    ]),
  );

const COLOURS = ["#c2410c", "#15803d", "#a21caf", "#8a6d00", "#0e7490", "#be123c"];
const [COLUMNS, WIDTH, HEIGHT, TOP, MARGIN] = [3, 290, 200, 60, 44];

/** One panel for each race: ops on a logarithmic scale, against time. */
export function racePlot(races: readonly Race[]): string {
  const legend = [["mlir-shrink", ACCENT], ...NAMES.map((name, i) => [name, COLOURS[i]])].map(
    ([name, colour], i) => markup`<text x="${12 + 115 * i}" y="44" fill="${colour}">■ ${name}</text>`,
  );
  const panels = races.map(
    (race, i) => markup`
<g transform="translate(${WIDTH * (i % COLUMNS)} ${TOP + HEIGHT * Math.floor(i / COLUMNS)})">${panel(race)}</g>`,
  );
  const height = TOP + HEIGHT * Math.ceil(races.length / COLUMNS);
  return markup`<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 ${COLUMNS * WIDTH} ${height}" font-family="sans-serif" font-size="12" fill="${INK}">
<rect width="100%" height="100%" fill="#fff"/>
<text x="12" y="22" font-size="15" font-weight="bold">Ops left against time, with the same clock for every reducer</text>
${legend}${panels}
</svg>
`.text;
}

function panel(race: Race): ReturnType<typeof markup> {
  const [right, top, bottom] = [WIDTH - 16, 28, HEIGHT - 30];
  const x = (seconds: number): string => (MARGIN + ((right - MARGIN) * seconds) / race.budget).toFixed(1);
  const y = (ops: number): string =>
    (bottom - ((bottom - top) * Math.log(ops)) / Math.log(race.ops)).toFixed(1);
  const line = (steps: readonly Step[], colour: string): ReturnType<typeof markup> => {
    const path = gainsOf(race, steps).map(({ ops, seconds }) => `H${x(seconds)}V${y(ops)}`);
    return markup`<path d="M${x(0)} ${top}${path.join("")}H${right}" fill="none" stroke="${colour}" stroke-width="2"/>`;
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
  const peers = NAMES.flatMap((name, i) =>
    race.peers[name] ? line(race.peers[name].steps, COLOURS[i]) : [],
  );
  return markup`<text x="${MARGIN}" y="16" font-weight="bold">${race.name}</text>${grid}${times}${peers}${line(race.ours, ACCENT)}`;
}
