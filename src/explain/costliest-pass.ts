/** This module finds the pass that takes the time of a slow compile, or the memory of one that exceeds its limit. */
import { indexBy } from "../mlir-edit/ir/graph.ts";
import { rulesOf } from "../oracle/kinds/index.ts";
import { passName } from "../reduce/search/pass-pipeline.ts";
import { toTenths, type Explanation } from "../result/summary.ts";
import { DISPATCH_NAME } from "../toolchains/messages.ts";
import type { OpenReproducer } from "./open-reproducer.ts";
import { canTrace, tracePasses, type PassRun } from "./pass-trace.ts";

export interface CostliestPass {
  readonly found: Pick<Explanation, "pass" | "dispatch" | "passTime">;
  /** Whether the trace ended in this pass. */
  readonly isLast: boolean;
}

const secondsOf = (runs: readonly PassRun[]): number => runs.reduce((sum, { seconds }) => sum + seconds, 0);

/**
 * Returns the pass that has taken the most time, or the one that was running when the memory ran out. Run it alone,
 * because it measures time.
 */
export async function findCostliestPass(stored: OpenReproducer): Promise<CostliestPass | undefined> {
  const { limit } = rulesOf(stored.config.wanted);
  if (!limit || !canTrace(stored)) return undefined;
  const runs = await tracePasses(stored, { isBrief: true });
  const byPass = [...indexBy(limit === "time" ? runs : runs.slice(-1), ({ pass }) => [passName(pass)])];
  const [[pass, own] = []] = byPass.sort(([, a], [, b]) => secondsOf(b) - secondsOf(a));
  if (!own) return undefined;
  const [longest] = own.toSorted((a, b) => b.seconds - a.seconds);
  const passTime = { seconds: toTenths(secondsOf(own)), ofSeconds: toTenths(secondsOf(runs)) };
  return {
    found: {
      pass,
      dispatch: longest?.symbol?.match(DISPATCH_NAME)?.[0],
      passTime: limit === "time" ? passTime : undefined,
    },
    isLast: own.at(-1) === runs.at(-1),
  };
}
