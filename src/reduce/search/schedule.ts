import type { Program } from "../../mlir-edit/ir/ir.ts";
import type { Module } from "../../mlir-edit/module.ts";
import type { Oracle } from "./case.ts";
import { forecastOf, type PassTurn } from "./lookahead.ts";
import type { Pass, PassContext } from "./pass.ts";
import { Search } from "./search.ts";
import { opCount } from "./size.ts";

export interface Schedule<P = Program> {
  /** The passes that can remove ops. */
  readonly structure: readonly Pass<P>[];
  /** The passes that simplify the ops that remain. */
  readonly polish: readonly Pass<P>[];
}

export interface ScheduleEvents<P> {
  readonly onPass?: (pass: Pass<P>) => Promise<void> | void;
  /** Called when a pass throws an error that the search tolerates. That pass is not run again. */
  readonly onBrokenPass?: (pass: Pass<P>, error: unknown) => void;
}

/**
 * A pass tries chunks again only after the program has shrunk to this share of the size that it had after the pass's
 * last run. Until then, the pass tries only single targets.
 */
const MUCH_CHANGED = 0.75;

/**
 * Once the program is down to this many ops, most attempts to remove more are rejected. The simplifications that nearly
 * always succeed are then applied, without waiting for the op-removing passes to finish.
 */
const NEARLY_DONE = 12;

/** Runs the passes until none makes progress. The polish passes come last, because they are cheapest on few ops. */
export async function runSchedule<P extends Module>(
  search: Search<P>,
  { structure, polish }: Schedule<P>,
  context: PassContext,
  events: ScheduleEvents<P> = {},
): Promise<void> {
  const cleanUpPasses = [...structure, ...polish].filter(
    ({ scheduling }) => scheduling === "nearly-always-works",
  );
  const cleanUp = combined(cleanUpPasses, (error) => search.rethrowUnlessTolerated(error));
  const finalPasses = structure
    .filter(({ scheduling }) => scheduling === "removes-single-ops")
    .map(exhaustive);
  const broken = new Set<string>();
  const opsLeftBy = new Map<string, number>();

  function turnOf(pass: Pass<P>): PassTurn<P> {
    return (proposals) => {
      const singly = opCount(proposals.best) > MUCH_CHANGED * (opsLeftBy.get(pass.name) ?? Infinity);
      return broken.has(pass.name) ? Promise.resolve() : pass.run(proposals, { ...context, singly });
    };
  }

  /** Runs one pass, and returns true if it improved the best case. */
  async function runPass(pass: Pass<P>, upcoming: readonly Pass<P>[]): Promise<boolean> {
    const before = search.best;
    await events.onPass?.(pass);
    search.forecast = forecastOf(
      [pass, ...upcoming].filter(({ scheduling }) => scheduling !== "runs-tools").map(turnOf),
    );
    try {
      await turnOf(pass)(search);
    } catch (error) {
      search.rethrowUnlessTolerated(error);
      broken.add(pass.name);
      events.onBrokenPass?.(pass, error);
    }
    opsLeftBy.set(pass.name, opCount(search.best));
    return search.best !== before;
  }

  /** Runs the op-removing passes in rotation, until each has had a turn since the last improvement. */
  async function runStructure(): Promise<void> {
    for (let turn = 0, idle = 0; idle < structure.length; turn++) {
      const [pass, ...others] = rotated(structure, turn);
      if (!pass) return;
      // Apply the simplifications that nearly always succeed early, because they change the text of every later
      // candidate. If they came afterwards, candidates that were already rejected would look new and be tested again.
      const isDue = turn > 0 && !opsLeftBy.has(cleanUp.name) && opCount(search.best) <= NEARLY_DONE;
      if (isDue && (await runPass(cleanUp, [pass, ...others]))) idle = 0;
      idle = (await runPass(pass, [...others, cleanUp, ...polish])) ? 0 : idle + 1;
    }
  }

  /** Runs each pass once, and returns true if any of them improved the best case. */
  async function runOnce(passes: readonly Pass<P>[], after: readonly Pass<P>[]): Promise<boolean> {
    const before = search.best;
    for (const [i, pass] of passes.entries()) await runPass(pass, [...passes.slice(i + 1), ...after]);
    return search.best !== before;
  }

  try {
    do {
      await runStructure();
      await runOnce([cleanUp, ...polish], finalPasses);
    } while (await runOnce(finalPasses, []));
  } finally {
    await search.stopLookahead();
  }
}

const exhaustive = <P>(pass: Pass<P>): Pass<P> => ({
  ...pass,
  run: (search, context) => pass.run(search, { ...context, isExhaustive: true }),
});

const rotated = <T>(items: readonly T[], by: number): T[] => [
  ...items.slice(by % items.length),
  ...items.slice(0, by % items.length),
];

/**
 * Combines passes into one pass, which applies all of their edits without testing them and then tests the outcome once.
 */
function combined<P extends Module>(passes: readonly Pass<P>[], onError: (error: unknown) => void): Pass<P> {
  return {
    name: passes.map(({ name }) => name).join("+"),
    description: "all at once",
    async run(search, context) {
      const { best, blame } = search;
      const acceptAll: Oracle<P> = ({ inputs }, { needsControl }) =>
        Promise.resolve(needsControl ? { kind: "invalid" } : { kind: "same", blame, inputs });
      const unchecked = new Search(best, blame, acceptAll, {
        width: () => 1,
        signal: new AbortController().signal,
      });

      for (const pass of passes) await pass.run(unchecked, context).catch(onError);
      await search.tryFirst([() => unchecked.best]);
    },
  };
}
