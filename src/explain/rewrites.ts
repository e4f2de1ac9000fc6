/** `explain` offers the rewrite that `--patch` would try first, so that an issue has it for whoever meets the bug next. */
import { rulesOf } from "../oracle/kinds/index.ts";
import { isGeneric } from "../reduce/search/case.ts";
import type { OfferedRewrite } from "../result/summary.ts";
import { offerOf } from "../rewrite/offer.ts";
import { Prover } from "../rewrite/prover.ts";
import { FIXED_SIZES, limitsForProofs, subjectOf, worksWithFixedSizes } from "../rewrite/reproducer.ts";
import { CureSearch } from "../rewrite/search.ts";
import { frameworkOf } from "../toolchains/frameworks/frameworks.ts";
import { isIreeTool } from "../toolchains/tools.ts";
import type { OpenReproducer } from "./open-reproducer.ts";

/** The result is undefined if nothing was found, and not every rewrite could be tried. */
export async function findRewrites(stored: OpenReproducer): Promise<OfferedRewrite[] | undefined> {
  const { config, session, lookup, settings, summary } = stored;
  const { start, pipeline, plan, printer } = config;
  const options = limitsForProofs(config, settings.limits);
  const subject =
    isGeneric(start) &&
    !rulesOf(config.wanted).isTimed &&
    isIreeTool(summary.tool) &&
    subjectOf(start, { ...config, pipelines: [pipeline], options });
  if (!subject) return undefined;
  const { program } = subject.original;
  const framework = await config.frameworks.of(program);
  const prover = await Prover.create({
    ...session,
    lookup,
    framework,
    reference: plan?.reference,
    tolerance: plan?.tolerance,
  });
  const cure = await new CureSearch(prover, subject).find();
  if (cure) return [await offerOf(cure, program, printer)];
  if (await worksWithFixedSizes(prover, subject)) return [FIXED_SIZES];
  return framework || !frameworkOf(program) ? [] : undefined;
}
