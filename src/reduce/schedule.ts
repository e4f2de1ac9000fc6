import type { Program } from "../mlir-edit/ir.ts";
import type { Subject } from "../mlir-edit/subject.ts";
import type { Oracle } from "./case.ts";
import type { Pass, Setting } from "./pass.ts";
import { Search } from "./search.ts";

export interface Schedule<P = Program> {
  /** These can remove ops. */
  readonly structure: readonly Pass<P>[];
  /** These make what is left simpler. */
  readonly polish: readonly Pass<P>[];
}

export interface ScheduleEvents {
  readonly onPass?: (pass: string) => void;
  readonly onBrokenPass?: (pass: string, error: unknown) => void;
}

/** Runs the passes until none helps. Polish waits for the structure to settle, because it is cheapest on few ops. */
export async function reduce<P extends Subject>(
  search: Search<P>,
  { structure, polish }: Schedule<P>,
  setting: Setting,
  events: ScheduleEvents = {},
): Promise<void> {
  const broken = new Set<Pass<P>>();

  async function helps(pass: Pass<P>): Promise<boolean> {
    if (broken.has(pass)) return false;
    const before = search.best;
    events.onPass?.(pass.name);
    try {
      await pass.run(search, setting);
    } catch (error) {
      if (search.isStopped) throw error;
      broken.add(pass);
      events.onBrokenPass?.(pass.name, error);
    }
    return search.best !== before;
  }

  /** Goes round until every pass has had a turn without effect. */
  async function settle(): Promise<void> {
    for (let turn = 0, idle = 0; idle < structure.length; turn++) {
      const pass = structure[turn % structure.length];
      idle = pass && (await helps(pass)) ? 0 : idle + 1;
    }
  }

  /** Lets these passes have their way unchecked, and spends one call on the outcome. */
  async function tryTogether(passes: readonly Pass<P>[]): Promise<void> {
    const { best, clues } = search;
    const agree: Oracle<P> = ({ inputs }, { needsControl }) =>
      Promise.resolve(needsControl ? { kind: "invalid" } : { kind: "same", clues, inputs });
    const unchecked = new Search(best, clues, agree, {
      width: () => 1,
      signal: new AbortController().signal,
    });
    // A pass that throws is reported when it has its own turn.
    for (const pass of passes) await pass.run(unchecked, setting).catch(() => undefined);
    events.onPass?.(passes.map(({ name }) => name).join("+"));
    await search.tryFirst([() => unchecked.best]);
  }

  for (let again = true; again;) {
    await settle();
    await tryTogether(polish.filter(({ trait }) => trait === "nearly-always-works"));
    for (const pass of polish) await helps(pass);
    again = false;
    for (const pass of structure.filter(({ trait }) => trait === "last-word")) again ||= await helps(pass);
  }
}
