/**
 * A script that fails even once the bug is gone is of no use to a maintainer, so it is also run where the bug is gone.
 */
import type { Document } from "../mlir-edit/syntax/blobs.ts";
import { isGeneric } from "../reduce/search/case.ts";
import { auditInPython, auditOf } from "../result/audit.ts";
import type { CureAudit, Explanation } from "../result/summary.ts";
import type { Pipeline } from "../toolchains/pipeline.ts";
import { auditScript, type Audit } from "../verify/audit.ts";
import type { OpenReproducer } from "./open-reproducer.ts";

/** Runs the reproducer's scripts with the twin in the reproducer's place, and with a release that has the fix. */
export async function auditCures(
  { config, session: { runner, scope }, folder }: OpenReproducer,
  twin: Document | undefined,
  fixed: { readonly release: string; readonly pipeline: Pipeline } | undefined,
): Promise<Explanation["audits"]> {
  const { start, plan, options, frameworks } = config;
  const audit = await auditOf(folder, { config, best: start }, folder);
  if (!audit?.names.includes("repro.sh")) return undefined;
  const run = async (
    cure: string,
    changes: Partial<Audit>,
    interpreter: string,
    script: string,
  ): Promise<CureAudit> => ({
    script,
    cure,
    passes:
      (await auditScript(runner, { ...audit, ...changes }, [interpreter, script], options)).error ===
      undefined,
  });
  // The inputs and the expected results in a script fit only the reproducer, so a twin that is run cannot be tried.
  const audits = twin && !plan ? [await run("twin.mlir", { program: twin }, "bash", "repro.sh")] : [];
  if (!fixed) return audits;

  const [cure, changes] = [`release ${fixed.release}`, { pipeline: fixed.pipeline }];
  audits.push(await run(cure, changes, "bash", "repro.sh"));
  const framework =
    audit.names.includes("repro.py") && isGeneric(start) && (await frameworks.of(start.program));
  const withPython = framework && (await auditInPython({ ...audit, ...changes }, framework.python, scope));
  if (withPython) audits.push(await run(cure, withPython, framework.python, "repro.py"));
  return audits;
}
