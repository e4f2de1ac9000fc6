/** This file has the core edit, which removes any set of ops and repairs the rest so that it is still valid. */
import { graphOf, type Graph } from "../ir/graph.ts";
import type { Id, Op, Program, Value } from "../ir/ir.ts";
import { positionsWhere } from "../ir/operands.ts";
import { isSetting } from "../ir/settings.ts";
import { hasSignature, hasTrait, isConstant, isFunction, isPure, isSupport } from "../ir/traits.ts";
import { isFloat, isInteger, isTensor } from "../ir/types.ts";
import { allOps, definitionsOf, inputsOf, rewrite, substituting, walk } from "../ir/walk.ts";
import { constantLike } from "./constants.ts";
import { argumentsOf, changeSignature } from "./signature.ts";
import { dropOrphans } from "./tidy.ts";

export interface CutOptions {
  /**
   * If true, ops that only make a shape, an index, a list or a small constant for other ops (see `isSupport`) may be
   * removed even when their users stay.
   */
  readonly cutSupport?: boolean;
  /** Returns true if a value of this type may become an argument of the entry function. */
  readonly canBeArgument?: (type: string) => boolean;
  /** If true, an argument stays when its last user goes. A failure may be about the signature, and not about the op. */
  readonly keepsArguments?: boolean;
  /** Replacements that the caller has already chosen, keyed by the id of the value that they replace. */
  readonly forwarded?: ReadonlyMap<Id, Value>;
}

/**
 * Removes ops and repairs their uses. A value whose producer is removed is replaced by a new argument, another value of
 * the same type, or a constant. If none of these is possible, or if the value is a setting (see `isSetting`), the
 * producer stays. A tensor that loses its last user is returned from the function, so that the compiler does not delete
 * it as dead code. Support ops, arguments, symbols and resources are removed with their last user.
 */
export function cut(program: Program, ids: Iterable<Id>, options: CutOptions = {}): Program {
  return dropOrphans(program, new Cut(program, ids, options).apply());
}

/** The replacement for a value whose producer is removed: a new argument, another value, or a new constant. */
type Repair = { argumentOf?: Op; replacement?: Value; constant?: Op };

class Cut {
  private readonly graph: Graph;
  private readonly asked: ReadonlySet<Id>;
  /** The ids of the ops that will be removed, including all ops nested in them. */
  private readonly gone = new Set<Id>();
  private readonly repairs = new Map<Id, Repair>();
  private readonly replacementIds = new Set<Id>();
  private readonly returned = new Set<Id>();
  private readonly entries: ReadonlySet<Op>;
  private withoutTensors?: Op[];
  /**
   * The return ops of the functions that nothing calls. If the producer of a value returned there is removed, the value
   * needs no replacement, because the function can simply stop returning it.
   */
  private readonly entryReturns: ReadonlySet<Op | undefined>;

  constructor(
    private readonly program: Program,
    ids: Iterable<Id>,
    private readonly options: CutOptions,
  ) {
    const graph = graphOf(program);
    this.graph = graph;
    this.entries = new Set(graph.ops.filter((op) => graph.isUncalledFunction(op)));
    this.entryReturns = new Set([...this.entries].map((entry) => graph.soleReturn(entry)));
    const removed = graph.find(ids).filter((op) => !graph.isTerminator(op));
    this.asked = new Set(removed.map((op) => op.id));
    walk(removed, (op) => void this.gone.add(op.id));
    this.keepNeededOps(removed.toSorted((a, b) => graph.order(b) - graph.order(a)));
    this.followLostUses();
  }

  apply(): Program {
    const replacements = new Map<Id, Value>();
    for (const [id, repair] of this.repairs) {
      const value = repair.replacement ?? repair.constant?.results[0];
      if (value) replacements.set(id, value);
    }
    const substitute = substituting(replacements);
    return rewrite(this.program, (op) => {
      if (this.gone.has(op.id)) return op.results.flatMap(({ id }) => this.repairs.get(id)?.constant ?? []);
      const original = hasSignature(op) ? this.graph.op(op.id) : undefined;
      return original && this.entries.has(original) ? this.repairSignature(op, original) : substitute(op);
    });
  }

  /**
   * Cancels the removal of each op whose results cannot be replaced. `removed` must list users before producers,
   * because keeping an op can make its producers needed in turn.
   */
  private keepNeededOps(removed: readonly Op[]): void {
    for (let settled = false; !settled;) {
      settled = true;
      this.repairs.clear();
      for (const op of removed) {
        if (!this.gone.has(op.id) || this.planRepairs(op)) continue;
        walk([op], (inner) => (inner === op || !this.asked.has(inner.id)) && this.gone.delete(inner.id));
        settled = false;
      }
    }
    for (const { replacement } of this.repairs.values())
      if (replacement) this.replacementIds.add(replacement.id);
  }

  private planRepairs(op: Op): boolean {
    const isNeeded = (result: Value): boolean =>
      this.options.forwarded?.has(result.id) ||
      this.graph.users(result).some((user) => !this.gone.has(user.id) && !this.entryReturns.has(user));
    const needed = op.results.filter(isNeeded);
    if (needed.length > 0 && isSupport(op) && !this.options.cutSupport) return false;
    const repairs = needed.map((result) => [result.id, this.repairFor(result, op)] as const);
    if (repairs.some(([, repair]) => !repair)) return false;
    for (const [id, repair] of repairs) if (repair) this.repairs.set(id, repair);
    return true;
  }

  private repairFor(value: Value, op: Op): Repair | undefined {
    const forwarded = this.options.forwarded?.get(value.id);
    if (forwarded) return { replacement: forwarded };
    if (isSetting(this.graph, value)) return undefined;
    const owner = this.graph.ancestors(op).find((ancestor) => !hasTrait(ancestor, "seesOuterValues"));
    const { canBeArgument = () => true } = this.options;
    const argument =
      owner && this.entries.has(owner) && canBeArgument(value.type) ? { argumentOf: owner } : undefined;
    if (argument && owner === this.graph.parent(op)) return argument;
    const replacement = this.operandLike(value, op) ?? this.earlierValueLike(value, op);
    if (replacement) return { replacement };
    const constant = argument || isConstant(op) ? undefined : constantLike(value.type, op);
    return argument ?? (constant && { constant });
  }

  /** Returns the nearest value of the same type that flows into `value` and is not being removed. */
  private operandLike(value: Value, op: Op): Value | undefined {
    const seen = new Set<Op>();
    for (let at: Op | undefined = op; at && !seen.has(at);) {
      seen.add(at);
      const operand: Value | undefined = at.operands.find(({ type }) => type === value.type);
      at = operand && this.graph.producer(operand);
      if (operand && !(at && this.asked.has(at.id))) return operand;
    }
    return undefined;
  }

  private earlierValueLike(value: Value, op: Op): Value | undefined {
    const { args = [], ops = [] } = this.graph.block(op) ?? {};
    const fits = ({ type }: Value): boolean => type === value.type;
    const argument = args.find(fits);
    if (argument) return argument;
    for (const earlier of ops) {
      if (earlier === op) break;
      const result = this.asked.has(earlier.id) ? undefined : earlier.results.find(fits);
      if (result) return result;
    }
    return undefined;
  }

  private followLostUses(): void {
    const lostUses = this.graph.find(this.gone).flatMap((op) => op.operands);
    for (let value = lostUses.pop(); value; value = lostUses.pop()) {
      const op = this.graph.producer(value);
      if (!op || this.gone.has(op.id) || op.results.some((result) => this.isUsed(result))) continue;
      if (isTensor(value.type) && !isSupport(op) && !isConstant(op) && this.canReturnFrom(op)) {
        this.returned.add(value.id);
      } else if (this.isLowLevelData(value, op)) {
        if (this.canReturnFrom(op) && isFunction(this.graph.parent(op) ?? op)) this.returned.add(value.id);
      } else if (isPure(op)) {
        walk([op], (inner) => void this.gone.add(inner.id));
        for (const input of inputsOf(op)) lostUses.push(input);
      }
    }
  }

  /**
   * Returns true for a computed scalar or vector in an entry function that has no tensors. Such a value is the
   * function's real data, so its op is kept when its users are removed, as an op that computes a tensor is.
   */
  private isLowLevelData({ type }: Value, op: Op): boolean {
    const isNumber = isInteger(type) || isFloat(type) || type.startsWith("vector<");
    if (!isNumber || isConstant(op) || this.options.canBeArgument?.(type) === false) return false;
    this.withoutTensors ??= [...this.entries].filter(
      (entry) =>
        !allOps([entry])
          .flatMap(definitionsOf)
          .some((each) => isTensor(each.type)),
    );
    return this.withoutTensors.some((entry) => this.graph.contains(entry, op));
  }

  private isUsed(value: Value): boolean {
    const { id } = value;
    return (
      this.replacementIds.has(id) ||
      this.returned.has(id) ||
      this.graph.users(value).some((user) => !this.gone.has(user.id))
    );
  }

  /** Only values from the entry block or from the return's own block are certain to be defined at the return. */
  private canReturnFrom(op: Op): boolean {
    const parent = this.graph.parent(op);
    const block = this.graph.block(op);
    const exit = parent && this.entries.has(parent) ? this.graph.soleReturn(parent) : undefined;
    return exit !== undefined && (block === parent?.regions[0]?.[0] || block === this.graph.block(exit));
  }

  private repairSignature(entry: Op, original: Op): Op {
    const { graph } = this;
    const values: Value[] = [];
    walk([original], (op) => void values.push(...op.results));
    const isGone = (value: Value): boolean => this.gone.has(graph.producer(value)?.id ?? -1);
    const becomesArgument = ({ id }: Value): boolean => this.repairs.get(id)?.argumentOf !== undefined;
    const isForwarded = ({ id }: Value): boolean => this.options.forwarded?.has(id) ?? false;
    return changeSignature(entry, {
      dropArguments: positionsWhere(
        argumentsOf(original),
        (arg) => !this.options.keepsArguments && graph.users(arg).length > 0 && !this.isUsed(arg),
      ),
      addArguments: values.filter(becomesArgument),
      dropResults: positionsWhere(
        graph.soleReturn(original)?.operands ?? [],
        (value) => isGone(value) && !isForwarded(value),
      ),
      addResults: values.filter(({ id }) => this.returned.has(id)),
    });
  }
}
