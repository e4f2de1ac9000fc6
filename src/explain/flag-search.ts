/** This module searches the compiler's flags for those with which a reproducer passes. */
import type { OracleConfig } from "../oracle/config.ts";
import { rulesOf } from "../oracle/kinds/index.ts";
import type { Explanation } from "../result/summary.ts";
import { withFlags, type Flag } from "../system/flags.ts";
import { plural } from "../system/text.ts";
import { targetIn, withFirstFlags, type Pipeline } from "../toolchains/pipeline.ts";
import type { Setting } from "../toolchains/toolchain.ts";
import { effectiveIn, groupsOf } from "./flag-groups.ts";
import { mapInTurn, verdictOn, type OpenReproducer, type Testable } from "./open-reproducer.ts";

/** While no flag has helped, this many are tried. */
const MAX_FLAGS = 72;
/** This many flags are tried if one of them helps, or if each try takes the whole limit on time or memory. */
const MIN_FLAGS = 24;
/**
 * Groups of flags are tried in rounds of this many, so that the point at which the search stops does not depend on
 * `--jobs`.
 */
const ROUND = 4;

export interface FlagSearch<T> {
  /** The failing pass. Flags that are related to it are tried first. */
  readonly pass?: string;
  /** The search stops after the round in which this many flags have helped. */
  readonly enough: number;
  /** Which settings to try. Default: all. */
  readonly isUsable?: (setting: Setting) => boolean;
  /** Tests a setting that changes the reproducer's outcome, and returns undefined if it does not help after all. */
  readonly tryAlone: (setting: Setting) => Promise<T | undefined>;
}

export async function workingFlags<T>(
  subject: Testable & Pick<OpenReproducer, "options">,
  { pass, enough, isUsable = () => true, tryAlone }: FlagSearch<T>,
): Promise<{ working: T[] } & Pick<Explanation, "flagsTried">> {
  const { wanted, start, pipeline } = subject.config;
  const clues = `${pass} ${wanted.kind} ${wanted.message}`;
  const known = pipeline[0].toolchain.workarounds?.(start.flags, subject.options, clues) ?? [];
  const settings = [...settingsOfReference(subject.config), ...known].filter(isUsable);
  const { limit, isTimed } = rulesOf(wanted);
  const groups = groupsOf(settings.slice(0, limit ? MIN_FLAGS : MAX_FLAGS));
  // A few timings are enough to pass over a flag, since `tryAlone` times in full any that seems to help.
  const hasEffect = async (some: readonly Setting[]): Promise<boolean> =>
    (await verdictOn(subject, start, withSettings(pipeline, some), { mayRecall: isTimed })) !== "same";
  const working: T[] = [];
  let count = 0;
  const isEnough = (): boolean => working.length >= (count < MIN_FLAGS ? enough : 1);
  while (groups.length > 0 && !isEnough()) {
    const round = await mapInTurn(subject, groups.splice(0, ROUND), async (group) => ({
      size: group.length,
      found: await Promise.all((await effectiveIn(group, hasEffect)).map(tryAlone)),
    }));
    count += round.reduce((sum, { size }) => sum + size, 0);
    for (const each of round.flatMap(({ found }) => found)) if (each !== undefined) working.push(each);
    // These rounds take long enough that silence would look like a hang.
    if (limit || isTimed) subject.session.notify(`Tried ${plural(count, "flag setting")}`);
  }
  return { working, flagsTried: { count, of: settings.length } };
}

/** If a slowdown's reference is the same compiler with other flags, those are the likeliest to restore the speed. */
function settingsOfReference({ wanted, plan, pipeline }: OracleConfig): Setting[] {
  const [own, other] = [pipeline[0], plan?.reference?.pipeline];
  if (
    !rulesOf(wanted).isTimed ||
    other?.[0].tool.path !== own.tool.path ||
    targetIn(other) !== targetIn(pipeline)
  )
    return [];
  const isNew = ({ words }: Flag): boolean => !own.flags.some((each) => each.words.join() === words.join());
  return other[0].flags.filter(isNew).map((flag) => ({ flag, silencesCheck: false, narrows: true }));
}

export function withSettings(pipeline: Pipeline, settings: readonly Setting[]): Pipeline {
  const added = settings.map(({ flag }) => flag);
  return withFirstFlags(pipeline, withFlags(pipeline[0].flags, added));
}
