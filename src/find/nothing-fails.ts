/** This module words the answer when the input shows no failure to reduce. */

import { fstatSync } from "node:fs";
import type { Job, Target } from "../input/job.ts";
import type { Finding, RunPlan } from "../oracle/config.ts";
import type { Outcome } from "../oracle/outcome.ts";
import { NoMatchError, NothingFailsError } from "../system/errors.ts";
import { aligned, clip, plural, quoted, rough } from "../system/text.ts";
import type { Accuracy } from "../tensors/compare.ts";
import { frameworkTitle } from "../toolchains/frameworks/frameworks.ts";
import { lastStageOf } from "../toolchains/pipeline.ts";
import { resultNames } from "./result-names.ts";
import type { StateTest } from "./state.ts";
import type { FaultyFlag } from "./validate-target.ts";

/** What the input does on one target. */
export interface TargetResult extends Pick<Finding, "plan" | "inputs" | "part"> {
  readonly faultyFlag?: FaultyFlag;
  readonly target: Target;
  readonly outcome: Outcome;
  readonly state?: StateTest;
  /** The input compiles for the target, but there is no device to run it on. */
  readonly isUnrun?: boolean;
}

const MAX_ROWS = 24;

const INPUTS: Readonly<Record<RunPlan["inputsFrom"], string>> = {
  flags: "The inputs were those of --run.",
  "script-call": "The inputs were those that the script ran the module with.",
  "script-example": "The inputs were the examples that the script exported with.",
  "made-up":
    "The inputs were made up, and a bug may need other values. Give your own with --run '--input=@x.npy'.",
};

const WIDE_OPEN =
  "Rounding alone can move much of a result, as it does in a quantized model, so a bug of that size would not show. To check more closely, return the values before the first quantization or comparison.";

export const messagesOf = ({ failures }: Outcome): string[] => failures.map(({ message }) => message);

export function nothingMatches({ match, all }: Job, messages: readonly string[]): Error {
  const lines = [
    `Nothing fails in a way that matches ${String(match)}. What does fail:`,
    ...messages.map((message) => `  ${message}`),
    ...(all ? [] : ["To look behind that, add --all."]),
  ];
  return new NoMatchError(lines.join("\n"));
}

export async function nothingFails(job: Job, results: readonly TargetResult[]): Promise<Error> {
  const outcomes = results.map(({ outcome }) => outcome);
  const { label, compiler, targets, run } = job;
  const unmatched = outcomes.flatMap(messagesOf);
  if (unmatched.length > 0) return nothingMatches(job, unmatched);
  if (compiler.toolchain.isTestScript) {
    const said = outcomes[0]?.output.trim().split("\n").slice(-5).join("\n");
    return new NothingFailsError(
      `The test script rejects the input itself. It gets a file's path as its argument, and must exit 0 when that file still fails.${said ? ` It said:\n${quoted(said)}` : ""}`,
    );
  }
  if (targets.some(({ expects }) => expects))
    return new NothingFailsError(
      `Nothing fails: ${label} shows no failure besides any that its RUN lines expect with 'not'. If the expected one is the bug, give the command after '--'.`,
    );
  const isCompared = run && (run.against !== undefined || run.command.expected.length > 0);
  const { toolchain, comparedWith } = lastStageOf(targets[0]?.pipeline ?? [compiler]);
  const succeeds = comparedWith
    ? "prints what the reference prints"
    : isCompared
      ? "gives the right results"
      : `compiles${run || toolchain.executes ? " and runs" : ""}`;
  const pipe =
    toolchain.listPasses && fstatSync(1).isFIFO()
      ? "\nThe output goes to a pipe. If the failing command has a '|', your shell took the rest of it: put the whole command in quotes."
      : "";
  const namesOf = (isUnrun: boolean): string =>
    results.flatMap((each) => (!!each.isUnrun === isUnrun ? each.target.name : [])).join(", ");
  const verdicts = [
    namesOf(false) && `${succeeds} on ${namesOf(false)}`,
    namesOf(true) && `compiles for ${namesOf(true)}, where there is no device to run it on`,
  ];
  const headline = `Nothing fails: ${label} ${verdicts.filter(Boolean).join(", and ")}.`;
  if (isCompared) return new NothingFailsError([headline, ...(await measurements(job, results))].join("\n"));
  return new NothingFailsError(
    `${headline} If you expected a failure, check that the flags and the compiler's version are those that failed.${pipe}`,
  );
}

async function measurements(job: Job, results: readonly TargetResult[]): Promise<string[]> {
  const run = results.filter(({ outcome }) => outcome.accuracy);
  const [{ plan } = {}] = run;
  if (!plan) return [];
  const names = await resultNames(plan.call, job.input);
  const { framework } = plan.reference ?? {};
  const tables = run.flatMap(({ target, outcome, state }) => {
    const updates = state?.outcome.accuracy?.slice(names.length) ?? [];
    const allNames = [...names, ...(state?.names ?? [])];
    const rows = [...(outcome.accuracy ?? []), ...updates].flatMap((each, i) =>
      each ? { ...each, name: allNames[i] ?? "" } : [],
    );
    const trouble = state?.outcome.failures[0]?.message ?? state?.outcome.referenceError;
    return [
      "",
      ...(run.length > 1 ? [`On ${target.name}:`] : []),
      ...tableOf(rows, framework && frameworkTitle(framework)),
      ...(trouble === undefined ? [] : [`The updated state was not compared: ${clip(trouble, 200)}`]),
    ];
  });
  return [...tables, "", ...(plan.call.inputs.length > 0 ? [INPUTS[plan.inputsFrom]] : [])];
}

type Row = Accuracy & { readonly name: string };

function tableOf(all: readonly Row[], framework: string | undefined): string[] {
  const share = ({ error, allowed }: Row): number => error / allowed || 0;
  const worst = new Set(all.toSorted((a, b) => share(b) - share(a)).slice(0, MAX_ROWS));
  const hasExact = all.some(({ ownError }) => ownError !== undefined);
  const own = (cell: string): string[] => (hasExact ? [cell] : []);
  const rows = all
    .filter((row) => worst.has(row))
    .map(({ name, type, scale, error, ownError, allowed, excused, excusedError, count }) => [
      clip(name, 80),
      type,
      rough(scale),
      rough(error),
      ...own(ownError === undefined ? "" : rough(ownError)),
      rough(allowed),
      excused > 0
        ? `without ${excused.toLocaleString("en-US")} of ${plural(count, "element")} with several right answers, which differ by up to ${rough(excusedError)}`
        : "",
    ]);
  const header = ["Result", "Type", "Scale", "IREE's error", ...own(`Error of ${framework}`), "Allowed", ""];
  return [
    ...aligned([header, ...rows]).map((line) => `  ${line}`),
    ...(all.length > rows.length
      ? [`  and ${all.length - rows.length} more, which are further within their limits`]
      : []),
    `An error is the largest distance from ${hasExact ? "a run in f64" : `the values of ${framework ?? "the reference"}`}.`,
    ...(all.some(({ excused, count, type }) => excused > count / 10 && /f\d/.test(type)) ? [WIDE_OPEN] : []),
  ];
}
