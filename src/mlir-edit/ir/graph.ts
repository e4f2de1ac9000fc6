import type { Block, Id, Op, Program, Value } from "./ir.ts";
import { attributeText, symbolsIn, withAliases } from "./mentions.ts";
import { hasTrait, isBoilerplate, isFunction, isModule, isReturn, symbolName } from "./traits.ts";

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
  /** Position in `Graph.ops`, and the position after the last op inside it. */
  readonly order: number;
  end: number;
}

/** The links of one version of a program: parents, uses and definitions, and mentions of symbols. */
export class Graph {
  /** Every op, parents first. */
  readonly ops: Op[] = [];
  private readonly places = new Map<Id, Place>();
  private readonly producers = new Map<Id, Op>();
  private readonly consumers = new Map<Id, Op[]>();
  private mentions?: Map<string, Op[]>;
  private readonly program: Program;

  constructor(program: Program) {
    this.program = program;
    for (const op of program.ops) this.add(op);
  }

  /** Nested ops count; modules, functions and their returns do not. */
  get size(): number {
    return this.ops.reduce((count, op) => count + Number(!isBoilerplate(op)), 0);
  }

  /** This version of an op, if it is still there. */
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

  /** Innermost first. */
  ancestors(op: Op): Op[] {
    const found: Op[] = [];
    for (let at = this.parent(op); at; at = this.parent(at)) found.push(at);
    return found;
  }

  /** An op contains itself. */
  contains(outer: Op, inner: Op): boolean {
    const place = this.places.get(outer.id);
    const order = this.order(inner);
    return place !== undefined && place.order <= order && order < place.end;
  }

  /** Nothing for a block argument. */
  producer(value: Value): Op | undefined {
    return this.producers.get(value.id);
  }

  users(value: Value): readonly Op[] {
    return this.consumers.get(value.id) ?? [];
  }

  isTerminator(op: Op): boolean {
    const { parent, block } = this.places.get(op.id) ?? {};
    if (!parent || block?.ops.at(-1) !== op) return false;
    return op.results.length === 0 && !hasTrait(parent, "noTerminator") && symbolName(op) === undefined;
  }

  /** The ops outside a symbol that mention its name. Scopes are ignored, so this errs towards too many. */
  referrers(symbol: Op): Op[] {
    this.mentions ??= this.findMentions();
    return (this.mentions.get(symbolName(symbol) ?? "") ?? []).filter((op) => !this.contains(symbol, op));
  }

  symbolsUsedBy(op: Op): string[] {
    return symbolsIn(withAliases(attributeText(op), this.program.aliases));
  }

  /** Whether an op stands directly in the file's modules, and so is not part of a function or an executable. */
  isTopLevel(op: Op): boolean {
    return this.ancestors(op).every(isModule);
  }

  /** Whether it is a function that nothing calls, so that its signature may change freely. */
  isEntry(op: Op): boolean {
    return (
      isFunction(op) &&
      op.regions[0]?.[0] !== undefined &&
      this.isTopLevel(op) &&
      this.referrers(op).length === 0
    );
  }

  /** The return of an entry function, if it has just one. */
  soleReturn(entry: Op): Op | undefined {
    const returns = (entry.regions[0] ?? []).flatMap((block) => block.ops.slice(-1)).filter(isReturn);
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

  private findMentions(): Map<string, Op[]> {
    const mentions = new Map<string, Op[]>();
    for (const op of this.ops) for (const name of this.symbolsUsedBy(op)) append(mentions, name, op);
    return mentions;
  }
}

export function append<K, V>(groups: Map<K, V[]>, key: K, item: V): void {
  const group = groups.get(key);
  if (group) group.push(item);
  else groups.set(key, [item]);
}
