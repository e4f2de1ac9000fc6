/**
 * A compile that fails stops at its failing phase, but one that passes goes on to the end, which can take ten times
 * as long. So candidates are compiled only as far as the failure needs.
 */
import { valueOf, type Flag } from "../system/flags.ts";
import { stopAfter } from "../toolchains/iree/phases.ts";
import { isIreeCompile } from "../toolchains/tools.ts";
import type { Failure } from "./failure.ts";
import type { Setup } from "./runner.ts";

/** The flags to add to a candidate's. None if it has to be compiled in full. */
export type StopPhase = readonly Flag[];

/** Each comes before a costly part. A finer choice would miss a failure that moves by a pass or two. */
const AFTER_IMPORT = [stopAfter("input")];
const BEFORE_CODEGEN = [stopAfter("stream")];
const BEFORE_SERIALIZING = [stopAfter("executable-targets")];

/** Nothing if the failure does not say, so that it has to be found by `findHorizon`. */
export function evidentHorizon(wanted: Failure, { tool, flags }: Setup): StopPhase | undefined {
  const canStop =
    isIreeCompile(tool) &&
    wanted.stage === "compile" &&
    (wanted.kind === "diagnostic" || wanted.kind === "crash") &&
    ["compile-to", "compile-mode"].every((name) => valueOf(flags, name) === undefined);
  if (!canStop) return [];
  if (wanted.inTranslation) return BEFORE_SERIALIZING;
  return wanted.inCodegen ? [] : undefined;
}

export async function findHorizon(failsWithin: (horizon: StopPhase) => Promise<boolean>): Promise<StopPhase> {
  const [inImport, beforeCodegen] = await Promise.all([AFTER_IMPORT, BEFORE_CODEGEN].map(failsWithin));
  if (inImport) return AFTER_IMPORT;
  if (beforeCodegen) return BEFORE_CODEGEN;
  return (await failsWithin(BEFORE_SERIALIZING)) ? BEFORE_SERIALIZING : [];
}
