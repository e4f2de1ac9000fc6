import { staysDefined } from "../../mlir-edit/ir/semantics.ts";
import { plainFailure, type KindRules } from "./kind.ts";

/** The user's `--test` script accepts the program. */
export const script: KindRules = {
  detect: ({ stage, isTestScript }) =>
    isTestScript ? [plainFailure(stage, "the test script says that it fails")] : [],
  // Edits must not add undefined behaviour, because the script may run the program and cannot notice it.
  allows: staysDefined,
  grouping: "reproducer",
  topic: () => "",
};
