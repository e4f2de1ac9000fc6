import {
  newId,
  type Alias,
  type Attribute,
  type Block,
  type Op,
  type Program,
  type Region,
  type Resource,
  type Value,
} from "../ir/ir.ts";
import type { Document } from "./blobs.ts";
import { Lexer, lineEnd } from "./lexer.ts";
import { LimitError, MAX_NESTING } from "./limits.ts";
import { Scopes } from "./scopes.ts";

/**
 * Parses MLIR's generic form. Types and attribute values stay as text, because each dialect has its own grammar for
 * them.
 */
export function parse(document: Document): Program {
  return { ...new Parser(document.text).file(), ...document };
}

/** Splits `a, b<c, d>` at its outer commas. */
export function splitList(text: string): string[] {
  const lexer = new Lexer(text);
  const items: string[] = [];
  while (!lexer.at("end")) {
    items.push(lexer.takeUntil(() => lexer.is(",") || lexer.at("end")));
    lexer.accept(",");
  }
  return items;
}

export const parseFunctionType = (text: string): FunctionType => new Parser(text).functionType();

export interface FunctionType {
  readonly inputs: readonly string[];
  readonly results: readonly string[];
}

const NONE: readonly never[] = [];

class Parser {
  private readonly lexer: Lexer;
  private readonly scopes = new Scopes();

  constructor(text: string) {
    this.lexer = new Lexer(text);
  }

  file(): Program {
    const { lexer } = this;
    const aliases: Alias[] = [];
    const ops: Op[] = [];
    let resources: Resource[] = [];
    while (!lexer.at("end")) {
      if (lexer.at("attribute") || lexer.at("type")) aliases.push(this.alias(ops.length > 0));
      else if (lexer.accept("{-#")) resources = resources.concat(this.resources());
      else ops.push(this.op());
    }
    const undefinedName = this.scopes.firstUndefined();
    if (undefinedName) lexer.fail(`expected a definition of ${undefinedName}`);
    return { aliases, ops, resources };
  }

  functionType(): FunctionType {
    const { lexer } = this;
    const types = (): string[] => this.list("(", ")", () => this.type());
    const inputs = types();
    lexer.expect("->");
    return { inputs, results: lexer.is("(") ? types() : [this.type()] };
  }

  /** Reads a type, which is either a name with parameters or a function type. Neither is parsed recursively. */
  private type(): string {
    const { lexer } = this;
    if (lexer.is("(")) return lexer.takeUntil(() => lexer.is(",") || lexer.is(")") || lexer.is("loc"));
    if (!lexer.at("word") && !lexer.at("type")) lexer.fail("expected a type");
    return lexer.takeUntil(() => !lexer.is("<"));
  }

  private alias(trailing: boolean): Alias {
    const { lexer } = this;
    const name = lexer.take(lexer.kind);
    lexer.expect("=");
    return { name, value: lexer.takeUntil(() => lexer.startsLine || lexer.at("end")), trailing };
  }

  private resources(): Resource[] {
    const { lexer } = this;
    const entries = <T>(read: (key: string) => T[]): T[] => {
      const found: T[][] = [];
      while (lexer.at("word") || lexer.at("string")) {
        const key = lexer.takeUntil(() => lexer.is(":"));
        lexer.expect(":");
        found.push(read(key));
        lexer.accept(",");
      }
      return found.flat();
    };
    const braced = <T>(read: (key: string) => T[]): T[] => {
      lexer.expect("{");
      const found = entries(read);
      lexer.expect("}");
      return found;
    };
    const resources = entries((section) =>
      braced((group) => braced((key) => [{ section, group, key, value: lexer.takeUntil(() => true) }])),
    );
    lexer.expect("#-}");
    return resources;
  }

  private op(): Op {
    const { lexer } = this;
    const { start } = lexer;
    const resultNames = lexer.at("value") ? this.resultNames() : NONE;
    if (!lexer.at("string")) lexer.fail("expected an op in generic form");
    const name = lexer.take("string").slice(1, -1);
    const operandNames = this.list("(", ")", () => lexer.take("value"));
    const successors = lexer.is("[") ? this.list("[", "]", () => lexer.take("label")) : NONE;
    const properties = lexer.accept("<") ? this.properties() : NONE;
    const regions = lexer.is("(") ? this.list("(", ")", () => this.region()) : NONE;
    const attributes = lexer.is("{") ? this.dictionary() : NONE;
    lexer.expect(":");
    const types = this.functionType();
    if (types.inputs.length !== operandNames.length || types.results.length !== resultNames.length) {
      lexer.fail(`expected one type for each operand and result of "${name}"`);
    }
    const operands = operandNames.map((operand, i) => this.scopes.use(operand, types.inputs[i] ?? ""));
    const results = resultNames.map((result, i) => this.scopes.define(result, types.results[i] ?? ""));
    const location = this.location();
    const text = lexer.source.slice(start, lexer.previousEnd);
    return {
      id: newId(),
      name,
      operands,
      results,
      successors,
      properties,
      regions,
      attributes,
      location,
      offset: start,
      text,
    };
  }

  private resultNames(): string[] {
    const { lexer } = this;
    const names: string[] = [];
    do {
      const name = lexer.take("value");
      if (!lexer.accept(":")) names.push(name);
      else {
        const count = Number(lexer.text);
        // Reject an absurd result count in `%name:count` before creating that many names. Each result needs a type
        // later in the source, so a valid count is always less than the length of the source.
        if (!(count >= 1 && count < lexer.source.length)) lexer.fail("expected a number of results");
        lexer.advance();
        for (let i = 0; i < count; i++) names.push(`${name}#${i}`);
      }
    } while (lexer.accept(","));
    lexer.expect("=");
    return names;
  }

  private properties(): Attribute[] {
    const { lexer } = this;
    const properties = lexer.is("{")
      ? this.dictionary()
      : [{ name: "", value: lexer.takeUntil(() => lexer.is(">")) }];
    lexer.expect(">");
    return properties;
  }

  private dictionary(): Attribute[] {
    const { lexer } = this;
    const atEnd = (): boolean => lexer.is(",") || lexer.is("}");
    return this.list("{", "}", () => {
      const name = lexer.takeUntil(() => lexer.is("=") || atEnd());
      return lexer.accept("=") ? { name, value: lexer.takeUntil(atEnd) } : { name };
    });
  }

  private region(): Region {
    const { lexer } = this;
    lexer.expect("{");
    if (this.scopes.enter() > MAX_NESTING) throw new LimitError(`regions nested over ${MAX_NESTING} deep`);
    const unlabelled = lexer.at("label") || lexer.is("}") ? undefined : this.ops();
    const blocks: Block[] = [];
    while (lexer.at("label")) blocks.push(this.block());
    lexer.expect("}");
    this.scopes.leave();
    if (!unlabelled) return blocks;
    const label = blocks.some((block) => block.label === "^bb0") ? "^entry" : "^bb0";
    return [{ label, args: NONE, ops: unlabelled }, ...blocks];
  }

  private block(): Block {
    const { lexer } = this;
    const label = lexer.take("label");
    const args = lexer.is("(") ? this.list("(", ")", () => this.argument()) : NONE;
    lexer.expect(":");
    const rest = lexer.source.slice(
      lexer.previousEnd,
      Math.min(lexer.start, lineEnd(lexer.source, lexer.previousEnd)),
    );
    return { label, args, comment: rest.trim() || undefined, ops: this.ops() };
  }

  private argument(): Value {
    const { lexer } = this;
    const name = lexer.take("value");
    lexer.expect(":");
    const type = this.type();
    return this.scopes.define(name, type, this.location());
  }

  private ops(): Op[] {
    const ops: Op[] = [];
    while (!this.lexer.at("label") && !this.lexer.is("}")) ops.push(this.op());
    return ops;
  }

  private location(): string | undefined {
    const { lexer } = this;
    if (!lexer.accept("loc")) return undefined;
    return lexer.takeUntil(() => true).slice(1, -1);
  }

  private list<T>(open: string, close: string, item: () => T): T[] {
    const items: T[] = [];
    this.lexer.expect(open);
    if (this.lexer.accept(close)) return items;
    do items.push(item());
    while (this.lexer.accept(","));
    this.lexer.expect(close);
    return items;
  }
}
