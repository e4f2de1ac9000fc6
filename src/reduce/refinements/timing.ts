import type { Module } from "../../mlir-edit/module.ts";
import type { FailureOracle } from "../../oracle/oracle.ts";
import type { History } from "../history.ts";
import type { Case } from "../search/case.ts";
import type { Refinement } from "./refinement.ts";

/**
 * The search accepts a slowdown on a few timings, so noise can lead it astray. This refinement times the result in full.
 * If that does not confirm it, the search is repeated from the latest case that is confirmed, and is stricter.
 */
export function fullTiming<P extends Module>(oracle: FailureOracle): Refinement<P> {
  async function latestConfirmed(history: History<P>): Promise<Case<P>> {
    for (const testCase of history.newestFirst) if ((await oracle.check(testCase)).seen) return testCase;
    return history.first;
  }
  return {
    async *review(history) {
      const from = await latestConfirmed(history);
      if (from === history.last) return;
      yield { from, policy: { streak: 3 } };
      const final = await latestConfirmed(history);
      if (final !== history.last) yield { from: final, schedule: { structure: [], polish: [] } };
    },
  };
}
