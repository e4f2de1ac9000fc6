/** A tracker is the place where a tool's bugs are filed. */

import type { FailureSummary } from "../summary.ts";

export interface Tracker {
  /** The GitHub repository, as `owner/name`. */
  readonly repository: string;
  /** Returns the prefix for the title of an issue in this tracker. */
  tag(failure: FailureSummary): string;
}

const tagged = (repository: string, tag: string): Tracker => ({ repository, tag: () => tag });

export const IREE_TRACKER: Tracker = {
  repository: "iree-org/iree",
  tag: ({ targets, failsOnAllTargets }) => (failsOnAllTargets ? "" : `[${targets[0]}] `),
};

/** Each pattern is matched against the name of the tool that fails, and the first match decides the tracker. */
const TRACKERS: readonly (readonly [RegExp, Tracker])[] = [
  [/^iree-/, IREE_TRACKER],
  [/^(mlir-(?!hlo)|(fir-opt|llc|lli|opt)(-\d+)?$)/, tagged("llvm/llvm-project", "[mlir] ")],
  [/^(circt-|firtool|arcilator)/, tagged("llvm/circt", "")],
  [/^torch-mlir-/, tagged("llvm/torch-mlir", "")],
  [/^stablehlo-/, tagged("openxla/stablehlo", "")],
  [/^triton-/, tagged("triton-lang/triton", "")],
];

/** Returns the tracker for a failure, or undefined for a test script or a tool that is not listed above. */
export function trackerOf({ tool, laterStages, kind }: FailureSummary): Tracker | undefined {
  // A miscompile is the fault of a pass, and not of the runner that shows it.
  const failing = (kind === "miscompile" ? undefined : laterStages?.at(-1)?.[0]) ?? tool;
  return TRACKERS.find(([name]) => name.test(failing))?.[1];
}
