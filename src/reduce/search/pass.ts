import type { CutOptions } from "../../mlir-edit/edits/cut.ts";
import { graphOf, type Graph } from "../../mlir-edit/ir/graph.ts";
import type { Id, Op, Program } from "../../mlir-edit/ir/ir.ts";
import type { Flag } from "../../system/flags.ts";
import type { Blame, Case } from "./case.ts";

/**
 * Makes a candidate from the best case, or undefined if it does not apply. It is called again when the best case
 * changes under it, so it must be pure, and must find its targets by id: they may be gone by then.
 */
export type Edit<P = Program> = (best: Case<P>) => Case<P> | undefined;

export interface TryOptions {
  /** See `TestRequest.needsControl`. */
  readonly needsControl?: boolean;
  /** Test even a candidate that is a part of a rejected one. */
  readonly isExhaustive?: boolean;
}

/** All that a pass sees of the search. Edits that make nothing smaller cost no call. */
export interface SearchView<P = Program> {
  readonly best: Case<P>;
  readonly blame: Blame;
  /** Tries edits in order until one is accepted. */
  tryFirst(edits: Iterable<Edit<P>>, options?: TryOptions): Promise<boolean>;
  /** Tries every edit in order, each on top of those accepted before it. */
  tryEach(edits: Iterable<Edit<P>>, options?: TryOptions): Promise<boolean>;
}

/** Which chunks a sweep tries. By default, all of them. */
export interface ChunkLimits {
  /** Skip chunks and try only single targets, because the pass has tried chunks on much the same program. */
  readonly singly?: boolean;
  /** Stop before the chunks get more numerous than this. */
  readonly maxChunks?: number;
}

/** What a pass may need to know about the command. */
export interface PassContext
  extends ChunkLimits, Pick<TryOptions, "isExhaustive">, Pick<CutOptions, "canBeArgument"> {
  /** See `Toolchain.isEssential`. */
  readonly isEssential?: (flag: Flag) => boolean;
  /** Present when the tool is one that runs passes and prints the program. */
  readonly opt?: {
    isPass(flag: Flag): boolean;
    apply(program: Program, flags: readonly Flag[]): Promise<Program | undefined>;
  };
}

/**
 * A pass proposes edits, and the search tests them. It keeps no state and does no I/O of its own. It tries its largest edit first,
 * and goes over its targets once: the schedule repeats it for as long as anything helps.
 */
export interface Pass<P = Program> {
  readonly name: string;
  readonly description: string;
  /**
   * - `opening`: its candidates are small, however large the program.
   * - `nearly-always-works`: its edits are first tried all at once, together with those of other such passes.
   * - `removes-single-ops`: it runs once more after the polish, so that no single op can go from the result.
   * - `runs-tools`: it makes its candidates with `PassContext.opt`, so they are never made speculatively.
   */
  readonly scheduling?: "opening" | "nearly-always-works" | "removes-single-ops" | "runs-tools";
  /** It is a coarser form of these passes, so `--only` and `--skip` of those apply to it too. */
  readonly variantOf?: readonly string[];
  run(search: SearchView<P>, context: PassContext): Promise<unknown>;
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

/** A `sweep` whose targets are in the program, and whose edits change only that. */
export function sweepProgram<P, T>(
  search: SearchView<P>,
  targetsOf: (program: P) => readonly T[],
  change: (program: P, chunk: ReadonlySet<T>) => P | undefined,
  options?: SweepOptions,
): Promise<void> {
  const apply = (chunk: readonly T[]): Edit<P> => editing((program) => change(program, new Set(chunk)));
  return sweep(search, ({ program }) => targetsOf(program), apply, options);
}

/** A `sweep` over the ops for which `isTarget` holds. `change` gets those of a chunk for which it still does. */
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

/** Tries each op's variants in turn, such as the sides of a branch. `change` gets the op as it is by then. */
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

/** An empty program hardly ever fails, so an edit that leaves one is tried only if it removes a single op. */
export const unlessEmptied = (program: Program, removed: number): Program | undefined =>
  removed > 1 && graphOf(program).size === 0 ? undefined : program;

export const idsOf = (items: readonly { readonly id: Id }[]): Id[] => items.map(({ id }) => id);
