/** This module decides what happens to a result whose scripts do not pass the audit. */

import { join } from "node:path";
import { testOf } from "../oracle/config.ts";
import { rulesOf } from "../oracle/kinds/index.ts";
import type { ReductionState } from "../reduce/reduction.ts";
import type { Session } from "../session/session.ts";
import { clip } from "../system/text.ts";
import { hasModules } from "../toolchains/frameworks/environment.ts";
import { auditScript } from "../verify/audit.ts";
import { attachedFiles, linkedFolders, recipeFor } from "../verify/recipe.ts";
import type { FilingFacts } from "./facts.ts";
import { code } from "./render/markdown.ts";
import { filedNames } from "./save.ts";

/** A script gets this long beyond the limit of a test, to import a framework and to try a flaky failure many times. */
const EXTRA_SECONDS = 120;

/**
 * Audits the published files in `dir`. Returns the facts to publish instead if a script has failed the audit, or could
 * not be audited.
 */
export async function factsAfterAudit(
  { runner, scope, folder: root }: Session,
  dir: string,
  { config, best }: ReductionState,
  facts: FilingFacts,
): Promise<FilingFacts | undefined> {
  const { wanted: failure, options } = config;
  const [test, folder] = [testOf(config, best), join(root, dir)];
  const recipe = recipeFor(test, best.program, runner.config.cwd);
  // A test script and a linked folder rely on files that are not filed, and the result says so already. Without a limit
  // on memory, the script would use up the machine's.
  const isUnbounded = rulesOf(failure).limit === "memory" && options.maxBytes === undefined;
  if (test.pipeline[0].toolchain.isTestScript || linkedFolders(recipe).length > 0 || isUnbounded)
    return undefined;

  const audit = {
    folder,
    names: await filedNames(folder, attachedFiles(recipe)),
    pipeline: test.pipeline,
    failure,
  };
  const limits = {
    signal: scope.deadline,
    seconds: (options.seconds ?? Infinity) + EXTRA_SECONDS,
    maxBytes: Infinity,
  };
  const python = audit.names.includes("repro.py") ? facts.python?.path : undefined;
  const canRunPython = python !== undefined && (await hasModules(python, ["iree", "iree.compiler"], scope));
  const [inShell, inPython] = await Promise.all([
    auditScript(runner, audit, ["bash", "repro.sh"], limits),
    canRunPython ? auditScript(runner, audit, [python, "repro.py"], limits) : undefined,
  ]);
  const auditNotes = [
    inShell && `When repro.sh is run from the zip, it does not show the failure: ${code(clip(inShell, 200))}`,
    inPython && `repro.py is left out, because it does not show the failure: ${code(clip(inPython, 200))}`,
    python !== undefined &&
      !canRunPython &&
      "repro.py has not been run, because the framework's Python lacks IREE.",
  ].filter((note) => typeof note === "string");
  return auditNotes.length > 0 ? { ...facts, auditNotes, omitsPythonScript: !!inPython } : undefined;
}
