import { keepsLoopExits } from "../../mlir-edit/ir/semantics.ts";
import { hang } from "./hang.ts";
import { plainFailure, type KindRules } from "./kind.ts";

/** The compiled program outlasts the timeout. */
export const runtimeHang: KindRules = {
  ...hang,
  detect: ({ stage, exceeded }) =>
    stage === "run" && exceeded === "time" ? [plainFailure(stage, "does not finish in time")] : [],
  // Any edit can make a loop endless. If no control would notice that, edits must not change how loops exit.
  controlsEveryEdit: true,
  allows: (input, candidate, hasControl) => hasControl || keepsLoopExits(input, candidate),
};
