import type { Pass } from "./pass.ts";
import type { Search } from "./search.ts";

export interface Schedule {
  /** These can remove ops. */
  readonly structure: readonly Pass[];
  /** These make what is left simpler. */
  readonly polish: readonly Pass[];
}

export interface ScheduleEvents {
  readonly onPass?: (pass: Pass) => void;
  readonly onBrokenPass?: (pass: Pass, error: unknown) => void;
}

/** Runs the passes until none helps. Polish waits for the structure to settle, because it is cheapest on few ops. */
export async function reduce(
  search: Search,
  { structure, polish }: Schedule,
  events: ScheduleEvents = {},
): Promise<void> {
  const broken = new Set<Pass>();

  async function helps(pass: Pass): Promise<boolean> {
    if (broken.has(pass)) return false;
    const before = search.best;
    events.onPass?.(pass);
    try {
      await pass.run(search);
    } catch (error) {
      if (search.isStopped) throw error;
      broken.add(pass);
      events.onBrokenPass?.(pass, error);
    }
    return search.best !== before;
  }

  /** Goes round until every pass has had a turn without effect. */
  async function settle(): Promise<boolean> {
    const before = search.best;
    for (let turn = 0, idle = 0; idle < structure.length; turn++) {
      const pass = structure[turn % structure.length];
      idle = pass && (await helps(pass)) ? 0 : idle + 1;
    }
    return search.best !== before;
  }

  await settle();
  do for (const pass of polish) await helps(pass);
  while (await settle());
}
