import type { Flag } from "../../system/flags.ts";
import type { Case } from "../search/case.ts";
import type { Pass } from "../search/pass.ts";
import { entriesOf, withEntries } from "./flags.ts";

export const advance: Pass = {
  name: "advance",
  scheduling: "runs-tools",
  description: "run the leading passes of an opt command, and take their output as the input",
  async run(search, { opt, isEssential }) {
    if (!opt) return;
    const { best } = search;
    for (const [leading, rest] of splits(best, (flag) => opt.isPass(flag))) {
      if (best.flags.some((each) => isEssential?.(each) && !rest.includes(each))) continue;
      const program = await opt.apply(best.program, leading);
      if (program && (await search.tryFirst([() => ({ ...best, program, flags: rest })]))) return;
    }
  },
};

/**
 * Lists each way to split the command's passes into leading ones to run in advance and the rest to keep in the command.
 * The split with the most leading passes comes first.
 */
function splits(
  best: Case,
  isPass: (flag: Flag) => boolean,
): (readonly [readonly Flag[], readonly Flag[]])[] {
  const entries = entriesOf(best);
  const passes = best.flags.filter(isPass);
  const except = (others: readonly Flag[]): Flag[] => best.flags.filter((flag) => !others.includes(flag));
  const cuts =
    entries.length > 0
      ? entries.map(
          (_, i) =>
            [
              withEntries(best, entries.slice(0, i)).flags,
              withEntries(best, entries.slice(i)).flags,
            ] as const,
        )
      : passes.map((_, i) => [except(passes.slice(i)), except(passes.slice(0, i))] as const);
  return cuts.slice(1).reverse();
}
