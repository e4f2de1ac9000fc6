import { markup } from "../src/result/render/html/markup.ts";
import type { Row } from "./run-case.ts";
import { finalRatio, median, smallRatio } from "./tables.ts";

const [WIDTH, LEFT, RIGHT, TOP, LINE] = [760, 250, 30, 62, 18];
export const [INK, FAINT, RULE, ACCENT] = ["#1c2128", "#5a6370", "#d5d9df", "#0b5cad"];

/** Each case's time as a multiple of one failure, on a logarithmic scale. */
export function plot(unsorted: Row[]): string {
  const rows = unsorted.toSorted((a, b) => finalRatio(a) - finalRatio(b));
  const ratios = rows.map(finalRatio);
  const least = 0.9 * Math.min(1, ...rows.map((row) => smallRatio(row) ?? finalRatio(row)));
  const most = 1.1 * Math.max(10, ...ratios);
  const x = (ratio: number): string =>
    (LEFT + ((WIDTH - LEFT - RIGHT) * Math.log(ratio / least)) / Math.log(most / least)).toFixed(1);
  const bottom = TOP + LINE * rows.length;
  const ticks = [1, 2, 5, 10, 20, 50, 100, 200, 500, 1000].filter((tick) => tick < most);
  const dot = (at: string | number, y: number, fill: string): ReturnType<typeof markup> =>
    markup`<circle cx="${at}" cy="${y}" r="4" fill="${fill}" stroke="${ACCENT}" stroke-width="1.5"/>`;

  const lines = rows.map((row, i) => {
    const y = TOP + LINE * (i + 0.5);
    const [small, final] = [smallRatio(row), finalRatio(row)];
    return markup`
<text x="${LEFT - 60}" y="${y + 4}" text-anchor="end">${row.subject.name}</text>
<text x="${LEFT - 10}" y="${y + 4}" text-anchor="end" fill="${FAINT}">${row.yardstick.toFixed(1)} s</text>
${small && markup`<path d="M${x(small)} ${y}H${x(final)}" stroke="${ACCENT}"/>${dot(x(small), y, "#fff")}`}${dot(x(final), y, ACCENT)}`;
  });
  return markup`<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 ${WIDTH} ${bottom + 30}" font-family="sans-serif" font-size="12" fill="${INK}">
<rect width="100%" height="100%" fill="#fff"/>
<text x="12" y="22" font-size="15" font-weight="bold">Time to reduce, as a multiple of one failure (median ${median(ratios).toFixed(1)})</text>
<text x="${LEFT - 10}" y="50" text-anchor="end" fill="${FAINT}">one failure</text>
${dot(LEFT + 30, 46, "#fff")}<text x="${LEFT + 40}" y="50">under 10 ops</text>
${dot(LEFT + 150, 46, ACCENT)}<text x="${LEFT + 160}" y="50">final reproducer</text>
${ticks.map((tick) => markup`<path d="M${x(tick)} ${TOP}V${bottom}" stroke="${RULE}"/><text x="${x(tick)}" y="${bottom + 18}" text-anchor="middle" fill="${FAINT}">${tick}×</text>`)}${lines}
</svg>
`.text;
}
