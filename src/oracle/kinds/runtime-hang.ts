import { keepsLoopExits } from "../../mlir-edit/ir/semantics.ts";
import { hang } from "./hang.ts";
import { plainFailure, type KindRules } from "./kind.ts";

/** The compiled program outlasts the timeout. */
export const runtimeHang: KindRules = {
  ...hang,
  detect: ({ stage, exceeded }) =>
    stage === "run" && exceeded === "time" ? [plainFailure(stage, "does not finish in time")] : [],
  // Any edit can make a loop endless, which would look like the hang being reduced. Each edited program must therefore
  // finish on a working setup, such as another target. Without one, edits must not change how loops exit.
  controlsEveryEdit: true,
  allows: (input, candidate, hasControl) => hasControl || keepsLoopExits(input, candidate),
};
