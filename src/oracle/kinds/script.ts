import { staysDefined } from "../../mlir-edit/ir/semantics.ts";
import { plainFailure, type KindRules } from "./kind.ts";

/** The user's `--test` script accepts the program. */
export const script: KindRules = {
  detect: ({ stage, isTestScript }) =>
    isTestScript ? [plainFailure(stage, "the test script says that it fails")] : [],
  // The script may run the program, and has no way to notice that it has started to read garbage.
  allows: staysDefined,
  grouping: "reproducer",
  topic: () => "",
};
