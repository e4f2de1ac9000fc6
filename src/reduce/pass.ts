import type { Program } from "../mlir-edit/ir.ts";
import type { Case, Clues } from "./case.ts";

/**
 * Makes a candidate from the best case, or nothing if it does not apply. It is called again when the best case
 * changes under it, so it must be pure, and must find its targets by id: they may be gone by then.
 */
export type Edit = (best: Case) => Case | undefined;

export interface TryOptions {
  /** See `Question.needsControl`. */
  readonly needsControl?: boolean;
}

/** All that a pass sees of the search. Edits that make nothing smaller cost no call. */
export interface Proposals {
  readonly best: Case;
  readonly clues: Clues;
  /** Tries edits in order until one is accepted. */
  tryFirst(edits: Iterable<Edit>, options?: TryOptions): Promise<boolean>;
  /** Tries every edit in order, each on top of those accepted before it. */
  tryEach(edits: Iterable<Edit>, options?: TryOptions): Promise<boolean>;
}

/**
 * A pass proposes and the search decides. It does no I/O and keeps no state. It tries its boldest edit first,
 * and goes over its targets once: the schedule repeats it for as long as anything helps.
 */
export interface Pass {
  readonly name: string;
  readonly description: string;
  run(search: Proposals): Promise<unknown>;
}

/** An edit of the program alone. */
export function editing(change: (program: Program) => Program | undefined): Edit {
  return (best) => {
    const program = change(best.program);
    return program && { ...best, program };
  };
}

/** Applies an edit to all targets at once, then to halves, quarters and so on, without restarting after a success. */
export async function sweep<T>(
  search: Proposals,
  targetsOf: (best: Case) => readonly T[],
  apply: (chunk: readonly T[]) => Edit,
  options?: TryOptions,
): Promise<void> {
  for (let size = Infinity; size > 1;) {
    const targets = targetsOf(search.best);
    if (targets.length === 0) return;
    size = size === Infinity ? targets.length : Math.ceil(Math.min(size, targets.length) / 2);
    const starts = Array.from({ length: Math.ceil(targets.length / size) }, (_, i) => i * size);
    await search.tryEach(
      starts.map((start) => apply(targets.slice(start, start + size))),
      options,
    );
  }
}
