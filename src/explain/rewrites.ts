/** `explain` offers the rewrite that `--patch` would try first, so that an issue has it for whoever meets the bug next. */
import { rulesOf } from "../oracle/kinds/index.ts";
import type { OfferedRewrite } from "../result/summary.ts";
import { offerOf } from "../rewrite/offer.ts";
import { FIXED_SIZES, worksWithFixedSizes } from "../rewrite/reproducer.ts";
import { CureSearch } from "../rewrite/search.ts";
import { frameworkOf } from "../toolchains/frameworks/frameworks.ts";
import type { OpenReproducer } from "./open-reproducer.ts";
import type { Proving } from "./proving.ts";

/** The result is undefined if nothing was found, and not every rewrite could be tried. */
export async function findRewrites(
  { config: { wanted, printer } }: OpenReproducer,
  proving: Proving | undefined,
): Promise<OfferedRewrite[] | undefined> {
  if (!proving || rulesOf(wanted).isTimed) return undefined;
  const { prover, subject } = proving;
  const { program } = subject.original;
  const cure = await new CureSearch(prover, subject).find();
  if (cure) return [await offerOf(cure, program, printer)];
  if (await worksWithFixedSizes(prover, subject)) return [FIXED_SIZES];
  return prover.config.framework || !frameworkOf(program) ? [] : undefined;
}
