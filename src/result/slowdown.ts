/** This module turns what a reduction knows about a slowdown into its stored record. */
import { cpus } from "node:os";
import { signatureText } from "../mlir-edit/ir/signature-text.ts";
import { kindOf } from "../mlir-edit/ir/traits.ts";
import type { OracleConfig } from "../oracle/config.ts";
import type { Failure } from "../oracle/failure.ts";
import { shareOf, type OpTime } from "../oracle/timing/profile.ts";
import { runStageIn } from "../toolchains/pipeline.ts";
import { threadsIn } from "../toolchains/running.ts";
import type { ProfileRow } from "./details.ts";
import type { Slowdown } from "./summary.ts";

/** `verified` is the failure as the finished reproducer shows it, and `kinds` are that reproducer's kinds of op. */
export function slowdownOf(
  { wanted, plan, pipeline, profile = [] }: OracleConfig,
  kinds: readonly string[],
  verified?: Failure,
): Slowdown | undefined {
  const factor = plan?.reference?.timed?.factor;
  if (!wanted.timing || factor === undefined) return undefined;
  const kept = profile.filter(({ op }) => kinds.includes(kindOf(op)));
  const isCounted = kept.length > 0 && !kept.some(({ isConditional }) => isConditional);
  return {
    factor,
    threads: threadsIn(runStageIn(pipeline)?.flags ?? []),
    cpu: cpus()[0]?.model.trim(),
    inModel: wanted.timing,
    inReproducer: verified?.timing,
    share: verified && isCounted ? Math.max(0, shareOf(profile, kinds, wanted.timing)) : undefined,
  };
}

export const profileRowsOf = (profile: readonly OpTime[]): ProfileRow[] =>
  profile.map(({ op, ...times }) => ({ op: signatureText(op), ...times }));
