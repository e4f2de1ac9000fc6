import { keepsLoopExits } from "../../mlir-edit/ir/semantics.ts";
import { hang } from "./hang.ts";
import { plainFailure, type KindRules } from "./kind.ts";

/** The compiled program outlasts the timeout. */
export const runtimeHang: KindRules = {
  ...hang,
  detect: ({ stage, exceeded }) =>
    stage === "run" && exceeded === "time" ? [plainFailure(stage, "does not finish in time")] : [],
  // Any edit can make a loop endless. With no control to notice that, loops must end as they did.
  controlsEveryEdit: true,
  allows: (input, candidate, hasControl) => hasControl || keepsLoopExits(input, candidate),
};
