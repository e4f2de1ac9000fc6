export type TokenKind =
  | "word" // keywords, numbers and bare names
  | "string"
  | "value" // %name
  | "label" // ^name
  | "symbol" // @name
  | "attribute" // #name
  | "type" // !name
  | "blob"
  | "punctuation"
  | "end";

export class ParseError extends Error {
  readonly line: number;

  constructor(problem: string, text: string, offset: number) {
    let line = 1;
    for (let at = text.indexOf("\n"); at >= 0 && at < offset; at = text.indexOf("\n", at + 1)) line++;
    super(`line ${line}: ${problem}`);
    this.line = line;
  }
}

const IS_NAME_PART = Array.from({ length: 256 }, (_, code) => /[\w$.]/.test(String.fromCharCode(code)));

/**
 * A cursor that points at one token at a time. The lexer allocates no token objects, because a program can have
 * millions of tokens.
 */
export class Lexer {
  kind: TokenKind = "end";
  start = 0;
  end = 0;
  previousEnd = 0;
  startsLine = false;
  /** The closing brackets that `skipGroup` still expects. */
  private readonly open: string[] = [];

  constructor(readonly source: string) {
    this.advance();
  }

  get text(): string {
    return this.source.slice(this.start, this.end);
  }

  is(text: string): boolean {
    return this.end - this.start === text.length && this.source.startsWith(text, this.start);
  }

  at(kind: TokenKind): boolean {
    return this.kind === kind;
  }

  accept(text: string): boolean {
    if (!this.is(text)) return false;
    this.advance();
    return true;
  }

  expect(text: string): void {
    if (!this.accept(text)) this.fail(`expected '${text}'`);
  }

  take(kind: TokenKind): string {
    if (this.kind !== kind) this.fail(`expected a ${kind}`);
    const { text } = this;
    this.advance();
    return text;
  }

  fail(problem: string): never {
    this.open.length = 0;
    const found = this.at("end") ? "the end of the file" : `'${this.text.slice(0, 40)}'`;
    throw new ParseError(`${problem}, found ${found}`, this.source, this.start);
  }

  advance(): void {
    this.previousEnd = this.end;
    this.skipTrivia();
    const { source, start } = this;
    if (start >= source.length) return this.token("end", start);
    if (IS_NAME_PART[source.charCodeAt(start)]) return this.token("word", this.nameEnd(start));
    switch (source[start]) {
      case '"':
        return this.token("string", this.stringEnd(start));
      case "%":
        return this.token("value", this.valueEnd(start + 1));
      case "!":
        return this.token("type", this.nameEnd(start + 1));
      case "^":
        return this.token("label", this.nameEnd(start + 1));
      case "@":
        return this.token(
          "symbol",
          source[start + 1] === '"' ? this.stringEnd(start + 1) : this.nameEnd(start + 1),
        );
      case "#":
        if (source.startsWith("#-}", start)) return this.token("punctuation", start + 3);
        return this.token("attribute", this.nameEnd(start + 1));
      case "{":
        return this.punctuation("{-#");
      case "-":
        return this.punctuation("->");
      case "<":
        return this.punctuation("<=");
      case "⟦":
        return this.token("blob", source.indexOf("⟧", start) + 1 || source.length);
      default:
        return this.token("punctuation", start + 1);
    }
  }

  /** Skips one token, or a bracketed group with all that is in it. */
  skipGroup(): void {
    const { open } = this;
    do {
      if (this.at("end")) this.fail(`expected '${open.at(-1) ?? "more"}'`);
      if (this.kind === "punctuation" && this.end - this.start === 1) this.trackBracket();
      this.advance();
    } while (open.length > 0);
  }

  /**
   * Consumes at least one token or bracketed group, continues until `isEnd` returns true, and returns the text
   * consumed.
   */
  takeUntil(isEnd: () => boolean): string {
    const { start } = this;
    do this.skipGroup();
    while (!isEnd());
    return this.source.slice(start, this.previousEnd);
  }

  /** `<` and `>` are also comparison operators, as in `(d0 >= 0)`, so only the other brackets have to be balanced. */
  private trackBracket(): void {
    const { open } = this;
    const character = this.source[this.start];
    switch (character) {
      case "(":
        return void open.push(")");
      case "[":
        return void open.push("]");
      case "{":
        return void open.push("}");
      case "<":
        return void open.push(">");
      case ">":
        return void (open.at(-1) === ">" && open.pop());
      case ")":
      case "]":
      case "}":
        while (open.at(-1) === ">") open.pop();
        if (open.pop() !== character) this.fail("expected brackets that pair up");
    }
  }

  /** Reads the token `long` if the text continues with it, and otherwise a single character. */
  private punctuation(long: string): void {
    this.token("punctuation", this.start + (this.source.startsWith(long, this.start) ? long.length : 1));
  }

  private token(kind: TokenKind, end: number): void {
    this.kind = kind;
    this.end = end;
  }

  private skipTrivia(): void {
    const { source } = this;
    let at = this.end;
    this.startsLine = at === 0;
    for (;;) {
      const character = source[at];
      if (character === "\n") this.startsLine = true;
      if (character === " " || character === "\n" || character === "\t" || character === "\r") at++;
      else if (character === "/" && source[at + 1] === "/" && !isInOpaqueBody(source, at))
        at = lineEnd(source, at);
      else break;
    }
    this.start = at;
  }

  private nameEnd(from: number): number {
    let at = from;
    while (IS_NAME_PART[this.source.charCodeAt(at)]) at++;
    return at;
  }

  /** A value name may contain a minus sign, as in `%c-1`, and may end in a result number, as in `%3#1`. */
  private valueEnd(from: number): number {
    const { source } = this;
    let at = this.nameEnd(from);
    while (source[at] === "-" && source[at + 1] !== ">") at = this.nameEnd(at + 1);
    return source[at] === "#" ? this.nameEnd(at + 1) : at;
  }

  private stringEnd(quote: number): number {
    const { source } = this;
    for (let at = quote + 1; at < source.length && source[at] !== "\n"; at++) {
      if (source[at] === '"') return at + 1;
      if (source[at] === "\\") at++;
    }
    throw new ParseError("a string is not closed", source, quote);
  }
}

/**
 * Returns true if the `//` at this offset is inside a dialect's attribute or type, and so does not start a comment. The
 * body of such an attribute can be any text with balanced brackets, as in `#foo.link<http://a>`.
 */
function isInOpaqueBody(source: string, at: number): boolean {
  const before = source.slice(source.lastIndexOf("\n", at) + 1, at);
  let depth = 0;
  for (const [token] of before.matchAll(/"(?:[^"\\]|\\.)*"|[#!][\w$.]+<|->|[<>]/g))
    if (token === ">") depth = Math.max(0, depth - 1);
    else if (token.endsWith("<") && (depth > 0 || token !== "<")) depth++;
  return depth > 0 && source.slice(at, lineEnd(source, at)).includes(">");
}

export function lineEnd(text: string, from: number): number {
  const at = text.indexOf("\n", from);
  return at < 0 ? text.length : at;
}

/** Returns true if the text ends inside an unclosed bracket or string. */
export function endsOpen(text: string): boolean {
  let depth = 0;
  try {
    for (const lexer = new Lexer(text); !lexer.at("end"); lexer.advance()) {
      if (lexer.at("punctuation"))
        depth += Number(/^[([{]/.test(lexer.text)) - Number(/[)\]}]$/.test(lexer.text));
    }
  } catch (error) {
    if (!(error instanceof ParseError)) throw error;
    return error.line >= text.trimEnd().split("\n").length;
  }
  return depth > 0;
}
