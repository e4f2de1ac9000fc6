import { blamedKind, countOps, printModule, significantKinds, type Module } from "../mlir-edit/module.ts";
import { hasBlob } from "../mlir-edit/syntax/blobs.ts";
import type { ObservedFailure } from "../observe/observe.ts";
import type { Setup } from "../oracle/runner.ts";
import { isEssential } from "../reduce/pass-context.ts";
import type { Reduction } from "../reduce/reduction.ts";
import type { Case } from "../reduce/search/case.ts";
import type { Context } from "../session/context.ts";
import { wordsOf } from "../system/flags.ts";
import { toleranceFor, type Tolerance } from "../tensors/compare.ts";
import { countOf, elementReader, isFloating, isPlain, type Tensor } from "../tensors/tensor.ts";
import { tensorFlags } from "../toolchains/iree/run-command.ts";
import { withRunLine, type Recipe } from "../verify/recipe.ts";
import { recipeOf, type Verified } from "../verify/verify.ts";
import type { Reproducer } from "./reproducer.ts";
import type { ScriptFacts } from "./script.ts";

export interface Draft<P extends Module> {
  readonly dir: string;
  readonly sighting: ObservedFailure;
  readonly pursuit: Reduction<P>;
  readonly notes: readonly string[];
  readonly best: Case<P>;
  readonly verified?: Verified;
}

/** Often enough that a failure that shows in one run of ten is missed one time in twenty. */
export const FLAKY_TRIES = 30;

/** All that goes into a failure's folder, for its best case so far. */
export function reproducerOf<P extends Module>(
  context: Context,
  { dir, sighting, pursuit, notes, best, verified }: Draft<P>,
): Reproducer {
  const { job } = context;
  const { probe, doubts } = pursuit;
  const { start, style, plan } = probe.brief;
  const failure = verified?.failure ?? sighting.failure;
  const right = verified?.outcome.rightOutputs?.filter((tensor) => tensor !== undefined) ?? [];
  const expected = tensorFlags(verified?.outcome.rightOutputs ?? [], "expected");
  const bare = recipeOf(context, probe, best);
  const recipe = { ...bare, attachments: new Map([...bare.attachments, ...expected.files]) };
  const document = verified?.document ?? withRunLine(printModule(best.program, style), recipe);

  const runFlags = ({ runner }: Setup): string[] => wordsOf([...(runner?.flags ?? []), ...recipe.call]);
  const { setup, reference } = recipe;
  const { rate } = doubts;
  const kinds = significantKinds(best.program);
  const keepsData = holdsData(document.text, bare);
  const summary = {
    dir,
    kind: failure.kind,
    message: failure.message,
    key: sighting.failure.key,
    op: blamedKind(best.program, pursuit.blame.ops) ?? (kinds.length <= 3 ? kinds.at(-1) : undefined),
    opKinds: kinds,
    targets: sighting.targets,
    ops: { before: countOps(start.program), after: countOps(best.program) },
    tool: setup.tool.name,
    compiler: job.release,
    compile: wordsOf(setup.flags),
    run: plan && runFlags(setup),
    reference: reference && {
      compiler: sighting.target.referenceRelease ?? job.release,
      compile: wordsOf(reference.flags),
      run: runFlags(reference),
    },
    expected: right.length > 0 ? expected.values : undefined,
    limits: {
      timeoutSeconds: job.conditions.seconds,
      maxMemoryBytes: job.conditions.maxBytes,
      tolerance: plan?.tolerance,
    },
    neededFlags:
      verified && !context.options.keep?.includes("flags")
        ? wordsOf(setup.flags.filter((flag) => !isEssential(flag)))
        : undefined,
    rate,
    keepsData,
    verified: verified !== undefined,
    notes: [
      ...notes,
      ...doubts.notes,
      ...(rate ? [`It is flaky: it failed in ${rate.failed} of ${rate.runs} runs.`] : []),
      ...(keepsData && verified
        ? [
            "Data from the model remains (weights or recorded values), because the failure went away without it.",
          ]
        : []),
    ],
  };

  // Half the error still shows the bug, where the largest value's tolerance would hide a mistake in a small one.
  const threshold = Math.min(
    ...right.map((tensor) => roundingOf(tensor, plan?.tolerance ?? {})),
    (failure.mismatch?.largestError ?? 0) / 2,
  );
  const facts: ScriptFacts = {
    release: job.release,
    timeoutSeconds: job.conditions.seconds,
    maxBytes: job.conditions.maxBytes,
    tries: rate ? FLAKY_TRIES : 1,
    expected:
      right.length > 0 ? { values: expected.values, threshold: Number(threshold.toPrecision(2)) } : undefined,
  };
  return {
    summary,
    failure,
    recipe,
    facts,
    document,
    output: verified?.outcome.output || `${failure.details}\n`,
  };
}

function holdsData(text: string, { attachments }: Recipe): boolean {
  const hasLongLiteral = hasBlob(text) || /dialect_resources|dense<(\[[^>]{200}|"0x\w{64})/.test(text);
  return (
    hasLongLiteral || [...attachments.keys()].some((name) => /\.(npy|bin|irpa|gguf|safetensors)$/.test(name))
  );
}

function roundingOf(tensor: Tensor, tolerance: Tolerance): number {
  if (!isFloating(tensor.element) || !isPlain(tensor.element)) return Infinity;
  const { rtol, atol } = toleranceFor(tensor.element, tolerance);
  const elementAt = elementReader(tensor);
  let largest = 0;
  for (let i = countOf(tensor.shape) - 1; i >= 0; i--) {
    const size = Math.abs(Number(elementAt(i)));
    if (Number.isFinite(size)) largest = Math.max(largest, size);
  }
  return atol + rtol * largest;
}
