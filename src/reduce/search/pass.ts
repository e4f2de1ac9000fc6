import type { CutOptions } from "../../mlir-edit/edits/cut.ts";
import { graphOf, type Graph } from "../../mlir-edit/ir/graph.ts";
import type { Id, Op, Program } from "../../mlir-edit/ir/ir.ts";
import type { Flag } from "../../system/flags.ts";
import type { Blame, Case } from "./case.ts";

/**
 * Makes a candidate from the best case, or returns undefined if the edit does not apply. The search calls an edit again
 * if the best case changes before the edit's turn. An edit must therefore be pure, and must look up its targets by id,
 * since they may have been removed by then.
 */
export type Edit<P = Program> = (best: Case<P>) => Case<P> | undefined;

export interface TryOptions {
  /**
   * Whether the edit can make the program invalid in a way that no verifier detects, so that the candidate needs an
   * extra check (see `TestRequest.needsControl`).
   */
  readonly needsControl?: boolean;
  /**
   * The search normally skips a candidate whose ops are a subset of a program that did not show the failure. If this
   * field is true, such a candidate is tested anyway.
   */
  readonly isExhaustive?: boolean;
}

/** The part of the search that a pass can use. An edit that makes nothing smaller is skipped without an oracle call. */
export interface SearchView<P = Program> {
  readonly best: Case<P>;
  readonly blame: Blame;
  /** Tries edits in order until one is accepted. */
  tryFirst(edits: Iterable<Edit<P>>, options?: TryOptions): Promise<boolean>;
  /** Tries every edit in order, each on top of those accepted before it. */
  tryEach(edits: Iterable<Edit<P>>, options?: TryOptions): Promise<boolean>;
}

/** Limits the chunks that a sweep tries. By default, a sweep tries chunks of every size. */
export interface ChunkLimits {
  /**
   * If true, the pass edits one item, such as an op, at a time, because it has already tried editing many at once on a
   * similar program.
   */
  readonly singly?: boolean;
  /** The sweep stops before it would split the targets into more chunks than this. */
  readonly maxChunks?: number;
}

/** What a pass may need to know about the command. */
export interface PassContext
  extends ChunkLimits, Pick<TryOptions, "isExhaustive">, Pick<CutOptions, "canBeArgument"> {
  /**
   * Returns true if a flag must not be dropped, for example because the command would then still fail once the bug is
   * fixed (see `Toolchain.isEssential`).
   */
  readonly isEssential?: (flag: Flag) => boolean;
  /** Whether the stage at this position of the pipeline may be left out. */
  readonly canDropStage?: (position: number) => boolean;
  /** This field is present if the tool is an opt tool, which runs compiler passes and prints the resulting program. */
  readonly opt?: {
    isPass(flag: Flag): boolean;
    apply(program: Program, flags: readonly Flag[]): Promise<Program | undefined>;
  };
}

/**
 * A pass proposes edits, and the search tests them. A pass keeps no state and does no I/O of its own. It should try its
 * largest edit first, and go over its targets only once, because the schedule repeats the passes for as long as any of
 * them makes progress.
 */
export interface Pass<P = Program> {
  readonly name: string;
  readonly description: string;
  /**
   * Tells the schedule to treat the pass specially:
   * - `opening`: the pass's candidates are small, however large the program is.
   * - `nearly-always-works`: the pass's edits are first tried all at once, together with those of other such passes.
   * - `removes-single-ops`: the pass runs again after the polish passes, so that no single op can be removed from the
   *   result.
   * - `runs-tools`: the pass makes its candidates with `PassContext.opt`, so they are never made speculatively.
   */
  readonly scheduling?: "opening" | "nearly-always-works" | "removes-single-ops" | "runs-tools";
  /** Names the passes of which this pass is a coarser form. `--only` and `--skip` for them apply to this pass too. */
  readonly variantOf?: readonly string[];
  run(search: SearchView<P>, context: PassContext): Promise<unknown>;
}

/** Makes an `Edit` that changes only the program of a case. */
export function editing<P = Program>(change: (program: P) => P | undefined): Edit<P> {
  return (best) => {
    const program = change(best.program);
    return program && { ...best, program };
  };
}

export type SweepOptions = TryOptions & ChunkLimits;

/** Applies an edit to all targets at once, then to halves, quarters and so on, without restarting after a success. */
export async function sweep<P, T>(
  search: SearchView<P>,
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

/** Runs a `sweep` whose targets are in the program, and whose edits change only the program. */
export function sweepProgram<P, T>(
  search: SearchView<P>,
  targetsOf: (program: P) => readonly T[],
  change: (program: P, chunk: ReadonlySet<T>) => P | undefined,
  options?: SweepOptions,
): Promise<void> {
  const apply = (chunk: readonly T[]): Edit<P> => editing((program) => change(program, new Set(chunk)));
  return sweep(search, ({ program }) => targetsOf(program), apply, options);
}

/**
 * Runs a `sweep` over the ops that satisfy `isTarget`. `change` receives the ops of a chunk that still exist and still
 * satisfy `isTarget`.
 */
export function sweepOps(
  search: SearchView,
  isTarget: (op: Op, graph: Graph) => unknown,
  change: (program: Program, ops: readonly Op[]) => Program | undefined,
  options?: SweepOptions,
): Promise<void> {
  const among = (ops: readonly Op[], graph: Graph): Op[] => ops.filter((op) => isTarget(op, graph));
  const targetsOf = (program: Program): Id[] => idsOf(among(graphOf(program).ops, graphOf(program)));
  const changeChunk = (program: Program, chunk: ReadonlySet<Id>): Program | undefined => {
    const ops = among(graphOf(program).find(chunk), graphOf(program));
    return ops.length > 0 ? change(program, ops) : undefined;
  };
  return sweepProgram(search, targetsOf, changeChunk, options);
}

/**
 * Tries each variant of each op in turn, such as each side of a branch. `change` receives the op as it is in the
 * current best case.
 */
export function tryEachVariant<V>(
  search: SearchView,
  variantsOf: (op: Op, graph: Graph) => readonly V[],
  change: (program: Program, op: Op, variant: V) => Program | undefined,
): Promise<boolean> {
  const graph = graphOf(search.best.program);
  const editOf = ({ id }: Op, variant: V): Edit =>
    editing((program) => {
      const op = graphOf(program).op(id);
      return op && change(program, op, variant);
    });
  return search.tryEach(
    graph.ops.flatMap((op) => variantsOf(op, graph).map((variant) => editOf(op, variant))),
  );
}

/** An empty program hardly ever fails, so an edit that empties the program is tried only if it removes a single op. */
export const unlessEmptied = (program: Program, removed: number): Program | undefined =>
  removed > 1 && graphOf(program).size === 0 ? undefined : program;

export const idsOf = (items: readonly { readonly id: Id }[]): Id[] => items.map(({ id }) => id);
