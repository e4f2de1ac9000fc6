import type { CutOptions } from "../../mlir-edit/edits/cut.ts";
import { graphOf, type Graph } from "../../mlir-edit/ir/graph.ts";
import type { Id, Op, Program } from "../../mlir-edit/ir/ir.ts";
import type { Flag } from "../../system/flags.ts";
import type { Blame, Case } from "./case.ts";

/**
 * Makes a candidate from the best case, or nothing if it does not apply. It is called again when the best case
 * changes under it, so it must be pure, and must find its targets by id: they may be gone by then.
 */
export type Edit<P = Program> = (best: Case<P>) => Case<P> | undefined;

export interface TryOptions {
  /** See `Question.needsControl`. */
  readonly needsControl?: boolean;
}

/** All that a pass sees of the search. Edits that make nothing smaller cost no call. */
export interface Proposals<P = Program> {
  readonly best: Case<P>;
  readonly blame: Blame;
  /** Tries edits in order until one is accepted. */
  tryFirst(edits: Iterable<Edit<P>>, options?: TryOptions): Promise<boolean>;
  /** Tries every edit in order, each on top of those accepted before it. */
  tryEach(edits: Iterable<Edit<P>>, options?: TryOptions): Promise<boolean>;
}

/** Which chunks a sweep tries. By default, all of them. */
export interface ChunkLimits {
  /** The pass has tried chunks on much the same program, so only single targets are worth a call. */
  readonly singly?: boolean;
  /** Stop before the chunks get more numerous than this. */
  readonly maxChunks?: number;
}

/** What a pass may need to know about the command. */
export interface PassContext extends ChunkLimits, Pick<CutOptions, "canPass"> {
  /** Without these the command would be wrong, and would still fail once the bug is fixed. */
  readonly isEssential?: (flag: Flag) => boolean;
  /** Present when the tool is one that runs passes and prints the program. */
  readonly opt?: {
    isPass(flag: Flag): boolean;
    apply(program: Program, flags: readonly Flag[]): Promise<Program | undefined>;
  };
}

/**
 * A pass proposes and the search decides. It does no I/O and keeps no state. It tries its boldest edit first,
 * and goes over its targets once: the schedule repeats it for as long as anything helps.
 */
export interface Pass<P = Program> {
  readonly name: string;
  readonly description: string;
  /**
   * - `opening`: its candidates are small, however large the program.
   * - `nearly-always-works`: its boldest edit is first tried together with those of the others like it.
   * - `removes-single-ops`: it removes single ops, so it runs once more after the polish.
   * - `runs-tools`: it makes its candidates with `Setting.opt`, so they are never made on a guess.
   */
  readonly trait?: "opening" | "nearly-always-works" | "removes-single-ops" | "runs-tools";
  /** It is a bolder form of these passes, so `--only` and `--skip` of those apply to it too. */
  readonly variantOf?: readonly string[];
  run(search: Proposals<P>, context: PassContext): Promise<unknown>;
}

/** An edit of the program alone. */
export function editing<P = Program>(change: (program: P) => P | undefined): Edit<P> {
  return (best) => {
    const program = change(best.program);
    return program && { ...best, program };
  };
}

export type SweepOptions = TryOptions & ChunkLimits;

/** Applies an edit to all targets at once, then to halves, quarters and so on, without restarting after a success. */
export async function sweep<P, T>(
  search: Proposals<P>,
  targetsOf: (best: Case<P>) => readonly T[],
  apply: (chunk: readonly T[]) => Edit<P>,
  options?: SweepOptions,
): Promise<void> {
  for (let size = options?.singly ? 2 : Infinity; size > 1;) {
    const targets = targetsOf(search.best);
    if (targets.length === 0) return;
    size = size === Infinity ? targets.length : Math.ceil(Math.min(size, targets.length) / 2);
    const starts = Array.from({ length: Math.ceil(targets.length / size) }, (_, i) => i * size);
    if (starts.length > (options?.maxChunks ?? Infinity)) return;
    await search.tryEach(
      starts.map((start) => apply(targets.slice(start, start + size))),
      options,
    );
  }
}

/** A `sweep` over the ops for which `isTarget` holds. `change` gets those of a chunk for which it still does. */
export function sweepOps(
  search: Proposals,
  isTarget: (op: Op, graph: Graph) => unknown,
  change: (program: Program, ops: readonly Op[]) => Program | undefined,
  options?: SweepOptions,
): Promise<void> {
  const among = (ops: readonly Op[], graph: Graph): Op[] => ops.filter((op) => isTarget(op, graph));
  return sweep(
    search,
    ({ program }) => idsOf(among(graphOf(program).ops, graphOf(program))),
    (chunk) =>
      editing((program) => {
        const ops = among(graphOf(program).find(chunk), graphOf(program));
        return ops.length > 0 ? change(program, ops) : undefined;
      }),
    options,
  );
}

/** An edit of one op, for as long as it is there. */
export function editingOp({ id }: Op, change: (program: Program, op: Op) => Program | undefined): Edit {
  return editing((program) => {
    const op = graphOf(program).op(id);
    return op && change(program, op);
  });
}

/** Hardly any failure is left with no op at all, so that is tried only for the last one. */
export const unlessEmptied = (program: Program, removed: number): Program | undefined =>
  removed > 1 && graphOf(program).size === 0 ? undefined : program;

export const idsOf = (items: readonly { readonly id: Id }[]): Id[] => items.map(({ id }) => id);
