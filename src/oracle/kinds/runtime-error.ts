import { changesAccesses } from "../../mlir-edit/ir/semantics.ts";
import { runtimeStatus, unexplainedExit } from "../parse/exit-status.ts";
import type { KindRules } from "./kind.ts";
import { changedCounts } from "./kind.ts";

/** The runner exits with an error status. */
export const runtimeError: KindRules = {
  detect: (tool) => (tool.stage === "run" ? [runtimeStatus(tool.output) ?? unexplainedExit(tool)] : []),
  // Many of the runtime's checks share one message. The failure's only frame is the source line of the check, which
  // tells them apart.
  compare: (wanted, seen) => (wanted.frames?.[0] === seen.frames?.[0] ? "same" : "same-key"),
  // A changed offset or a dropped store can cause a new error that differs from the bug only in its numbers.
  needsExactMessage: changesAccesses,
  doubt: changedCounts,
  grouping: "reproducer",
  topic: ({ message }) => message.split(/[;:]/)[0] ?? "",
};
