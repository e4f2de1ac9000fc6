/** This module turns what the patcher has done into the field `patch` of `summary.json`. */
import { join } from "node:path";
import type { Job } from "../input/job.ts";
import type { Finding } from "../oracle/config.ts";
import type { Printer } from "../oracle/printer.ts";
import { PATCH_SCRIPT, PATCHED_MLIR, PATCHED_ONNX } from "../result/patch-files.ts";
import { toTenths, type OfferedRewrite, type Patch } from "../result/summary.ts";
import { describeCure, diffOfPrograms } from "../rewrite/describe.ts";
import { offerOf } from "../rewrite/offer.ts";
import { FIXED_SIZES } from "../rewrite/reproducer.ts";
import { isFile } from "../system/files.ts";
import { withFlags, wordsOf } from "../system/flags.ts";
import type { Patcher, Treatment } from "./patcher.ts";
import type { Script } from "./script.ts";
import type { TargetVerdict } from "./whole-model.ts";

/** A failure's name is known only once equal failures have been merged, so the record is completed by a function. */
export type PatchRecord = (nameOf: (finding: Finding) => string) => Patch;

interface Work {
  readonly job: Job;
  readonly patcher: Patcher;
  readonly verdicts: ReadonlyMap<string, TargetVerdict>;
  readonly script?: Script;
  /** The folder that holds the patch's files. */
  readonly folder: string;
  readonly printer?: Printer;
  /** The second of the run at which the work began. */
  readonly started: number;
}

type Change = Omit<Patch["changes"][number], "failure">;

export async function recordOf(work: Work): Promise<PatchRecord> {
  const { job, patcher, verdicts, folder, printer } = work;
  const treated = await Promise.all(
    [...patcher.treatments].map(async ([finding, treatment]) => ({
      ...{ finding, isLeft: treatment.leftOn.length > 0 },
      change: await changeOf(treatment, work),
      offer: treatment.leftOn.length > 0 ? await offerIn(treatment, printer) : undefined,
    })),
  );
  const problem = [...verdicts.values()].find((each) => each.problem)?.problem;
  const passing = [...verdicts].flatMap(([name, verdict]) =>
    verdict.problem === undefined ? { name, ...verdict } : [],
  );
  const passes = passing.length === job.targets.length;
  const checkedOn = passing.filter(({ checkedAgainst }) => checkedAgainst).map(({ name }) => name);
  const ifThere = (name: string): string | undefined => (isFile(join(folder, name)) ? name : undefined);
  const files = { file: ifThere(PATCHED_MLIR), onnx: ifThere(PATCHED_ONNX), script: ifThere(PATCH_SCRIPT) };
  const added = patcher.settings.map(({ flag }) => flag);
  // With one target, the flags that choose it are part of the command even if they came from `--target`.
  const [only, ...others] = job.targets;
  const flags = only && others.length === 0 ? only.pipeline[0].flags : job.compiler.flags;
  const seconds = toTenths(job.lookup.scope.seconds() - work.started);
  return (nameOf) => ({
    ...files,
    compile: wordsOf(withFlags(flags, added)),
    compileFor:
      others.length > 0
        ? Object.fromEntries(
            job.targets.map(({ name, pipeline }) => [name, wordsOf(withFlags(pipeline[0].flags, added))]),
          )
        : undefined,
    passes,
    passesOn: !passes && passing.length > 0 ? passing.map(({ name }) => name) : undefined,
    checkedAgainst: passing.find((each) => each.checkedAgainst)?.checkedAgainst,
    whyUnchecked: passing.find((each) => each.whyUnchecked)?.whyUnchecked,
    checkedOn: checkedOn.length > 0 ? checkedOn : undefined,
    changes: treated.flatMap(({ finding, change }) =>
      change ? { failure: nameOf(finding), ...change } : [],
    ),
    left: [...new Set(treated.filter(({ isLeft }) => isLeft).map(({ finding }) => nameOf(finding)))],
    offers: treated.flatMap(({ finding, offer }) => (offer ? { failure: nameOf(finding), ...offer } : [])),
    isCutShort: (!passes && job.lookup.scope.deadline.aborted) || undefined,
    problem,
    seconds,
  });
}

async function changeOf(treatment: Treatment, { script, printer }: Work): Promise<Change | undefined> {
  const { flag } = treatment;
  const cured = [...treatment.cured.values()];
  const ways = [...new Set(cured.map(({ cure }) => describeCure(cure)))];
  const [shown] = cured;
  if (!flag && !shown) return undefined;
  return {
    how: [...ways, ...(flag ? [`the flag ${flag.setting.flag.words.join(" ")}`] : [])].join("; "),
    sites: cured.length,
    targets: treatment.curedOn,
    diff: shown && (await diffOfPrograms(printer, shown.subject.original.program, shown.cure.program)),
    valuesChecked: [...cured.map(({ cure }) => cure), ...(flag ? [flag] : [])].every(
      ({ checkedAgainst }) => checkedAgainst,
    ),
    isInScript: script ? script.covered.includes(treatment) : undefined,
  };
}

async function offerIn({ offer }: Treatment, printer?: Printer): Promise<OfferedRewrite | undefined> {
  if (offer === "fixed sizes") return FIXED_SIZES;
  return offer && offerOf(offer.cure, offer.subject.original.program, printer);
}
