/**
 * `Markup` is HTML that needs no more escaping. Text from users and compilers enters it only through `markup`, which
 * escapes the text.
 */
export class Markup {
  constructor(readonly text: string) {}
}

type Content = Markup | string | number | false | undefined | readonly Content[];

function render(content: Content): string {
  if (content instanceof Markup) return content.text;
  if (typeof content === "object") return content.map(render).join("");
  return content === false || content === undefined
    ? ""
    : `${content}`.replace(/[&<>"']/g, (character) => `&#${character.charCodeAt(0)};`);
}

export const markup = (parts: TemplateStringsArray, ...contents: readonly Content[]): Markup =>
  new Markup(parts.map((part, i) => part + render(contents[i])).join(""));

export function table(header: readonly string[], rows: readonly (readonly Content[])[]): Markup {
  return markup`<div class="scroll"><table><thead><tr>${header.map((cell) => markup`<th>${cell}</th>`)}</tr></thead><tbody>${rows.map((row) => markup`<tr>${row.map((cell) => markup`<td>${cell}</td>`)}</tr>`)}</tbody></table></div>`;
}

const STYLE = `
:root { color-scheme: light dark; --page: #fff; --panel: #f5f6f8; --ink: #1c2128; --faint: #5a6370; --rule: #d5d9df;
  --accent: #0b5cad; --bad: #b3261e; --bad-fill: #fdeceb; --good: #17702f; --purple: #7237b8; --amber: #8a4b00; }
@media (prefers-color-scheme: dark) { :root { --page: #12151a; --panel: #1b2028; --ink: #e4e8ee; --faint: #9aa4b2; --rule: #333b47;
  --accent: #6db3ff; --bad: #ff8d85; --bad-fill: #3a1e1e; --good: #6fd08a; --purple: #cfa6ff; --amber: #f0b566; } }
body { margin: 0 auto; padding: 1.5rem; max-width: 72rem; background: var(--page); color: var(--ink); font: 15px/1.5 system-ui, sans-serif; }
h1 { font-size: 1.4rem; margin: 0; } h2 { font-size: 1.15rem; margin: 0 0 .3rem; overflow-wrap: anywhere; }
h3 { font-size: .8rem; margin: 1.2rem 0 .4rem; color: var(--faint); text-transform: uppercase; letter-spacing: .05em; }
section { border-top: 1px solid var(--rule); margin-top: 1.2rem; padding-top: 1.2rem; }
p { margin: .3rem 0; } a { color: var(--accent); } .faint { color: var(--faint); }
pre, code, svg text { font-family: ui-monospace, "DejaVu Sans Mono", monospace; }
pre { background: var(--panel); border-radius: 6px; padding: .8rem; margin: 0; font-size: 12.5px; white-space: pre-wrap; overflow-wrap: anywhere; }
.columns { display: grid; grid-template-columns: repeat(auto-fit, minmax(min(26rem, 100%), 1fr)); gap: 0 2rem; } .columns > * { min-width: 0; }
.scroll { overflow-x: auto; } table { border-collapse: collapse; width: 100%; }
th, td { text-align: left; vertical-align: top; padding: .25rem .8rem .25rem 0; border-bottom: 1px solid var(--rule); } th { color: var(--faint); font-weight: 500; }
.passes, .fixed { color: var(--good); } .fails, .new { color: var(--bad); }
.t-value { color: var(--accent); } .t-string { color: var(--good); } .t-symbol, .t-label { color: var(--amber); }
.t-op { color: var(--purple); font-weight: 600; } .t-type, .t-attribute, .t-comment { color: var(--faint); }
svg { max-width: 100%; height: auto; } svg text { fill: var(--ink); font-size: 12px; } svg .faint { fill: var(--faint); font-size: 10.5px; }
.node rect { fill: var(--panel); stroke: var(--faint); } .node.input rect, .node.output rect { fill: none; stroke: var(--rule); }
.node.blamed rect { fill: var(--bad-fill); stroke: var(--bad); stroke-width: 2; }
.edge { fill: none; stroke: var(--faint); } .grid { stroke: var(--rule); } .curve { fill: none; stroke: var(--accent); stroke-width: 2; }
.own { stroke-dasharray: 4 3; } circle.right { fill: var(--accent); } circle.wrong { fill: var(--bad); }`;

/** Renders a self-contained HTML page, which has no script and loads no other file. */
export function page(title: string, body: Markup): string {
  return markup`<!doctype html>
<html lang="en"><head><meta charset="utf-8"><meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<title>${title}</title><style>${new Markup(STYLE)}</style></head>
<body><main>${body}</main></body></html>
`.text;
}
