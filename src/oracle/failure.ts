import { TOP_FRAMES } from "./kinds/crash.ts";
import { KINDS, rulesOf, type FailureKind } from "./kinds/index.ts";
import { MATCHES, type FailureData, type Match, type ToolOutput } from "./kinds/kind.ts";

/** One root failure of one run of a tool. */
export interface Failure extends FailureData {
  readonly kind: FailureKind;
  /** The index of the pipeline's stage that failed, counted from 0. */
  readonly position?: number;
  /** Whether `--match` excludes this failure. `--all` still reduces it, but only to find the failures it hides. */
  readonly isUnmatched?: boolean;
}

export const withKind = (kind: FailureKind, failures: readonly FailureData[]): Failure[] =>
  failures.map((failure) => ({ ...failure, kind }));

export function detectFailures(output: ToolOutput): Failure[] {
  const hasFailed = output.isTestScript ? output.exitCode === 0 : output.exitCode !== 0;
  if (!hasFailed && !output.exceeded) return [];
  const failures: Failure[] = [];
  for (const [kind, rules] of Object.entries(KINDS)) {
    const found = rules.detect?.(output) ?? [];
    failures.push(...withKind(kind as FailureKind, found));
    if (found.length > 0 && !rules.occursWithOthers) break;
  }
  return failures;
}

/**
 * The fields by which a failure is recognised. A failure that was stored by another build of the tools has only its
 * kind and key.
 */
export type Signature = Pick<Failure, "kind" | "key"> &
  Partial<
    Pick<
      Failure,
      "stage" | "storedKey" | "symbols" | "frames" | "mismatch" | "timing" | "opRatio" | "isUnmatched"
    >
  >;

export function compareFailures(wanted: Signature, seen: Signature): Match {
  const rules = rulesOf(wanted);
  const isSameStage = !wanted.stage || !seen.stage || wanted.stage === seen.stage;
  const keys = [...(rules.keysOf?.(seen) ?? [seen.key]), seen.storedKey];
  if (wanted.kind !== seen.kind || !isSameStage || !keys.includes(wanted.key)) return "different";
  return rules.compare?.(wanted, seen) ?? "same";
}

/** Decides whether two failures are the same, for all of the project. `atLeast` says how close the match must be. */
export const isSameFailure = (wanted: Signature, seen: Signature, atLeast: Match = "same"): boolean =>
  MATCHES.indexOf(compareFailures(wanted, seen)) <= MATCHES.indexOf(atLeast);

export const isHang = (failure: Failure): boolean => rulesOf(failure).limit === "time";

/** Whether only a reference shows the failure, as for wrong values and slowdowns. */
export const needsReference = (failure: Failure): boolean =>
  !!rulesOf(failure).comparesResults || !!rulesOf(failure).isTimed;

/**
 * Returns a string that is equal for failures which match as `same`. The string is for sorting or indexing failures,
 * and is valid only within one build of the compiler.
 */
export const identityOf = ({ stage, kind, key, frames = [] }: Failure): string =>
  [stage, kind, key, ...frames.slice(0, TOP_FRAMES)].join(" ");
