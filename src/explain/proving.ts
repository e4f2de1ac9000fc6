/** Flags, releases and rewrites are all proved on the reproducer in the way that `--patch` proves them. */
import { isGeneric } from "../reduce/search/case.ts";
import { Prover } from "../rewrite/prover.ts";
import { limitsForProofs, subjectOf } from "../rewrite/reproducer.ts";
import type { Subject } from "../rewrite/search.ts";
import { isIreeTool } from "../toolchains/tools.ts";
import type { OpenReproducer } from "./open-reproducer.ts";

export interface Proving {
  readonly prover: Prover;
  readonly subject: Subject;
}

/** Returns undefined if the reproducer is not a program that IREE could run. */
export async function provingOf(stored: OpenReproducer): Promise<Proving | undefined> {
  const { config, session, lookup, settings, summary } = stored;
  const { start, pipeline, plan, frameworks } = config;
  const options = limitsForProofs(config, settings.limits);
  const subject =
    isGeneric(start) &&
    isIreeTool(summary.tool) &&
    subjectOf(start, { ...config, pipelines: [pipeline], options });
  if (!subject) return undefined;
  const framework = await frameworks.of(subject.original.program);
  const { reference, tolerance } = plan ?? {};
  return { prover: await Prover.create({ ...session, lookup, framework, reference, tolerance }), subject };
}
