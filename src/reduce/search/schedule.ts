import type { Program } from "../../mlir-edit/ir/ir.ts";
import type { Module } from "../../mlir-edit/module.ts";
import type { Oracle } from "./case.ts";
import { forecastOf, type PassTurn } from "./lookahead.ts";
import type { Pass, PassContext } from "./pass.ts";
import { Search } from "./search.ts";
import { opCount } from "./size.ts";

export interface Schedule<P = Program> {
  /** These can remove ops. */
  readonly structure: readonly Pass<P>[];
  /** These make what is left simpler. */
  readonly polish: readonly Pass<P>[];
}

export interface ScheduleEvents<P> {
  readonly onPass?: (pass: Pass<P>) => Promise<void> | void;
  readonly onBrokenPass?: (pass: Pass<P>, error: unknown) => void;
}

/** Chunks are tried again only once the program has shrunk to this share of what the pass left. */
const MUCH_CHANGED = 0.75;

/** With so few ops left, most candidates are rejected. */
const NEARLY_DONE = 12;

/** Runs the passes until none helps. Polish waits for the structure to settle, because it is cheapest on few ops. */
export async function runSchedule<P extends Module>(
  search: Search<P>,
  { structure, polish }: Schedule<P>,
  context: PassContext,
  events: ScheduleEvents<P> = {},
): Promise<void> {
  const cleanUp = combined([...structure, ...polish].filter(({ trait }) => trait === "nearly-always-works"));
  const finalPasses = structure.filter(({ trait }) => trait === "removes-single-ops");
  const broken = new Set<Pass<P>>();
  const opsLeftBy = new Map<Pass<P>, number>();

  function turnOf(pass: Pass<P>): PassTurn<P> {
    return (proposals) => {
      const singly = opCount(proposals.best) > MUCH_CHANGED * (opsLeftBy.get(pass) ?? Infinity);
      return broken.has(pass) ? Promise.resolve() : pass.run(proposals, { ...context, singly });
    };
  }

  async function helps(pass: Pass<P>, upcoming: readonly Pass<P>[]): Promise<boolean> {
    const before = search.best;
    await events.onPass?.(pass);
    search.forecast = forecastOf(
      [pass, ...upcoming].filter(({ trait }) => trait !== "runs-tools").map(turnOf),
    );
    try {
      await turnOf(pass)(search);
    } catch (error) {
      if (search.isStopped) throw error;
      broken.add(pass);
      events.onBrokenPass?.(pass, error);
    }
    opsLeftBy.set(pass, opCount(search.best));
    return search.best !== before;
  }

  /** Goes round until every pass has had a turn without effect. */
  async function settle(): Promise<void> {
    for (let turn = 0, idle = 0; idle < structure.length; turn++) {
      const [pass, ...others] = rotated(structure, turn);
      if (!pass) return;
      // Early, since it changes the text of every candidate, and those that were rejected would look new after it.
      const isDue = turn > 0 && !opsLeftBy.has(cleanUp) && opCount(search.best) <= NEARLY_DONE;
      if (isDue && (await helps(cleanUp, [pass, ...others]))) idle = 0;
      idle = (await helps(pass, [...others, cleanUp, ...polish])) ? 0 : idle + 1;
    }
  }

  /** Returns whether any helped. */
  async function runOnce(passes: readonly Pass<P>[], after: readonly Pass<P>[]): Promise<boolean> {
    const before = search.best;
    for (const [i, pass] of passes.entries()) await helps(pass, [...passes.slice(i + 1), ...after]);
    return search.best !== before;
  }

  try {
    do {
      await settle();
      await runOnce([cleanUp, ...polish], finalPasses);
    } while (await runOnce(finalPasses, []));
  } finally {
    await search.stopLookahead();
  }
}

const rotated = <T>(items: readonly T[], by: number): T[] => [
  ...items.slice(by % items.length),
  ...items.slice(0, by % items.length),
];

/** Lets these passes have their way unchecked, and spends one call on the outcome. */
function combined<P extends Module>(passes: readonly Pass<P>[]): Pass<P> {
  return {
    name: passes.map(({ name }) => name).join("+"),
    description: "all at once",
    async run(search, context) {
      const { best, blame } = search;
      const agree: Oracle<P> = ({ inputs }, { needsControl }) =>
        Promise.resolve(needsControl ? { kind: "invalid" } : { kind: "same", blame, inputs });
      const unchecked = new Search(best, blame, agree, {
        width: () => 1,
        signal: new AbortController().signal,
      });
      // A pass that throws is reported when it has its own turn.
      for (const pass of passes) await pass.run(unchecked, context).catch(() => undefined);
      await search.tryFirst([() => unchecked.best]);
    },
  };
}
