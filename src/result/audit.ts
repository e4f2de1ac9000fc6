/** This module decides what happens to a result whose scripts do not pass the audit. */

import { delimiter, dirname, join } from "node:path";
import { testOf } from "../oracle/config.ts";
import { rulesOf } from "../oracle/kinds/index.ts";
import type { ReductionState } from "../reduce/reduction.ts";
import type { Session } from "../session/session.ts";
import type { Scope } from "../system/scope.ts";
import { clip } from "../system/text.ts";
import { hasModules } from "../toolchains/frameworks/environment.ts";
import { auditScript, type Audit } from "../verify/audit.ts";
import { attachedFiles, linkedFolders, recipeFor } from "../verify/recipe.ts";
import type { FilingFacts } from "./facts.ts";
import { code } from "./render/markdown.ts";
import { filedNames } from "./save.ts";

/** Prepares the audit of the files that are published in `folder`. Returns undefined if they cannot be audited. */
export async function auditOf(
  folder: string,
  { config, best }: Pick<ReductionState, "config" | "best">,
  cwd: string,
): Promise<Audit | undefined> {
  const { wanted: failure, options } = config;
  const test = testOf(config, best);
  const recipe = recipeFor(test, best.program, cwd);
  // A test script and a linked folder rely on files that are not filed, and the result says so already. Without a limit
  // on memory, the script would use up the machine's.
  const isUnbounded = rulesOf(failure).limit === "memory" && options.maxBytes === undefined;
  if (test.pipeline[0].toolchain.isTestScript || linkedFolders(recipe).length > 0 || isUnbounded)
    return undefined;
  const { pipeline: other, python } = config.plan?.reference ?? {};
  const variables = rulesOf(failure).isTimed
    ? { PYTHON: python, REFERENCE_PATH: other?.map(({ tool }) => dirname(tool.path)).join(delimiter) }
    : undefined;
  return {
    folder,
    names: await filedNames(folder, attachedFiles(recipe)),
    pipeline: test.pipeline,
    failure,
    variables,
  };
}

/**
 * Prepares the audit of `repro.py` with this Python. If that lacks IREE's compiler, the package is taken from the wheel
 * that the tool is in. Returns undefined if there is none.
 */
export async function auditInPython(audit: Audit, python: string, scope: Scope): Promise<Audit | undefined> {
  if (await hasModules(python, ["iree", "iree.compiler"], scope)) return audit;
  const compilerPackage = /^.*\/iree\/compiler(?=\/_mlir_libs\/)/.exec(audit.pipeline[0].tool.path)?.[0];
  // A failure at run time would need the runtime of the same release too.
  return compilerPackage && audit.failure.stage === "compile" ? { ...audit, compilerPackage } : undefined;
}

/**
 * Audits the published files in `dir`. Returns the facts to publish instead if a script has failed the audit, or could
 * not be audited.
 */
export async function factsAfterAudit(
  { runner, scope, folder: root }: Session,
  dir: string,
  state: ReductionState,
  facts: FilingFacts,
): Promise<FilingFacts | undefined> {
  const audit = await auditOf(join(root, dir), state, runner.config.cwd);
  if (!audit) return undefined;
  const faultOf = async (prepared: Audit, ...command: [string, string]): Promise<string | undefined> => {
    const { isShown, error } = await auditScript(runner, prepared, command, state.config.options);
    if (error === undefined) return "it exits with 0";
    return isShown ? undefined : `it fails in another way: ${error}`;
  };
  const python = audit.names.includes("repro.py") ? facts.python?.path : undefined;
  const withPython = python !== undefined && (await auditInPython(audit, python, scope));
  const [inShell, inPython] = await Promise.all([
    faultOf(audit, "bash", "repro.sh"),
    withPython ? faultOf(withPython, python, "repro.py") : undefined,
  ]);
  const auditNotes = [
    inShell && `When repro.sh is run from the zip, it does not show the failure: ${code(clip(inShell, 200))}`,
    inPython && `repro.py is left out, because it does not show the failure: ${code(clip(inPython, 200))}`,
    python !== undefined &&
      !withPython &&
      "repro.py has not been run, because the framework's Python lacks IREE.",
  ].filter((note) => typeof note === "string");
  return auditNotes.length > 0 ? { ...facts, auditNotes, omitsPythonScript: !!inPython } : undefined;
}
