import { newId, type Value } from "../ir/ir.ts";

/** Links the uses of `%names` to their definitions while a program is parsed. */
export class Scopes {
  private readonly open = [new Map<string, Value>()];
  /**
   * The values that have been used but not yet defined. Blocks need not be written in dominance order, so a use may
   * come before its definition.
   */
  private readonly awaited = new Map<string, Value>();

  /** Opens the scope of a region, and returns the number of open regions. */
  enter(): number {
    return this.open.push(new Map()) - 1;
  }

  leave(): void {
    this.open.pop();
  }

  define(name: string, type: string, location?: string): Value {
    const key = keyOf(name);
    const value = { id: this.awaited.get(key)?.id ?? newId(), type, name, location };
    this.awaited.delete(key);
    this.open.at(-1)?.set(key, value);
    return value;
  }

  use(name: string, type: string): Value {
    const key = keyOf(name);
    const known = this.open.findLast((scope) => scope.has(key))?.get(key) ?? this.awaited.get(key);
    if (known) return known;
    const value = { id: newId(), type, name };
    this.awaited.set(key, value);
    return value;
  }

  firstUndefined(): string | undefined {
    return this.awaited.keys().next().value;
  }
}

const keyOf = (name: string): string => (name.endsWith("#0") ? name.slice(0, -2) : name);
