/** `explain` offers the rewrite that `--patch` would try first, so that an issue has it for whoever meets the bug next. */
import { isGeneric } from "../reduce/search/case.ts";
import type { OfferedRewrite } from "../result/summary.ts";
import { describeCure, diffOfPrograms } from "../rewrite/describe.ts";
import { Prover } from "../rewrite/prover.ts";
import { FIXED_SIZES, limitsForProofs, subjectOf, worksWithFixedSizes } from "../rewrite/reproducer.ts";
import { CureSearch } from "../rewrite/search.ts";
import { isIreeTool } from "../toolchains/tools.ts";
import type { OpenReproducer } from "./open-reproducer.ts";

export async function findRewrites({
  config,
  session,
  lookup,
  settings,
  summary,
}: OpenReproducer): Promise<OfferedRewrite[]> {
  const { start, pipeline, plan, printer } = config;
  const options = limitsForProofs(config, settings.limits);
  const subject =
    isGeneric(start) &&
    isIreeTool(summary.tool) &&
    subjectOf(start, { ...config, pipelines: [pipeline], options });
  if (!subject) return [];
  const { program } = subject.original;
  const prover = await Prover.create({
    ...{ lookup, ...session, reference: plan?.reference, tolerance: plan?.tolerance },
    framework: await config.frameworks.of(program),
  });
  const cure = await new CureSearch(prover, subject).find();
  if (!cure)
    return (await worksWithFixedSizes(prover, subject)) ? [{ ...FIXED_SIZES, valuesChecked: true }] : [];
  const diff = await diffOfPrograms(printer, program, cure.program);
  return [
    { how: describeCure(cure), diff, valuesChecked: !!cure.checkedAgainst, narrows: cure.steps[0]?.narrows },
  ];
}
