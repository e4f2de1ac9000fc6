/** The version of the format of `summary.json`. Each failure in that file is the stored record of one reproducer. */

import { readFile } from "node:fs/promises";
import { join } from "node:path";
import { z } from "zod";
import type { FailureKind } from "../oracle/kinds/index.ts";
import { messageOf, UsageError } from "../system/errors.ts";
import { clip, decodeText } from "../system/text.ts";
import type { Tolerance } from "../tensors/tolerance.ts";

export const SUMMARY_FORMAT = 1;

/** A summary gives every duration to a tenth of a second. */
export const toTenths = (seconds: number): number => Math.round(10 * seconds) / 10;

const listOf = <T extends z.ZodType>(item: T): z.ZodReadonly<z.ZodArray<T>> => z.array(item).readonly();
const words = listOf(z.string());
/** A later release may add kinds, so any name is accepted. */
const kind = z.custom<FailureKind>((value) => typeof value === "string");

const workaround = z.object({
  /** The flags to add to the command. */
  flags: words,
  /** A release to use in place of the one that fails. */
  release: z.string().optional(),
  checkedOn: z.enum(["reproducer", "input"]),
  /** Whether the reproducer was also run with the workaround, and gave the right values. */
  valuesChecked: z.boolean(),
  /** The flag turns a check off or raises its limit, so the problem that the check found is still there. */
  silencesCheck: z.boolean().optional(),
});

/** A change to a reproducer with which it works. */
const offeredRewrite = z.object({
  how: z.string(),
  diff: z.string().optional(),
  /** Whether the changed program was run, and gave the values of the original one. */
  valuesChecked: z.boolean(),
  /** What a model would no longer accept or give. `--patch` does not make such a change. */
  narrows: z.string().optional(),
});

/** The outcome of running a reproducer's script with a change that ends the failure, such as a later release. */
const cureAudit = z.object({ script: z.string(), cure: z.string(), passes: z.boolean() });

/** How the cost of a compile grows with one dimension. */
const growth = z.object({
  what: z.string(),
  unit: z.enum(["seconds", "bytes"]),
  /** The cost at each size that was tried, the smallest first. Each size is about twice the one before. */
  costs: listOf(z.object({ size: z.number(), cost: z.number() })),
  /** The next size, if its compile was stopped after `seconds`. */
  stopped: z.object({ size: z.number(), seconds: z.number() }).optional(),
  /** What each doubling multiplies the cost by, beyond that of the smallest size. It is absent unless it has predicted a further size. */
  factor: z.number().optional(),
  /** The dimension's size in the reproducer and in the model. */
  size: z.number(),
  inModel: z.number(),
});

/** An explanation holds what `explain` has found. Each finding is backed by a run of the tools. */
const explanation = z.object({
  /** The compiler's pass that fails. */
  pass: z.string().optional(),
  /** For a compile that is too slow: the `seconds` that `pass` takes of the first `ofSeconds` of a traced compile. */
  passTime: z.object({ seconds: z.number(), ofSeconds: z.number() }).optional(),
  /** For a compile that exceeds a limit, this is the dispatch that `pass` works on. */
  dispatch: z.string().optional(),
  growth: listOf(growth).optional(),
  /** The passes in which other runs of the same command have failed, less often. */
  otherPasses: words.optional(),
  /** The passes that `pass.mlir` runs. If no short run of passes shows the failure, there is no such file. */
  testedPasses: words.optional(),
  /** If the failing pass only checks the program, this names the op that it rejects and the pass that made that op. */
  origin: z.object({ op: z.string(), pass: z.string() }).optional(),
  /** What the failure needs and what it does not need, in plain words. */
  conditions: words,
  /** How `twin.mlir`, the nearest program that passes, differs from the reproducer. */
  twin: z.object({ change: z.string(), diff: z.string() }).optional(),
  workarounds: listOf(workaround),
  /** A partial workaround makes the reproducer pass, but the whole input then fails in another way. */
  partialWorkarounds: listOf(workaround).optional(),
  rewrites: listOf(offeredRewrite).optional(),
  audits: listOf(cureAudit).optional(),
  /** How many of the compiler's flag settings were tried as workarounds, and how many there are. */
  flagsTried: z.object({ count: z.number(), of: z.number() }).optional(),
  /** The searches that the budget has ended early. */
  untried: words.optional(),
  /** The budget ran out first, so there may be more to find. */
  isCutShort: z.boolean().optional(),
  seconds: z.number(),
});

/** What `releases` has found. */
const releases = z.object({
  /** The oldest release in the unbroken sequence of releases that fail. */
  firstFailing: z.string(),
  /** The oldest later release that passes. */
  firstFixed: z.string().optional(),
  conclusion: z.string(),
  /** The links that compare the commits before and after the failure began, and before and after it was fixed. */
  brokenBetween: z.string().optional(),
  fixedBetween: z.string().optional(),
  /** The releases that were tried, oldest first. */
  tried: listOf(
    z.object({
      release: z.string(),
      fares: z.enum(["fails", "passes", "not comparable"]),
      detail: z.string().optional(),
      commit: z.string().optional(),
    }),
  ),
});

const site = z.object({
  /** A file's base name and a line, or the name of an ONNX node. */
  at: z.string(),
  op: z.string(),
  /** If the op was made by an installed package that `at` calls, this is the file and line within that package. */
  inLibrary: z.string().optional(),
});

/** A size that the reduction has changed. */
const modelSize = z.object({ axis: z.number(), size: z.number(), inModel: z.number() });

const frameworkVersion = z.object({ framework: z.string(), version: z.string() });

const precisionLoss = z.object({
  element: z.string(),
  wider: z.string(),
  /** The error, as a share of the result's scale, for each length of the sum that was tried. */
  errors: listOf(z.object({ length: z.number(), error: z.number() })),
});

/** The seconds of one call, over all rounds. */
const times = z.object({ median: z.number(), least: z.number(), most: z.number() });
const timing = z.object({ own: times, reference: times, rounds: z.number() });

const slowdown = z.object({
  /** The value of `--slower`. */
  factor: z.number(),
  threads: z.number(),
  /** The times of the program in which the slowdown was found, and those of the reproducer once it is verified. */
  inModel: timing,
  inReproducer: timing.optional(),
  /** The share of the model's gap that its ops of the reproducer's kinds have, when each is timed on its own. */
  share: z.number().optional(),
  cpu: z.string().optional(),
  /** The dispatches that each side makes of the reproducer. */
  dispatches: words.optional(),
  referenceDispatches: words.optional(),
});

const failure = z.object({
  /**
   * The failure's folder within the result folder. The path must not lead outside the result folder, because a summary
   * may come from someone else.
   */
  dir: z.string().regex(/^(?!\.|\/|.*\.\.)[\w./-]+$/),
  kind,
  message: z.string(),
  /** The message without the parts that vary. With `kind`, it tells whether a later build fails the same way. */
  key: z.string(),
  /** The op of the reproducer that the failure is blamed on. */
  op: z.string().optional(),
  /** The distinct kinds of op in the reproducer, without constants and the like. */
  opKinds: words,
  /** The targets on which the input showed the failure. The reproducer is for the first of them. */
  targets: words,
  /** The number of ops before and after the reduction. Nested ops count, but modules, functions and returns do not. */
  ops: z.object({ before: z.number(), after: z.number() }),
  /** The program that fails, such as `iree-compile`. */
  tool: z.string(),
  /** The release of `tool`. */
  compiler: z.string(),
  /** For IREE's wheels, this is the version with its date, such as `3.14.0rc20261115`. */
  build: z.string().optional(),
  /** The commit of IREE that the build says it is from. */
  commit: z.string().optional(),
  /** The flags of `tool`, without the input and `-o`. */
  compile: words,
  /** The commands of a pipeline that follow `tool`, each with its program first. The last is the one that fails. */
  laterStages: listOf(words).optional(),
  /** For a miscompile, these are the commands whose output is taken as right. */
  comparedWith: listOf(words).optional(),
  /** The flags in `compile` that the failure needs, besides those that choose the target and the phase. */
  neededFlags: words.optional(),
  /** The runner's flags, without `--module`. Paths are relative to `dir`. */
  run: words.optional(),
  /**
   * The reference that gives the right results from the same inputs. For a framework, `compiler` holds the framework's
   * name and version.
   */
  reference: frameworkVersion
    .partial()
    .extend({ compiler: z.string(), compile: words, run: words })
    .optional(),
  /** The framework that accepts the reproducer as a legal program. */
  acceptedBy: frameworkVersion.optional(),
  /**
   * The source locations of the reproducer's ops in the user's model. They are never put into the files for an issue.
   */
  sites: listOf(site).optional(),
  /** The types that the reproducer's ops have in the model, and the sizes that differ, if the reduction changed any. */
  modelSizes: z.object({ types: words, sizes: listOf(modelSize) }).optional(),
  /** The reproducer fails the same way on every default target. */
  failsOnAllTargets: z.boolean().optional(),
  /** The device and the driver that a failure at run time was seen on, unless that is the CPU. */
  device: z.string().optional(),
  /** The budget ran out while this failure was being reduced. */
  isCutShort: z.boolean().optional(),
  /** This is false if a part of the model shows the failure, and the whole model was not seen to show it. */
  seenInInput: z.boolean().optional(),
  explanation: explanation.optional(),
  releases: releases.optional(),
  /** Files that show the failure in the framework's terms, such as `repro.py`. */
  frameworkFiles: words.optional(),
  /** For a failure with wrong values, these are the right results, as values of `--expected_output`. */
  expected: words.optional(),
  /** The absolute error that each result may have, when it is compared with `expected`. */
  thresholds: listOf(z.number()).optional(),
  /** The wrong values are a loss of precision: the reproducer is right in `wider`, and its error grows with a sum. */
  precisionLoss: precisionLoss.optional(),
  slowdown: slowdown.optional(),
  /** The pattern of `--match`, which the tool's output must have for the failure to count. */
  match: z.object({ source: z.string(), flags: z.string() }).refine(isPattern).optional(),
  /** The options that define the failure. */
  limits: z
    .object({
      timeoutSeconds: z.number().optional(),
      maxMemoryBytes: z.number().optional(),
      tolerance: z.custom<Tolerance>((value) => typeof value === "object" && value !== null).optional(),
    })
    .optional(),
  /** The first phase of the compiler that does not complete. */
  phase: z.string().optional(),
  /** Whether there is a `dispatch.mlir`. */
  dispatch: z.boolean().optional(),
  /** If the failure is in LLVM's back end, there is a `backend.ll`. `command` is an `llc` line that fails on it alike. */
  llvmIr: z
    .object({ command: words.optional(), version: z.string().optional(), isReduced: z.boolean() })
    .optional(),
  /** Advice on what to use on another machine in place of a flag whose value is `host`. */
  hostWarning: z.string().optional(),
  /** For wrong values, this names a framework that holds them to be right, against the reference. */
  agreesWith: z.string().optional(),
  /** How often the reproducer fails, if it does not fail every time. */
  rate: z.object({ failed: z.number(), runs: z.number() }).optional(),
  /** For a crash, this is the top of its stack, as offsets that are valid only for this build of the tool. */
  frames: words.optional(),
  /** Whether weights or recorded values of the model are in the reproducer or beside it. */
  keepsData: z.boolean(),
  /** What a reader should know about this result. */
  notes: words,
  /** Whether `repro.mlir` has been tested exactly as it is written. */
  verified: z.boolean(),
});

export type CureAudit = z.infer<typeof cureAudit>;
export type Workaround = z.infer<typeof workaround>;
export type OfferedRewrite = z.infer<typeof offeredRewrite>;
export type Explanation = z.infer<typeof explanation>;
export type ReleaseFindings = z.infer<typeof releases>;
export type Slowdown = z.infer<typeof slowdown>;
export type Growth = z.infer<typeof growth>;
export type PrecisionLoss = z.infer<typeof precisionLoss>;
export type ModelSizes = NonNullable<z.infer<typeof failure>["modelSizes"]>;
export type Site = z.infer<typeof site>;
export type FailureSummary = Readonly<z.infer<typeof failure>>;

/** What `--patch` has done. Files are named relative to the result folder, and a failure by its folder. */
export interface Patch {
  /** The patched model. It is absent if nothing could be patched. */
  readonly file?: string;
  /** The same model as ONNX, and the script that makes the changes while a PyTorch model is exported. */
  readonly onnx?: string;
  readonly script?: string;
  /** The user's flags, without the input and `-o`, and any that a change needs. */
  readonly compile: readonly string[];
  /** With several targets, this has the full list of flags for each. */
  readonly compileFor?: Readonly<Record<string, readonly string[]>>;
  /** Whether the whole patched model compiles, and gives the right values where there is a reference. */
  readonly passes: boolean;
  /** The targets on which it passes, if there are some and it does not pass on all. */
  readonly passesOn?: readonly string[];
  /** The reference that the whole model was compared with, and the targets on which it was. */
  readonly checkedAgainst?: string;
  readonly checkedOn?: readonly string[];
  /** Why the values of the whole model were not checked, or not on every target. */
  readonly whyUnchecked?: string;
  readonly changes: readonly (Omit<OfferedRewrite, "narrows"> & {
    readonly failure: string;
    /** The number of places that have been rewritten. It is 0 if the change is a flag. */
    readonly sites: number;
    /** The targets on which the change works, if the failure is left on others. */
    readonly targets?: readonly string[];
    /** Whether `script` makes this change too. */
    readonly isInScript?: boolean;
  })[];
  /** The failures with no way past. */
  readonly left: readonly string[];
  /** Ways past those failures that were not taken, because they narrow what the model accepts. */
  readonly offers?: readonly (OfferedRewrite & { readonly failure: string })[];
  /** The budget ran out first, so the failures that are left may have a way past. */
  readonly isCutShort?: boolean;
  /** The time that the patch has added to the run that made it. */
  readonly seconds: number;
  /** How the whole patched model fails. */
  readonly problem?: string;
}

/** The `summary.json` of one reduction. Later releases may add fields. */
export interface Summary {
  readonly format: typeof SUMMARY_FORMAT;
  /** Whether every reduction ran until no pass helped. */
  readonly complete: boolean;
  /** How many compiler, runner and test-script processes were started. */
  readonly calls: number;
  readonly seconds: number;
  /**
   * The messages of the input's failures on each target. The list is empty if no test of the whole input has finished.
   */
  readonly targets: readonly { readonly name: string; readonly failures: readonly string[] }[];
  readonly failures: readonly FailureSummary[];
  /** What the model does without the ops of its failures. This is set only with `--all`. */
  readonly remainder?: "passes" | "fails" | "untried";
  readonly patch?: Patch;
  /** Other failures that were met on the way. `file` is the smallest program that showed each. */
  readonly sideFindings: readonly {
    readonly file: string;
    readonly kind: FailureKind;
    readonly message: string;
    /**
     * The field is false for a failure that only a small excerpt of the model showed, while the whole model was first
     * being compiled. Of the extra failures in this list, only those have been reduced.
     */
    readonly seenInInput?: boolean;
  }[];
}

/** This schema has the fields that the summary of a reduction and the summary of a batch have in common. */
const common = z.object({ format: z.literal(SUMMARY_FORMAT), failures: listOf(failure) });

function isPattern({ source, flags }: { source: string; flags: string }): boolean {
  try {
    return new RegExp(source, flags) instanceof RegExp;
  } catch {
    return false;
  }
}

/** Reads back what an earlier run wrote. Fields that this release does not know are kept. */
export async function readSummary<T extends Pick<Summary, "format" | "failures"> = Summary>(
  path: string,
): Promise<T> {
  let summary: Partial<T> | null;
  try {
    summary = JSON.parse(decodeText(await readFile(path))) as Partial<T> | null;
  } catch (error) {
    throw new UsageError(`Cannot read the summary ${path}: ${messageOf(error)}`);
  }
  if (Number(summary?.format) > SUMMARY_FORMAT)
    throw new UsageError(`${path} was written by a newer mlir-shrink. Upgrade to read it.`);
  const { error } = common.safeParse(summary);
  if (error)
    throw new UsageError(
      `${path} is not a summary.json of mlir-shrink:\n${clip(z.prettifyError(error), 400)}`,
    );
  return summary as T;
}

/** Returns the summary in a result folder, or undefined if there is none that can be read. */
export const summaryIn = (folder: string): Promise<Summary | undefined> =>
  readSummary(join(folder, "summary.json")).catch(() => undefined);
