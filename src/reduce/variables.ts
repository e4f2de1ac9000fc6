import type { Module } from "../mlir-edit/module.ts";
import { check } from "../oracle/check.ts";
import { testOf, type OracleConfig } from "../oracle/config.ts";
import type { Runner } from "../oracle/runner.ts";
import { halvesOf } from "../system/lists.ts";
import type { Variables } from "../system/process.ts";
import { mapStages } from "../toolchains/pipeline.ts";
import type { Case } from "./search/case.ts";

/** Returns the configuration without the environment variables that the case does not need in order to fail. */
export async function withNeededVariables(
  given: OracleConfig,
  best: Case<Module>,
  runner: Runner,
): Promise<OracleConfig> {
  const variables = given.pipeline.flatMap(({ tool }) => Object.entries(tool.env ?? {}));
  const changing = (change: (env: Variables) => Variables): OracleConfig => ({
    ...given,
    pipeline: mapStages(given.pipeline, (stage) => ({
      ...stage,
      tool: { ...stage.tool, env: change(stage.tool.env ?? {}) },
    })),
  });
  const without = (names: readonly string[], env: Variables): Variables =>
    Object.fromEntries(Object.entries(env).filter(([name]) => !names.includes(name)));
  // A variable that the tool would inherit from this process is unset for the test, because a maintainer will not have
  // it.
  const forTest = (names: readonly string[], env: Variables): Variables => ({
    ...without(names, env),
    ...Object.fromEntries(
      names
        .filter((name) => env[name] !== undefined && name in process.env && name !== "PATH")
        .map((name) => [name, undefined]),
    ),
  });

  let dropped: string[] = [];
  // A compile from a script has many variables and needs hardly any, so they are dropped all at once, then in halves.
  const tryToDrop = async (names: readonly string[]): Promise<void> => {
    const config = changing((env) => forTest([...dropped, ...names], env));
    const { seen } = await check(runner, testOf(config, best), config.wanted, config.options);
    if (seen) dropped = [...dropped, ...names];
    else if (names.length > 1) for (const half of halvesOf(names)) await tryToDrop(half);
  };
  if (variables.length > 0) await tryToDrop([...new Set(variables.map(([name]) => name))]);
  return dropped.length > 0 ? changing((env) => without(dropped, env)) : given;
}
