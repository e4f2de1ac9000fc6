import { changesAccesses } from "../../mlir-edit/ir/semantics.ts";
import { runtimeStatus, unexplainedExit } from "../parse/exit-status.ts";
import type { KindRules } from "./kind.ts";
import { changedCounts } from "./kind.ts";

/** The runner exits with an error status. */
export const runtimeError: KindRules = {
  detect: (tool) => (tool.stage === "run" ? [runtimeStatus(tool.output) ?? unexplainedExit(tool)] : []),
  // Many checks share one message. The one frame is the runtime's source line, which tells them apart.
  compare: (wanted, seen) => (wanted.frames?.[0] === seen.frames?.[0] ? "same" : "same-key"),
  // Another offset or a dropped store causes errors of its own, which differ from the bug only in their numbers.
  needsExactMessage: changesAccesses,
  doubt: changedCounts,
  grouping: "reproducer",
  topic: ({ message }) => message.split(/[;:]/)[0] ?? "",
};
