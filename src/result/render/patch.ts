/** This module puts a patch into words, for the terminal and the report. */
import { quoteWords } from "../../system/shell.ts";
import { clip, plural } from "../../system/text.ts";
import { frameworkNamed } from "../../toolchains/frameworks/frameworks.ts";
import { placeList } from "../sites.ts";
import type { Patch, Summary } from "../summary.ts";
import { markup, type Markup } from "./html/markup.ts";

const MAX_DIFF_LINES = 8;
const MAX_LINE = 160;
const MAX_SITES = 4;
/** The terminal leaves out these lines of a diff. The names of the values that they define say enough. */
const SCAFFOLDING = /^. (return |%\S+ = torch\.(constant\.|prim\.ListConstruct))/;

interface Entry {
  readonly heading: string;
  readonly remarks: readonly string[];
  readonly diff?: string;
}

/** Says what has been seen of the whole patched model. The words follow the name of its file. */
export function patchVerdict(patch: Patch, targets: readonly string[] = []): string {
  const { passes, passesOn } = patch;
  if (passes) return passingText(patch, targets);
  return passesOn
    ? `${failingText(patch)}. For ${passesOn.join(" and ")}, it ${passingText(patch, passesOn)}`
    : failingText(patch);
}

function failingText({ left, problem = "", isCutShort }: Patch): string {
  if (isCutShort) return "is not finished, because the time ran out";
  return left.length > 0
    ? `does not pass: ${plural(left.length, "failure")} with no way past`
    : `does not pass. ${clip(problem, 300)}`;
}

/** `targets` are those that the sentence is about. The sentence names the ones that were checked, unless all were. */
function passingText(
  { checkedAgainst, checkedOn = [], whyUnchecked = "" }: Patch,
  targets: readonly string[],
): string {
  if (checkedAgainst === undefined)
    return `compiles. The values of the whole model were not checked: ${clip(whyUnchecked, 200)}`;
  const where = checkedOn.length < targets.length ? ` on ${checkedOn.join(", ")}` : "";
  return `compiles, and gives the values of ${frameworkNamed(checkedAgainst)?.title ?? checkedAgainst}${where}`;
}

function entriesOf(
  { failures }: Summary,
  { changes, left, offers = [], isCutShort, checkedAgainst }: Patch,
): Entry[] {
  const placesOf = (failure: string): string[] => {
    const sites = failures.find(({ dir }) => dir === failure)?.sites ?? [];
    return sites.length > 0 ? [`In your model: ${placeList(sites, MAX_SITES)}`] : [];
  };
  return [
    ...changes.map(({ failure, how, sites, targets, diff, valuesChecked, isInScript }) => ({
      heading: `${failure}: ${how}${sites > 0 ? `, at ${plural(sites, "site")}` : ""}${targets ? `, for ${targets.join(" and ")}` : ""}`,
      remarks: [
        ...placesOf(failure),
        ...(valuesChecked || checkedAgainst ? [] : ["Nothing here could check the values of this change."]),
        ...(isInScript === false && sites > 0
          ? ["patch.py lacks this change: only patched.mlir has it."]
          : []),
      ],
      diff,
    })),
    ...left.map((failure) => {
      const offer = offers.find((each) => each.failure === failure);
      const change = changes.find((each) => each.failure === failure);
      const where = !change ? "" : change.targets ? " on its other targets" : " at its other sites";
      return {
        heading: `${failure}: no way past was found${where}${isCutShort ? " before the time ran out" : ""}`,
        remarks: [
          ...placesOf(failure),
          ...(offer ? [`Not applied: ${offer.how}. That works, but ${offer.narrows}.`] : []),
        ],
        diff: offer?.diff,
      };
    }),
  ];
}

/** `pathOf` gives the path by which the reader finds a file of the result folder. */
function closingLines(
  { targets, failures }: Summary,
  patch: Patch,
  pathOf: (name: string) => string,
): string[] {
  const { file, onnx, script, compile, compileFor, passes, passesOn = [], changes } = patch;
  if (file === undefined)
    return [patch.isCutShort ? "Nothing has been patched yet." : "Nothing could be patched."];
  const commands = Object.entries(compileFor ?? { compile })
    .filter(([target]) => passes || passesOn.includes(target))
    .map(([, flags]) => `  ${quoteWords(["iree-compile", pathOf(file), ...flags, "-o", "model.vmfb"])}`);
  const lacksBarriers = changes.some(({ how }) => how.includes("barrier"))
    ? ", except the barriers, which ONNX lacks"
    : "";
  const covered = changes.every(({ isInScript }) => isInScript) ? "the changes" : "some of the changes";
  return [
    `${pathOf(file)} ${patchVerdict(
      patch,
      targets.map(({ name }) => name),
    )}.`,
    ...(commands.length > 0 ? [`To compile it with IREE ${failures[0]?.compiler}:`, ...commands] : []),
    ...(onnx
      ? [`${pathOf(onnx)} has the same rewrites${lacksBarriers}. That file has not been compiled.`]
      : []),
    ...(script
      ? [`${pathOf(script)} makes ${covered} while you export from PyTorch. Its first lines say how.`]
      : []),
  ];
}

export function patchText(summary: Summary, pathOf: (name: string) => string): string[] {
  const { patch } = summary;
  if (!patch) return [];
  const short = (diff = ""): string[] => {
    const lines = diff.split("\n").filter((line) => line && !SCAFFOLDING.test(line));
    const rest = lines.length > MAX_DIFF_LINES ? ["… (the report has more)"] : [];
    return [...lines.slice(0, MAX_DIFF_LINES).map((line) => clip(line, MAX_LINE)), ...rest];
  };
  const entries = entriesOf(summary, patch).flatMap(({ heading, remarks, diff }) => [
    heading,
    ...[...remarks, ...short(diff)].map((line) => `  ${line}`),
  ]);
  return ["", "The patch:", ...entries, "", ...closingLines(summary, patch, pathOf)];
}

export function patchMarkup(summary: Summary): Markup | undefined {
  const { patch } = summary;
  if (!patch) return undefined;
  const links = [patch.file, patch.onnx, patch.script].map(
    (name) => name && markup` · <a href="${name}">${name}</a>`,
  );
  const entries = entriesOf(summary, patch).map(
    ({ heading, remarks, diff }) =>
      markup`<p><strong>${heading}</strong></p>${remarks.map((remark) => markup`<p>${remark}</p>`)}${diff && markup`<pre>${diff}</pre>`}`,
  );
  const closing = closingLines(summary, patch, (name) => name).map((line) => markup`<p>${line}</p>`);
  return markup`<section id="patch"><h2>The patch${links}</h2>${closing}${entries}</section>`;
}
