import { runtimeStatus } from "../parse/exit-status.ts";
import type { KindRules } from "./kind.ts";

export const TOP_FRAMES = 4;
const NEAR_FRAMES = 10;

/** A tool dies of a signal, a failed assertion or a fatal error. */
export const crash: KindRules = {
  detect({ crash, signal, stage, output, diagnostics, linkErrors }) {
    const hasErrors =
      diagnostics.length + linkErrors.length > 0 || (stage === "run" && runtimeStatus(output));
    // A signal wins over errors, because whether those are printed before it depends on the threads.
    return crash && (signal || !hasErrors) ? [crash] : [];
  },
  // The top frames of one bug vary when it corrupts memory, so a stack that merely overlaps may still be that bug.
  compare({ frames: wanted = [] }, { frames: seen = [] }) {
    if (wanted.slice(0, TOP_FRAMES).join() === seen.slice(0, TOP_FRAMES).join()) return "same";
    // The input's stack was lost, so no other stack can be ruled out.
    if (wanted.length === 0) return "similar-stack";
    const near = new Set(wanted.slice(0, NEAR_FRAMES));
    const shared = new Set(seen.slice(0, NEAR_FRAMES).filter((frame) => near.has(frame)));
    return shared.size > near.size / 2 ? "similar-stack" : "other-stack";
  },
  hasStack: true,
  canStopEarly: true,
  isMemoryFault: ({ key }) => /^SIG(SEGV|BUS)/.test(key),
  grouping: "stack",
  topic: ({ message }) => `crash ${/SIG[A-Z]+/.exec(message)?.[0] ?? ""}`,
};
