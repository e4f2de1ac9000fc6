import { TOP_FRAMES } from "./kinds/crash.ts";
import { KINDS, rulesOf, type FailureKind } from "./kinds/index.ts";
import type { FailureData, Match, ToolOutput } from "./kinds/kind.ts";

/** One root failure of one run of a tool. */
export interface Failure extends FailureData {
  readonly kind: FailureKind;
  /** Which of the pipeline's stages failed, from 0. */
  readonly position?: number;
  /** `--match` leaves it out. It is reduced only to get past it. */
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

/** Compares by kind and key alone, which also works between different builds of a compiler. */
export function hasKeyOf(
  wanted: Pick<Failure, "kind" | "key">,
  seen: Pick<Failure, "kind" | "key" | "symbols">,
): boolean {
  return wanted.kind === seen.kind && (rulesOf(seen).keysOf?.(seen) ?? [seen.key]).includes(wanted.key);
}

export function compareFailures(wanted: Failure, seen: Failure): Match {
  if (wanted.stage !== seen.stage || !hasKeyOf(wanted, seen)) return "different";
  return rulesOf(wanted).compare?.(wanted, seen) ?? "same";
}

export const isSameFailure = (wanted: Failure, seen: Failure): boolean =>
  compareFailures(wanted, seen) === "same";

/** Whether `seen` is the wanted bug, or may be once the pass that crashed is known. */
export const mayBeSameFailure = (wanted: Failure, seen: Failure): boolean =>
  !["unlike", "different"].includes(compareFailures(wanted, seen));

export const isHang = (failure: Failure): boolean => rulesOf(failure).limit === "time";

/** Tells failures apart within one run, and one build of the compiler. */
export const identityOf = ({ stage, kind, key, frames = [] }: Failure): string =>
  [stage, kind, key, ...frames.slice(0, TOP_FRAMES)].join(" ");
