import { plainFailure, type KindRules } from "./kind.ts";

/** A compile, or the test script, outlasts the timeout. */
export const hang: KindRules = {
  detect: ({ stage, exceeded, isTestScript }) =>
    stage === "compile" && exceeded === "time"
      ? [plainFailure(stage, `${isTestScript ? "the test script " : ""}does not finish in time`)]
      : [],
  limit: "time",
  grouping: "reproducer-and-target",
  check: (command, { timeoutSeconds }) => [`timeout ${timeoutSeconds} ${command()}`],
};
