import { plainFailure, type KindRules } from "./kind.ts";

export const COMPILE_HANG = plainFailure("compile", "does not finish in time");

/** A compile, or the test script, outlasts the timeout. */
export const hang: KindRules = {
  detect: ({ stage, exceeded, isTestScript }) =>
    stage === "compile" && exceeded === "time"
      ? [isTestScript ? plainFailure(stage, `the test script ${COMPILE_HANG.message}`) : COMPILE_HANG]
      : [],
  limit: "time",
  grouping: "reproducer-and-target",
  scriptShows: /^exit status 124\b/m,
  check: (command, { timeoutSeconds }) => [`timeout ${timeoutSeconds} ${command()}`],
};
