import { countOps, type Module } from "../../mlir-edit/module.ts";
import type { Failure } from "../../oracle/failure.ts";
import { rulesOf } from "../../oracle/kinds/index.ts";
import type { Schedule } from "../search/schedule.ts";
import type { Refinement } from "./refinement.ts";

const TRIES_FOR_MEMORY_FAULT = 4;

/**
 * A bug that corrupts memory or the IR crashes wherever the damage is next read, so its stack changes as ops are
 * removed. This refinement accepts other stacks if they are in the same compiler pass. Accepting them risks slipping to
 * another bug, which is why the first search does not.
 */
export const otherStacks = <P extends Module>(wanted: Failure, schedule: Schedule<P>): Refinement<P> => ({
  *review(history) {
    const [best, rules] = [history.last, rulesOf(wanted)];
    if (!rules.hasStack || countOps(best.program) <= 1) return;
    const tries = rules.isMemoryFault?.(wanted) ? TRIES_FOR_MEMORY_FAULT : 1;
    // This extra search may run each candidate several times, so to limit the cost it uses just one reduction pass: the
    // first that removes single ops.
    const structure = schedule.structure
      .filter(({ scheduling }) => scheduling === "removes-single-ops")
      .slice(0, 1);
    yield { from: best, policy: { acceptsOtherStacks: true, tries }, schedule: { structure, polish: [] } };
    if (history.last !== best) yield { policy: { tries: 1 } };
  },
});
