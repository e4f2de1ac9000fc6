import type { Location } from "../mlir-edit/ir/locations.ts";

export type FailureKind =
  | "diagnostic"
  | "crash"
  | "linker"
  | "hang"
  | "memory"
  | "runtime-error"
  | "runtime-hang"
  | "numerics"
  | "script";

export type StageKind = "compile" | "run";

/** One root failure of one attempt. It is plain data, because the journal stores it. */
export interface Failure {
  readonly stage: StageKind;
  readonly kind: FailureKind;
  /** The message without what varies between programs that have the same bug. */
  readonly key: string;
  /** One line for people. */
  readonly message: string;
  /** The message with its notes, trimmed. */
  readonly details: string;
  /** The op that the tool names. */
  readonly op?: string;
  readonly locations: readonly Location[];
  /** Dispatches that it mentions. */
  readonly dispatches?: readonly string[];
  readonly inCodegen?: boolean;
  /** In the part of codegen that comes before an executable is serialized. */
  readonly inTranslation?: boolean;
  /** The pass that was running, where the tool says. */
  readonly pass?: string;
  /** For a link: every symbol that is missing. The first is the one pursued. */
  readonly symbols?: readonly string[];
  /** Where in the tool it happened, innermost first. It holds for one build only. */
  readonly frames?: readonly string[];
  /** For wrong values. `severity` is the largest error as a multiple of the tolerance. */
  readonly mismatch?: {
    readonly severity: number;
    readonly largestError: number;
    readonly isRepeatable: boolean;
  };
}

/** How sure it is that two failures are one bug. In between, they differ only in their frames. */
export type Match = "same" | "similar-stack" | "other-stack" | "different";

const TOP_FRAMES = 4;
const NEAR_FRAMES = 10;

export function compareFailures(wanted: Failure, seen: Failure): Match {
  if (wanted.stage !== seen.stage || wanted.kind !== seen.kind) return "different";
  const [symbol] = wanted.symbols ?? [];
  if (symbol !== undefined) return seen.symbols?.includes(symbol) ? "same" : "different";
  if (wanted.key !== seen.key) return "different";
  return compareStacks(wanted.frames ?? [], seen.frames ?? []);
}

/** The top frames of one bug vary when it corrupts memory, so a stack that merely overlaps may still be it. */
function compareStacks(wanted: readonly string[], seen: readonly string[]): Match {
  if (wanted.slice(0, TOP_FRAMES).join() === seen.slice(0, TOP_FRAMES).join()) return "same";
  // A stack that was lost rules nothing out.
  if (wanted.length === 0) return "similar-stack";
  const near = new Set(wanted.slice(0, NEAR_FRAMES));
  const shared = new Set(seen.slice(0, NEAR_FRAMES).filter((frame) => near.has(frame)));
  return shared.size > near.size / 2 ? "similar-stack" : "other-stack";
}

/** Tells failures apart within one run, and one build of the compiler. */
export const identityOf = ({ stage, kind, key, frames = [] }: Failure): string =>
  [stage, kind, key, ...frames.slice(0, TOP_FRAMES)].join(" ");
