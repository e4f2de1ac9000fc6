/** This module puts the findings of `explain` into words, for the terminal, the issue and the report. */

import { clip, plural, rough, roughTime } from "../../system/text.ts";
import type { Explanation, FailureSummary, Growth, Workaround } from "../summary.ts";
import { Markup, markup, table as htmlTable } from "./html/markup.ts";
import { code, fenced } from "./markdown.ts";

const MAX_DIFF = 3000;
const MAX_LINE = 200;
const NO_GROWTH = "not measured, because no smaller size gave a valid program that compiles in time";

/** Lists the findings under their headings. `mark` formats text that comes from a tool or a program, such as names. */
function explanationLines(
  { op, kind, explanation, slowdown }: FailureSummary,
  mark: (text: string) => string = (text) => text,
): { lead: string; items: string[] }[] {
  if (!explanation) return [];
  const {
    pass,
    otherPasses,
    testedPasses,
    origin,
    passTime,
    dispatch,
    growth,
    conditions,
    twin,
    workarounds,
    partialWorkarounds = [],
    rewrites = [],
  } = explanation;
  const test =
    kind === "miscompile"
      ? "The reproducer is its test."
      : !testedPasses
        ? explanation.isCutShort
          ? "No test of it was made in time."
          : "No short run of passes shows it on its own."
        : `${mark("pass.mlir")} is a test of ${testedPasses.length > 1 ? testedPasses.map(mark).join(", ") : "that pass alone"}.`;
  const made = origin
    ? ` It only checks the program: the ${mark(origin.op)} comes from ${mark(origin.pass)}.`
    : "";
  const others = otherPasses
    ? ` In some runs it crashes in ${otherPasses.map(mark).join(" or ")} instead.`
    : "";
  const place = dispatch === undefined ? "" : `, on the dispatch ${mark(dispatch)}`;
  const time = passTime
    ? ` It takes ${passTime.seconds} s of the ${passTime.ofSeconds} s that were traced.`
    : "";
  const works = slowdown ? `is under ${slowdown.factor} times as slow as the reference` : "passes";
  const describe = ({ flags, release, silencesCheck, valuesChecked }: Workaround, where: string): string =>
    `${release ? `release ${mark(release)}` : mark(flags.join(" "))}: ${where}` +
    (valuesChecked ? "; the reproducer gives the right values" : "; values were not checked") +
    (silencesCheck ? "; it only silences a check" : "");
  const ways = [
    ...rewrites.map(
      ({ how, valuesChecked, narrows }) =>
        `${how.replace(/\w+(\.\w+)+/g, mark)}: the reproducer ${valuesChecked ? "gives the right values" : "compiles; values were not checked"}` +
        (narrows ? `, but ${narrows}` : `; ${mark("mlir-shrink --patch")} tries this on the whole model`),
    ),
    ...workarounds.map((each) =>
      describe(
        each,
        each.checkedOn === "input" ? `the whole input ${works}` : "tried on the reproducer only",
      ),
    ),
    ...partialWorkarounds.map((each) => describe(each, "the whole input then fails in another way")),
  ];
  // Whoever has a slowdown has the faster release already, and asks for a flag.
  const hasFlag = [...workarounds, ...partialWorkarounds].some(({ flags }) => flags.length > 0);
  const noFlag =
    slowdown && !hasFlag && explanation.flagsTried?.of
      ? [`no flag was found among ${settingsTried(explanation.flagsTried)}`]
      : [];
  return [
    { lead: "Op", items: op ? [mark(op)] : [] },
    { lead: "Pass", items: pass ? [`${mark(pass)}${place}.${time}${made} ${test}${others}`] : [] },
    { lead: "Growth", items: growth?.length === 0 ? [NO_GROWTH] : (growth ?? []).map(growthSentence) },
    { lead: "Trigger", items: conditions.map((line) => line.replace(/\S*[^\w\s,():;]\S*(?<![,:;])/g, mark)) },
    {
      lead: "Twin",
      items: twin
        ? [`${mark("twin.mlir")} passes, ${twin.change.replace(/\S*[^\w\s,]\S*(?<!,)/g, mark)}`]
        : [],
    },
    {
      lead: "Workarounds",
      items: explanation.isCutShort
        ? ways
        : ways.length > 0
          ? [...ways, ...noFlag]
          : [noneFound(explanation)],
    },
    {
      lead: "Scripts",
      items: (explanation.audits ?? []).map(
        ({ script, cure, passes }) =>
          `${mark(script)} ${passes ? "exits 0" : "cannot confirm a fix: it still exits with an error"} with ${mark(cure)}`,
      ),
    },
    {
      lead: "Not finished",
      items: explanation.isCutShort ? [unfinished(explanation)] : [],
    },
  ].filter(({ items }) => items.length > 0);
}

function growthSentence({ what, unit, costs, stopped, factor, size, inModel }: Growth): string {
  const amount = (cost: number): string =>
    unit === "bytes" ? `${rough(cost / 2 ** 20)} MB` : roughTime(cost);
  const shown = costs.filter((_, i) => i === 0 || i >= costs.length - 3);
  const last = stopped ? `, and over ${stopped.seconds} s at ${stopped.size}` : "";
  const rule =
    factor === undefined
      ? ""
      : ` Beyond the cost of the smallest, those that end take about ${factor} times as ${unit === "bytes" ? "much" : "long"} for each doubling.`;
  const sizes =
    size === inModel
      ? `The model's size is ${size}`
      : `The reproducer's size is ${size}, and the model's is ${inModel}`;
  return `with ${what}, a compile takes ${shown.map((each) => `${amount(each.cost)} at ${each.size}`).join(", ")}${last}.${rule} ${sizes}.`;
}

const settingsTried = ({ count, of }: NonNullable<Explanation["flagsTried"]>): string =>
  `${count < of ? `the ${count} likeliest of ` : "all "}${plural(of, "flag setting")}`;

function noneFound({ flagsTried, rewrites }: Explanation): string {
  if (!flagsTried) return "none found";
  if (flagsTried.of === 0) return "none found, but no flags are tried for this tool";
  return `none found among ${settingsTried(flagsTried)}${rewrites ? ", or among the rewrites" : ""}`;
}

function unfinished({ untried, flagsTried }: Explanation): string {
  const flags = flagsTried?.of
    ? ` ${flagsTried.count} of ${plural(flagsTried.of, "flag setting")} were tried.`
    : "";
  return untried
    ? `the time ran out. Not tried: ${untried.join(", ")}.${flags}`
    : "the time ran out, so there may be more to find";
}

const clipped = (diff: string | undefined): string | undefined =>
  diff &&
  clip(
    diff.replace(/.+/g, (line) => clip(line, MAX_LINE)),
    MAX_DIFF,
  );

const diffOf = ({ explanation }: FailureSummary): string | undefined => clipped(explanation?.twin?.diff);

const rewriteOf = ({ explanation }: FailureSummary): string | undefined =>
  clipped(explanation?.rewrites?.[0]?.diff);

export function explanationText(failure: FailureSummary): string[] {
  const lines = explanationLines(failure).flatMap(({ lead, items }) =>
    items.length === 1 ? `${lead}: ${items.join()}` : [`${lead}:`, ...items.map((item) => `  ${item}`)],
  );
  const [twin, rewrite] = [diffOf(failure), rewriteOf(failure)];
  return [...lines, ...(twin ? ["The twin:", twin] : []), ...(rewrite ? ["The rewrite:", rewrite] : [])];
}

const [START, END] = ["<!-- explanation -->", "<!-- end of explanation -->"];

/** Puts the findings right after the error in an issue that exists already, and that the user may have edited. */
export function issueWithExplanation(
  issue: string,
  failure: FailureSummary,
  passTest: string | undefined,
): string {
  const bullets = explanationLines(failure, code).flatMap(({ lead, items }) =>
    items.length === 1
      ? `- **${lead}:** ${items.join()}`
      : [`- **${lead}:**`, ...items.map((item) => `  - ${item}`)],
  );
  const [diff, rewrite] = [diffOf(failure), rewriteOf(failure)];
  const rest = withoutBlock(issue, START, `${END}\n\n`);
  const files = [
    ...(passTest === undefined ? [] : shownPassTest(passTest, rest)),
    ...(diff ? [`${code("twin.mlir")}, against the reproducer below:`, fenced(diff, "diff")] : []),
    ...(rewrite ? ["The rewrite, against the reproducer below:", fenced(rewrite, "diff")] : []),
  ];
  const block = [START, bullets.join("\n"), ...files, END].join("\n\n");
  const [before = "", after = ""] = rest.split(/(?<=^### (?:What happened\?|Failure)\n\n)(.*)/ms);
  const error = /^[^]*?^(`{3,})text\n[^]*?^\1\n\n/m.exec(after)?.[0] ?? "";
  return `${before}${error}${block}\n\n${after.slice(error.length)}`;
}

/**
 * Renders `pass.mlir` for the issue. The test of an early pass can be the same program as the reproducer, which the
 * issue shows already, so only its RUN lines are shown then.
 */
function shownPassTest(passTest: string, issue: string): string[] {
  const runLines = /^(?:\/\/.*\n)*/.exec(passTest)?.[0] ?? "";
  if (issue.includes(`\n${passTest.slice(runLines.length).trim()}\n\``))
    return [`${code("pass.mlir")} is the reproducer below, with:`, fenced(runLines, "mlir")];
  return passTest.length <= MAX_DIFF ? [`${code("pass.mlir")}:`, fenced(passTest, "mlir")] : [];
}

/** Renders the findings as a part of the failure's section in `report.html`. */
export function explanationMarkup(failure: FailureSummary): Markup | undefined {
  const { dir, explanation } = failure;
  if (!explanation) return undefined;
  const rows = explanationLines(failure).map(({ lead, items }) => [
    lead,
    items.map((item) => markup`<p>${item}</p>`),
  ]);
  const files = [explanation.testedPasses && "pass.mlir", explanation.twin && "twin.mlir"].filter(
    (name) => name !== undefined,
  );
  const [diff, rewrite] = [diffOf(failure), rewriteOf(failure)];
  return markup`<div class="explanation" id="explanation-${dir}"><h3>Explanation${files.map((name) => markup` · <a href="${dir}/${name}">${name}</a>`)}</h3>${htmlTable([], rows)}${diff && markup`<pre>${diff}</pre>`}${rewrite && markup`<h3>The rewrite</h3><pre>${rewrite}</pre>`}</div>`;
}

function withoutBlock(text: string, start: string, end: string): string {
  const [from, to] = [text.indexOf(start), text.indexOf(end, text.indexOf(start))];
  return from < 0 || to < 0 ? text : text.slice(0, from) + text.slice(to + end.length);
}
