import type { Module } from "../mlir-edit/module.ts";
import { testRunOf, type OracleConfig } from "../oracle/config.ts";
import { findFailure } from "../oracle/outcome.ts";
import type { Runner } from "../oracle/runner.ts";
import { runTest } from "../oracle/test-run.ts";
import { mapStages, type Stage } from "../toolchains/pipeline.ts";
import type { Case } from "./search/case.ts";

/** The configuration without those of the command's `NAME=value` words that the case does not need to fail. */
export async function withNeededVariables(
  given: OracleConfig,
  best: Case<Module>,
  runner: Runner,
): Promise<OracleConfig> {
  let config = given;
  for (const name of new Set(config.pipeline.flatMap(({ tool }) => Object.keys(tool.env ?? {})))) {
    // The tool would inherit this one, so the test could not show that it is needless.
    if (name in process.env) continue;
    const without = {
      ...config,
      pipeline: mapStages(config.pipeline, (stage) => withoutVariable(stage, name)),
    };
    const outcome = await runTest(runner, testRunOf(without, best), config.options);
    if (findFailure(config.wanted, outcome)) config = without;
  }
  return config;
}

function withoutVariable(stage: Stage, name: string): Stage {
  const env = Object.fromEntries(Object.entries(stage.tool.env ?? {}).filter(([each]) => each !== name));
  return { ...stage, tool: { ...stage.tool, env } };
}
