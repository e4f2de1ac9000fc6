import { countText, excessOf } from "../../../oracle/timing/profile.ts";
import { clip, plural, roughTime } from "../../../system/text.ts";
import type { ErrorPoint, FailureSection, ProfileRow, ProgressPoint } from "../../details.ts";
import { NO_VERDICT, OVERVIEW_COLUMNS, overviewOf, REMAINDER_LINES, siteLines } from "../../sites.ts";
import type { FailureSummary, Summary } from "../../summary.ts";
import { explanationMarkup } from "../explanation.ts";
import { titleOf } from "../issue.ts";
import { llvmIrLines } from "../llvm-ir.ts";
import { patchMarkup } from "../patch.ts";
import { slowdownLines } from "../slowdown.ts";
import { agreementSentence, precisionSentence } from "../values.ts";
import { dataflowFigure, errorFigure, progressFigure } from "./figures.ts";
import { highlighted } from "./highlight.ts";
import { markup, page, table, type Markup } from "./markup.ts";

/** Renders the `report.html` of one reduction. */
export function resultPage(summary: Summary, sections: ReadonlyMap<string, FailureSection>): string {
  const { failures, sideFindings, calls, seconds, complete, remainder } = summary;
  const sides = sideFindings.map(({ file, kind, message }) => [
    kind,
    message,
    markup`<a href="${file}">${file}</a>`,
  ]);
  const body = markup`<h1>mlir-shrink: ${plural(failures.length, "reproducer")}</h1>
<p class="faint">${plural(calls, "call")} in ${seconds} s.${!complete && " Not finished: run the same command to go on."}</p>
${summary.targets.length === 0 && markup`<p>${NO_VERDICT}</p>`}${remainder && markup`${table(OVERVIEW_COLUMNS, overviewOf(summary))}<p>${REMAINDER_LINES[remainder]}</p>`}
${patchMarkup(summary)}${failures.map((failure) => section(failure, sections.get(failure.dir)))}
<section><h2>Side findings</h2>${sides.length > 0 ? table(["Kind", "Message", "Smallest example"], sides) : markup`<p class="faint">No other failure was met on the way.</p>`}</section>`;
  return page("mlir-shrink report", body);
}

function section(failure: FailureSummary, stored: FailureSection | undefined): Markup {
  const { program, details, isFinished } = stored ?? {};
  const { dir, ops, compiler, neededFlags = [], notes } = failure;
  const files = [
    "repro.mlir",
    "repro.sh",
    ...(isFinished ? ["issue.md", "repro.zip"] : []),
    ...(failure.dispatch ? ["dispatch.mlir"] : []),
    ...(failure.llvmIr ? ["backend.ll"] : []),
    ...(failure.frameworkFiles ?? []),
  ];
  const remarks = [
    ...siteLines(failure),
    neededFlags.length > 0 && `Flags that cannot be dropped: ${neededFlags.join(" ")}`,
    failure.precisionLoss && precisionSentence(failure.precisionLoss),
    ...slowdownLines(failure),
    ...llvmIrLines(failure),
    ...notes,
    failure.agreesWith && agreementSentence(failure.agreesWith),
    failure.hostWarning,
    failure.releases?.conclusion,
  ].filter(Boolean);
  const heading = markup`<h2>${titleOf(failure)}</h2>
<p><strong>${plural(ops.before, "op")} → ${ops.after}</strong> · release ${compiler}${failure.phase && ` · fails in the phase ${failure.phase}`}${files.map((file) => markup` · <a href="${dir}/${file}">${file}</a>`)}</p>
${explanationMarkup(failure)}${remarks.map((remark) => markup`<p>${remark}</p>`)}
<h3>Reproducer</h3>${program === undefined ? markup`<p>It is too large to show.</p>` : highlighted(program)}`;
  if (!details) return markup`<section>${heading}</section>`;

  const { error, dataflow, progress, errors = [], profile = [] } = details;
  const targets = details.targets.map(({ target, result, detail }) => [
    target,
    markup`<span class="${result.split(" ")[0]}">${result}</span> <span class="faint">${clip(detail ?? "", 160)}</span>`,
  ]);
  return markup`<section>${heading}
<div class="columns">
<div>${dataflow && markup`<h3>Dataflow, with the blamed op in red</h3>${dataflowFigure(dataflow)}`}${targets.length > 0 && markup`<h3>Targets</h3>${table(["Target", "The reproducer"], targets)}`}</div>
<div><h3>Ops against time</h3>${progressFigure(progress)}<h3>Passes</h3>${table(["Pass", "Candidates", "Accepted", "Ops removed"], gainsOf(progress))}</div>
</div>
${errors.length > 0 && errorsAlongOps(errors)}${profile.length > 0 && gapByOp(profile)}<h3>Error</h3><pre>${error}</pre></section>`;
}

function errorsAlongOps(points: readonly ErrorPoint[]): Markup {
  const hasOwn = points.some(({ ownError }) => ownError !== undefined);
  const isAllRight = points.every(({ isWrong }) => !isWrong);
  return markup`<h3>Error along the model's ops</h3>${errorFigure(points)}
<p class="faint">The solid line is IREE's error after each op, as a share of that result's scale, and red marks a wrong result.${hasOwn && " The dashed line is the framework's own error."}${isAllRight && " No op shown is wrong when every result is returned. Returning them keeps the compiler from fusing ops."}</p>
`;
}

function gapByOp(profile: readonly ProfileRow[]): Markup {
  const gapOf = (row: ProfileRow): number => Math.max(0, excessOf(row));
  const widest = Math.max(...profile.map(gapOf));
  const rows = profile.map((row) => [
    row.op,
    countText(row),
    roughTime(row.seconds),
    roughTime(row.referenceSeconds ?? 0),
    markup`<meter max="${widest}" value="${gapOf(row)}"></meter>`,
  ]);
  return markup`<h3>The gap by op</h3>${table(["Op", "Count", "Time in all", "The reference's", "Gap"], rows)}
<p class="faint">These are the model's largest ops, and one op of most other kinds. Each was timed on its own, where it is not fused with others. These times need not add up to the model's.</p>
`;
}

function gainsOf(progress: readonly ProgressPoint[]): [string, number, number, number][] {
  const gains = new Map<string, [string, number, number, number]>();
  for (const [i, { pass, ops, improved }] of progress.slice(1).entries()) {
    const [, tried, accepted, removed] = gains.get(pass) ?? [pass, 0, 0, 0];
    gains.set(pass, [
      pass,
      tried + 1,
      accepted + Number(improved),
      removed + (progress[i]?.ops ?? ops) - ops,
    ]);
  }
  return [...gains.values()];
}
