import { plainFailure, type KindRules } from "./kind.ts";

/** The user's `--test` script accepts the program. */
export const script: KindRules = {
  detect: ({ stage, isTestScript }) =>
    isTestScript ? [plainFailure(stage, "the test script says that it fails")] : [],
  grouping: "reproducer",
  topic: () => "",
};
