import type { Block, Id, Op, Program, Value } from "./ir.ts";
import { attributeText, symbolsIn, withAliases } from "./mentions.ts";
import {
  hasSignature,
  hasTrait,
  isBoilerplate,
  isModule,
  isOfKnownDialect,
  leavesFunction,
  symbolName,
} from "./traits.ts";
import { allOps } from "./walk.ts";

const graphs = new WeakMap<Program, Graph>();

export function graphOf(program: Program): Graph {
  const graph = graphs.get(program) ?? new Graph(program);
  graphs.set(program, graph);
  return graph;
}

interface Place {
  readonly op: Op;
  readonly parent?: Op;
  readonly block?: Block;
  /** `order` is the op's index in `Graph.ops`, and `end` is the index after the last op nested in it. */
  readonly order: number;
  end: number;
}

/**
 * Indexes one version of a program: the parent of each op, the definition and uses of each value, and symbol
 * references.
 */
export class Graph {
  /** Every op of the program. A parent comes before the ops nested in it. */
  readonly ops: Op[] = [];
  private readonly places = new Map<Id, Place>();
  private readonly producers = new Map<Id, Op>();
  private readonly consumers = new Map<Id, Op[]>();
  /** These indexes are built on first use, because most candidates need none of them. */
  private mentions?: Map<string, Op[]>;
  private symbols?: Map<string, Op[]>;
  private readonly mentionsByOwner = new Map<Op, Map<string, Op[]>>();
  private opCount?: number;

  constructor(private readonly program: Program) {
    for (const op of program.ops) this.add(op);
  }

  /** The number of ops, including nested ones. Modules, functions and their returns are not counted. */
  get size(): number {
    return (this.opCount ??= this.ops.reduce((count, op) => count + Number(!isBoilerplate(op)), 0));
  }

  /** Returns the op with this id in this version of the program, or undefined if it has been removed. */
  op(id: Id): Op | undefined {
    return this.places.get(id)?.op;
  }

  find(ids: Iterable<Id>): Op[] {
    return [...ids].flatMap((id) => this.op(id) ?? []);
  }

  order(op: Op): number {
    return this.places.get(op.id)?.order ?? -1;
  }

  parent(op: Op): Op | undefined {
    return this.places.get(op.id)?.parent;
  }

  block(op: Op): Block | undefined {
    return this.places.get(op.id)?.block;
  }

  /** Returns the ops that enclose `op`, innermost first. */
  ancestors(op: Op): Op[] {
    const found: Op[] = [];
    for (let at = this.parent(op); at; at = this.parent(at)) found.push(at);
    return found;
  }

  /** Returns the outermost enclosing op that is not a module: the op's function, initializer or executable. */
  ownerOf(op: Op): Op | undefined {
    return this.ancestors(op).findLast((ancestor) => !isModule(ancestor));
  }

  /** Returns true if `inner` is nested in `outer`, or is `outer` itself. */
  contains(outer: Op, inner: Op): boolean {
    const place = this.places.get(outer.id);
    const order = this.order(inner);
    return place !== undefined && place.order <= order && order < place.end;
  }

  /** Returns the op that defines the value, or undefined for a block argument. */
  producer(value: Value): Op | undefined {
    return this.producers.get(value.id);
  }

  users(value: Value): readonly Op[] {
    return this.consumers.get(value.id) ?? [];
  }

  isTerminator(op: Op): boolean {
    const { parent, block } = this.places.get(op.id) ?? {};
    if (!parent || block?.ops.at(-1) !== op) return false;
    if (op.results.length > 0 || hasTrait(parent, "noTerminator") || symbolName(op) !== undefined)
      return false;
    return (
      isOfKnownDialect(op.name) ||
      isOfKnownDialect(parent.name) ||
      op.successors.length > 0 ||
      hasTrait(op, "terminator")
    );
  }

  /** The symbols with this name, in any scope. */
  symbolsNamed(name: string | undefined): readonly Op[] {
    this.symbols ??= indexBy(this.ops, (op) => [symbolName(op) ?? []].flat());
    return this.symbols.get(name ?? "") ?? [];
  }

  /** Returns the ops outside a symbol that mention its name. Scopes are ignored, so the list may have too many ops. */
  referrers(symbol: Op): Op[] {
    return this.mentionsOf(symbol).filter((op) => !this.contains(symbol, op));
  }

  hasReferrers(symbol: Op): boolean {
    return this.mentionsOf(symbol).some((op) => !this.contains(symbol, op));
  }

  /**
   * Works like `referrers`, but respects scopes. Symbols in different executables can have the same name, so an op
   * outside the executable counts only if it names the executable too.
   */
  referrersInScope(symbol: Op): Op[] {
    const owner = this.ownerOf(symbol);
    if (!owner || !symbolName(owner)) return this.referrers(symbol);
    const mentions =
      this.mentionsByOwner.get(owner) ??
      indexBy([...allOps([owner]), ...new Set(this.referrers(owner))], (op) => this.symbolsUsedBy(op));
    this.mentionsByOwner.set(owner, mentions);
    return (mentions.get(symbolName(symbol) ?? "") ?? []).filter((op) => !this.contains(symbol, op));
  }

  symbolsUsedBy(op: Op): string[] {
    return symbolsIn(withAliases(attributeText(op), this.program.aliases));
  }

  /** Returns true if only modules enclose the op, which means that it is not part of a function or an executable. */
  isTopLevel(op: Op): boolean {
    return this.ancestors(op).every(isModule);
  }

  /** Works like `isTopLevel`, but the enclosing modules may be of any dialect. */
  isInModules(op: Op): boolean {
    return this.ancestors(op).every((each) => hasTrait(each, "container"));
  }

  /** Returns true if the op is a function that nothing calls, whose signature may therefore change freely. */
  isUncalledFunction(op: Op): boolean {
    return hasSignature(op) && !!op.regions[0]?.length && this.isInModules(op) && !this.hasReferrers(op);
  }

  /** Returns the return op of an entry function, or undefined unless the function has exactly one. */
  soleReturn(entry: Op): Op | undefined {
    const returns = (entry.regions[0] ?? []).flatMap((block) => block.ops.slice(-1)).filter(leavesFunction);
    return returns.length === 1 ? returns[0] : undefined;
  }

  private add(op: Op, parent?: Op, block?: Block): void {
    const place = { op, parent, block, order: this.ops.push(op) - 1, end: 0 };
    this.places.set(op.id, place);
    for (const result of op.results) this.producers.set(result.id, op);
    for (const operand of op.operands) append(this.consumers, operand.id, op);
    for (const region of op.regions) {
      for (const inner of region) for (const child of inner.ops) this.add(child, op, inner);
    }
    place.end = this.ops.length;
  }

  private mentionsOf(symbol: Op): readonly Op[] {
    this.mentions ??= indexBy(this.ops, (op) => this.symbolsUsedBy(op));
    return this.mentions.get(symbolName(symbol) ?? "") ?? [];
  }
}

/** Lists each item under each of its keys. */
export function indexBy<K, V>(items: Iterable<V>, keysOf: (item: V) => Iterable<K>): Map<K, V[]> {
  const index = new Map<K, V[]>();
  for (const item of items) for (const key of keysOf(item)) append(index, key, item);
  return index;
}

export function append<K, V>(groups: Map<K, V[]>, key: K, item: V): void {
  const group = groups.get(key);
  if (group) group.push(item);
  else groups.set(key, [item]);
}
