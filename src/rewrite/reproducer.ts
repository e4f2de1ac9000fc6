/** `explain` and `--patch` both start by looking for a cure on the reproducer. */
import { retypeData } from "../mlir-edit/edits/resize.ts";
import { withSmallResourcesInline } from "../mlir-edit/edits/resources.ts";
import { argumentsOf } from "../mlir-edit/edits/signature.ts";
import { mapDimensions } from "../mlir-edit/ir/types.ts";
import type { OracleConfig } from "../oracle/config.ts";
import { entryIn } from "../oracle/data/entry.ts";
import type { Failure } from "../oracle/failure.ts";
import type { RunOptions } from "../oracle/runner.ts";
import type { Blame, Case } from "../reduce/search/case.ts";
import { memoryForOneTool } from "../system/pool.ts";
import type { Pipeline } from "../toolchains/pipeline.ts";
import { narrowedTypes } from "../toolchains/running.ts";
import type { Prover } from "./prover.ts";
import { hasDynamicSize } from "./samples.ts";
import { suspectsIn, type Subject } from "./search.ts";

/** A rewritten program has real sizes and is run, so it may take longer than a candidate of the reduction. */
const SECONDS = 60;
const FIXED_SIZE = 2;

export const FIXED_SIZES = {
  how: "fixed sizes in place of the dynamic ones",
  narrows: "the model takes inputs of one size only",
  valuesChecked: true,
};

export function limitsForProofs({ options }: OracleConfig, asked: { readonly seconds?: number }): RunOptions {
  const { signal, maxBytes = memoryForOneTool() } = options;
  return { signal, maxBytes, seconds: asked.seconds ?? SECONDS };
}

export function subjectOf(
  { program, inputs }: Pick<Case, "program" | "inputs">,
  failure: {
    readonly wanted: Failure;
    readonly blame: Blame;
    readonly pipelines: readonly Pipeline[];
    readonly options: RunOptions;
  },
): Subject | undefined {
  const { wanted, blame, pipelines } = failure;
  const entry = entryIn(program, -1);
  if (!entry) return undefined;
  const failingSample = inputs && argumentsOf(entry).flatMap(({ id }) => inputs.get(id) ?? []);
  const original = { program, entry, failingSample, narrowed: narrowedTypes(pipelines[0]?.[0].flags ?? []) };
  return { ...failure, original, suspects: suspectsIn(program, blame.ops, wanted.op) };
}

/** Returns whether the subject works once its dynamic dimensions have a fixed size. */
export async function worksWithFixedSizes(prover: Prover, subject: Subject): Promise<boolean> {
  const { program, entry, narrowed } = subject.original;
  const fixed =
    hasDynamicSize(entry) &&
    retypeData(withSmallResourcesInline(program), (text) =>
      mapDimensions(text, (size) => (size === "?" ? `${FIXED_SIZE}` : size)),
    );
  const fixedEntry = fixed && entryIn(fixed, entry.id);
  if (!fixed || !fixedEntry) return false;
  const proof = await prover.prove({
    ...subject,
    original: { program: fixed, entry: fixedEntry, narrowed },
    rewritten: fixed,
  });
  return proof.verdict === "holds" && proof.checkedAgainst !== undefined;
}
