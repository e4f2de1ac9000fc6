import { clip, rough } from "../../../system/text.ts";
import type { Dataflow, ErrorPoint, ProgressPoint } from "../../details.ts";
import { MAX_SHARE } from "../../error-points.ts";
import { markup, type Markup } from "./markup.ts";

const NODE = { width: 168, height: 40, gapX: 14, gapY: 30 };

/**
 * Draws the dataflow graph from top to bottom. Each op is one row below the last of its producers, and each input is
 * just above its first user.
 */
export function dataflowFigure({ nodes, edges }: Dataflow): Markup {
  const rows = nodes.map(() => 0);
  for (const [from, to] of edges) rows[to] = Math.max(rows[to] ?? 0, (rows[from] ?? 0) + 1);
  for (const source of nodes.keys()) {
    const users = edges.filter(([from]) => from === source).map(([, to]) => (rows[to] ?? 1) - 1);
    if (users.length > 0 && !edges.some(([, to]) => to === source)) rows[source] = Math.min(...users);
  }
  const rowOf = (i: number): number[] => [...nodes.keys()].filter((other) => rows[other] === rows[i]);
  const width = Math.max(1, ...nodes.map((_, i) => rowOf(i).length)) * (NODE.width + NODE.gapX);
  const height = (Math.max(0, ...rows) + 1) * (NODE.height + NODE.gapY) - NODE.gapY + 4;
  const x = (i: number): number =>
    width / 2 + (rowOf(i).indexOf(i) - (rowOf(i).length - 1) / 2) * (NODE.width + NODE.gapX);
  const y = (i: number): number => 2 + (rows[i] ?? 0) * (NODE.height + NODE.gapY);

  const arrows = edges.map(([from, to]) => {
    const [top, bottom] = [y(from) + NODE.height, y(to)];
    return markup`<path class="edge" d="M${x(from)} ${top}C${x(from)} ${top + 20} ${x(to)} ${bottom - 24} ${x(to)} ${bottom}m-3 -6l3 6l3 -6"/>`;
  });
  const boxes = nodes.map(
    (
      { label, type, role },
      i,
    ) => markup`<g class="node ${role}" text-anchor="middle"><title>${label} ${type}${role === "blamed" && " (blamed)"}</title>
<rect x="${x(i) - NODE.width / 2}" y="${y(i)}" width="${NODE.width}" height="${NODE.height}" rx="6"/>
<text x="${x(i)}" y="${y(i) + (type ? 17 : 24)}">${clip(label, 22)}</text><text class="faint" x="${x(i)}" y="${y(i) + 32}">${clip(type.replace("!torch.", ""), 25)}</text></g>`,
  );
  return markup`<svg class="dataflow" role="img" aria-label="Dataflow graph" width="${width}" viewBox="0 0 ${width} ${height}">${arrows}${boxes}</svg>`;
}

const PLOT = { width: 500, height: 210, left: 52, right: 22, top: 12, bottom: 26 };

/** Plots the number of ops against time, with the ops on a logarithmic scale. */
export function progressFigure(progress: readonly ProgressPoint[]): Markup {
  const { width, height, left, right, top, bottom } = PLOT;
  const end = Math.max(0.1, progress.at(-1)?.seconds ?? 0);
  const most = progress.reduce((largest, { ops }) => Math.max(largest, ops), 10);
  const decades = Math.ceil(Math.log10(most));
  const x = (seconds: number): string => (left + (seconds / end) * (width - left - right)).toFixed(1);
  const y = (ops: number): string =>
    (height - bottom - (Math.log10(Math.max(1, ops)) / decades) * (height - top - bottom)).toFixed(1);
  const steps = progress
    .filter(({ improved }) => improved)
    .map(({ seconds, ops }) => `H${x(seconds)}V${y(ops)}`);
  const levels = Array.from({ length: decades + 1 }, (_, i) => 10 ** i).map(
    (ops) =>
      markup`<path class="grid" d="M${left} ${y(ops)}H${width - right}"/><text class="faint" x="${left - 6}" y="${y(ops)}" dy="4" text-anchor="end">${ops}</text>`,
  );
  const times = [0, 0.25, 0.5, 0.75, 1].map(
    (share) =>
      markup`<text class="faint" x="${x(share * end)}" y="${height - 6}" text-anchor="middle">${Number((share * end).toPrecision(2))} s</text>`,
  );
  return markup`<svg class="progress" role="img" aria-label="Ops left against time" width="${width}" viewBox="0 0 ${width} ${height}">${levels}${times}<path class="curve" d="M${x(0)} ${y(progress[0]?.ops ?? 1)}${steps}H${x(end)}"/></svg>`;
}

/** An error under this share of the scale is drawn at the foot of the figure. */
const LEAST_SHARE = 1e-8;

/** Plots the error after each op on a logarithmic scale, so that a jump can be told from a slow drift. */
export function errorFigure(points: readonly ErrorPoint[]): Markup {
  const { height, left, right, top, bottom } = PLOT;
  const width = 2 * PLOT.width;
  const last = Math.max(1, points.at(-1)?.position ?? 0);
  const x = (position: number): number => Math.round(left + (position / last) * (width - left - right));
  const y = (share: number): number => {
    const level = Math.log(Math.max(share, LEAST_SHARE) / LEAST_SHARE) / Math.log(MAX_SHARE / LEAST_SHARE);
    return Math.round(height - bottom - level * (height - top - bottom));
  };
  const line = (shareOf: (point: ErrorPoint) => number | undefined): string =>
    points
      .flatMap((point) => [shareOf(point) ?? []].flat().map((share) => `${x(point.position)},${y(share)}`))
      .join(" ");
  const levels = [1, 1e-2, 1e-4, 1e-6, LEAST_SHARE].map(
    (share) =>
      markup`<path class="grid" d="M${left} ${y(share)}H${width - right}"/><text class="faint" x="${left - 6}" y="${y(share)}" dy="4" text-anchor="end">${rough(share)}</text>`,
  );
  const dots = points.map(
    ({ op, position, error, isWrong }) =>
      markup`<circle class="${isWrong ? "wrong" : "right"}" cx="${x(position)}" cy="${y(error)}" r="2.5"><title>${op}: ${rough(error)}${error >= MAX_SHARE && " or more"}</title></circle>`,
  );
  const first = points.find(({ isWrong }) => isWrong);
  const label =
    first &&
    markup`<path class="edge" d="M${x(first.position)} ${y(first.error)}V${height - bottom + 6}"/><text x="${x(first.position)}" y="${height - 6}" text-anchor="${first.position > last / 2 ? "end" : "start"}">first wrong: ${first.op}</text>`;
  return markup`<svg role="img" aria-label="Error after each op" width="${width}" viewBox="0 0 ${width} ${height}">${levels}<polyline class="edge own" points="${line(({ ownError }) => ownError)}"/><polyline class="curve" points="${line(({ error }) => error)}"/>${dots}${label}</svg>`;
}
