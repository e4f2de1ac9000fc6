/** This module quotes text from users and compilers, so that it is never interpreted as Markdown. */

const longestRun = (text: string): number =>
  (text.match(/`+/g) ?? []).reduce((longest, run) => Math.max(longest, run.length), 0);

export function fenced(text: string, language = "text"): string {
  const fence = "`".repeat(Math.max(3, longestRun(text) + 1));
  return `${fence}${language}\n${text.trimEnd()}\n${fence}`;
}

export function code(text: string): string {
  const ticks = "`".repeat(longestRun(text) + 1);
  const padding = ticks.length > 1 ? " " : "";
  return `${ticks}${padding}${text.replace(/\s+/g, " ")}${padding}${ticks}`;
}

export function table(header: readonly string[], rows: readonly (readonly string[])[]): string {
  const line = (cells: readonly string[]): string =>
    `| ${cells.map((cell) => cell.replaceAll("|", "\\|")).join(" | ")} |`;
  return [header, header.map(() => "---"), ...rows].map(line).join("\n");
}
