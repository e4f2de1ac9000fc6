import type { ReleaseFindings } from "../summary.ts";
import { code, table } from "./markdown.ts";

const HEADING = "#### Releases";

/** Matches the section exactly as `issueWithReleases` writes it, and so does not match once a person has edited it. */
const UNTOUCHED_SECTION = new RegExp(
  [
    String.raw`^${HEADING}\r?\n\r?\n`,
    String.raw`It (?:first fails in \S+|fails since \S+ at least)\. It (?:still fails|is fixed) in [\w.@+-]+`,
    String.raw`(?:, the newest release tried|; later releases are not comparable| at the latest; those after \S+ are not comparable)?\.\r?\n\r?\n`,
    String.raw`\| Release \| The reproducer \|\r?\n\| --- \| --- \|\r?\n`,
    String.raw`(?:\| \S+ \| (?:fails|passes|not comparable)(?:: \x60.*\x60)? \|\r?\n)+(?!\|)`,
    String.raw`(?:\r?\nThe commits that (?:bring|fix) it: \S+\r?\n)*`,
  ].join(""),
  "m",
);

export const comparisonLines = ({ brokenBetween, fixedBetween }: ReleaseFindings): string[] => [
  ...(brokenBetween ? [`The commits that bring it: ${brokenBetween}`] : []),
  ...(fixedBetween ? [`The commits that fix it: ${fixedBetween}`] : []),
];

/** Replaces the findings of an earlier run, or else adds them at the end. Nothing that a person has written is lost. */
export function issueWithReleases(issue: string, findings: ReleaseFindings): string {
  const { conclusion, tried } = findings;
  const rows = tried.map(({ release, fares, detail }) => [
    release,
    detail ? `${fares}: ${code(detail)}` : fares,
  ]);
  const section = `${[HEADING, conclusion, table(["Release", "The reproducer"], rows), ...comparisonLines(findings)].join("\n\n")}\n`;
  return UNTOUCHED_SECTION.test(issue)
    ? issue.replace(UNTOUCHED_SECTION, () => section)
    : `${issue.trimEnd()}\n\n${section}`;
}
