import { runtimeStatus } from "../parse/exit-status.ts";
import type { KindRules, Match } from "./kind.ts";

export const TOP_FRAMES = 4;
/** Only this many frames are compared. Deeper frames belong to the pass manager, so all crashes share them. */
export const NEAR_FRAMES = 10;

/** A tool dies of a signal, a failed assertion or a fatal error. */
export const crash: KindRules = {
  detect({ crash, signal, stage, output, diagnostics, linkErrors }) {
    const hasErrors =
      diagnostics.length + linkErrors.length > 0 || (stage === "run" && runtimeStatus(output));
    // A signal takes priority over errors, because thread timing decides whether errors are printed before it.
    return crash && (signal || !hasErrors) ? [crash] : [];
  },
  compare: (wanted, seen) => compareStacks(wanted.frames, seen.frames),
  // A stored baseline may have the key without the "[in ...]" suffix that says where the crash happened.
  keysOf: ({ key }) => [key, key.replace(/ \[in [^\]]*\]$/, "")],
  doubt: ({ frames: wanted = [] }, { frames: seen = [] }) =>
    wanted.length > 0 && compareStacks(wanted, seen) !== "same"
      ? "The stack differs from the input's. One bug that corrupts memory does that, but this may also be a second bug."
      : undefined,
  // A shell and Python each report the signal in their own words, so any crash counts.
  scriptShows: /Stack dump|crash backtrace|^Error code: -\d|^crashed with |^SIG[A-Z]+: /m,
  hasStack: true,
  canStopEarly: true,
  isMemoryFault: ({ key }) => /^SIG(SEGV|BUS)/.test(key),
  grouping: "stack",
  topic: ({ message }) => `crash ${/SIG[A-Z]+/.exec(message)?.[0] ?? ""}`,
};

/**
 * Says how closely two stacks match. A bug that corrupts memory can crash in different top frames on each run, so a
 * stack that merely overlaps may still be the same bug.
 */
export function compareStacks(wanted: readonly string[] = [], seen: readonly string[] = []): Match {
  if (wanted.slice(0, TOP_FRAMES).join() === seen.slice(0, TOP_FRAMES).join()) return "same";
  // The original crash printed no stack, so there is nothing to compare with, and any stack counts as similar.
  if (wanted.length === 0) return "similar-stack";
  const near = new Set(wanted.slice(0, NEAR_FRAMES));
  const shared = new Set(seen.slice(0, NEAR_FRAMES).filter((frame) => near.has(frame)));
  if (shared.size > near.size / 2) return "similar-stack";
  const overlaps =
    shared.size > 0 || seen.length === 0 || hasTopCallOf(wanted, seen) || hasTopCallOf(seen, wanted);
  return overlaps ? "other-stack" : "unlike";
}

/**
 * Whether `stack` contains, at any depth, a caller and callee pair from the top of `other`. A pair is required because
 * a single frame could be equal by chance.
 */
const hasTopCallOf = (other: readonly string[], stack: readonly string[]): boolean =>
  other.slice(1, NEAR_FRAMES).some((caller, i) => `,${stack.join()},`.includes(`,${other[i]},${caller},`));
