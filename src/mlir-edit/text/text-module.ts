/**
 * This file recovers the structure of MLIR text in any custom syntax, using only brackets, line starts and names. It is
 * the fallback when no tool can print the generic form.
 */
import type { Document } from "../syntax/blobs.ts";
import { Lexer, lineEnd, ParseError } from "../syntax/lexer.ts";
import { LimitError, MAX_NESTING } from "../syntax/limits.ts";

/** An op, an alias, a labelled block or a resource. */
export interface Statement {
  /** Identifies the statement across edits: the key is the same in every version of the text. */
  readonly key: string;
  /** The op's name, or an empty string if the statement is not an op. */
  readonly name: string;
  readonly start: number;
  readonly end: number;
  readonly parent?: Statement;
  readonly children: readonly Statement[];
  /**
   * The names that the statement itself defines, with their sigils (`%v`, `@f`, `^bb1`, `#map`). Names that its
   * children define are not included.
   */
  readonly defines: readonly string[];
  readonly uses: readonly string[];
}

export interface TextModule extends Document {
  /** All statements, parents before their children. If the text's brackets are unbalanced, each line is a statement. */
  readonly statements: readonly Statement[];
}

type Draft = { -readonly [K in keyof Statement]: Statement[K] } & {
  children: Draft[];
  defines: string[];
  uses: string[];
};

const BARE_OPS = /^(module|func|return|call|yield|constant)$/;
const DEFINES_SYMBOL =
  /(^|\.)(func|module|global(\.\w{3})?|executable|variant|export|binary|source|rodata|import|named_sequence)$/;
const CONTINUED_BY_NEXT_LINE = /^(,|=|->|:)$/;
const RESULTS = /%[\w$.:-]+(\s*,\s*%[\w$.:-]+)*\s*=/y;

export function parseText(document: Document): TextModule {
  const statements: Draft[] = [];
  try {
    const lexer = new Lexer(document.text);
    readBody(lexer, statements, undefined, 0);
    if (!lexer.at("end")) lexer.fail("expected an op");
  } catch (error) {
    if (!(error instanceof ParseError)) throw error;
    statements.length = 0;
    for (const { index, 0: line } of document.text.matchAll(/\S.*/g))
      statements.push({ ...draftAt(index), name: "line", end: index + line.length });
  }
  assignKeys(statements, document.text);
  return { text: document.text, blobFile: document.blobFile, statements };
}

const draftAt = (start: number, parent?: Draft): Draft => ({
  key: "",
  name: "",
  start,
  end: start,
  parent,
  children: [],
  defines: [],
  uses: [],
});

function readBody(lexer: Lexer, all: Draft[], owner: Draft | undefined, depth: number): void {
  if (depth > MAX_NESTING) throw new LimitError(`regions nested over ${MAX_NESTING} deep`);
  let block: Draft | undefined;
  while (!lexer.at("end") && !lexer.is("}")) {
    const isLabel = lexer.at("label");
    const statement = draftAt(lexer.start, isLabel ? owner : (block ?? owner));
    all.push(statement);
    (statement.parent as Draft | undefined)?.children.push(statement);
    if (isLabel) block = statement;
    if (lexer.is("{-#")) readResources(lexer, all, statement);
    else readStatement(lexer, all, statement, depth);
    statement.end = lexer.previousEnd;
    if (block) block.end = statement.end;
  }
}

function readStatement(lexer: Lexer, all: Draft[], statement: Draft, depth: number): void {
  const isDeclaration = lexer.at("label") || lexer.at("attribute") || lexer.at("type");
  let open = 0;
  let previous: string;
  do {
    const { kind, text } = lexer;
    const name = kind === "value" ? text.replace(/#.*/, "") : text;
    if (!statement.name && !isDeclaration && (kind === "string" || /^[a-z_]/i.test(text)))
      statement.name = text.replaceAll('"', "");
    if (
      lexer.start === statement.start
        ? isDeclaration || kind === "value"
        : kind === "value" && !statement.name
    )
      statement.defines.push(name);
    else if (kind === "symbol" && DEFINES_SYMBOL.test(statement.name) && !statement.defines.some(isSymbol))
      statement.defines.push(name);
    else if (["value", "symbol", "label", "attribute", "type"].includes(kind)) statement.uses.push(name);
    else if (lexer.source.startsWith("dense_resource<", lexer.start - "dense_resource<".length))
      statement.uses.push(text);

    if (kind === "punctuation" && "([{".includes(text)) open++;
    if (kind === "punctuation" && ")]}".includes(text) && --open < 0)
      lexer.fail("expected brackets that pair up");
    previous = text;
    lexer.advance();
    if (text === "{" && lexer.startsLine && startsStatement(lexer) && !isDeclaration)
      readBody(lexer, all, statement, depth + 1);
  } while (
    !lexer.at("end") &&
    (open > 0 ||
      !(lexer.is("}") || (lexer.startsLine && startsStatement(lexer) && !isContinued(previous, statement))))
  );
  if (open > 0) lexer.fail("expected a closing bracket");
}

const isSymbol = (name: string): boolean => name.startsWith("@");

const isContinued = (previous: string, { defines }: Draft): boolean =>
  CONTINUED_BY_NEXT_LINE.test(previous) && !defines[0]?.startsWith("^");

function startsStatement(lexer: Lexer): boolean {
  const { source, start, end } = lexer;
  RESULTS.lastIndex = start;
  const isAssigned = /^\s*=/.test(source.slice(end, end + 8));
  if (lexer.at("value")) return RESULTS.test(source);
  if (lexer.at("attribute") || lexer.at("type")) return isAssigned;
  if (lexer.at("string")) return source[end] === "(";
  return (
    lexer.at("label") ||
    lexer.is("{-#") ||
    (/^[a-z_]\w*\.\w/i.test(lexer.text) && !isAssigned) ||
    BARE_OPS.test(lexer.text)
  );
}

function readResources(lexer: Lexer, all: Draft[], section: Draft): void {
  for (let previous = "", previousStart = 0; !lexer.accept("#-}");) {
    if (lexer.at("end")) lexer.fail("expected '#-}'");
    if (lexer.accept(":") && lexer.text.match(/^"(0x|⟦)/)) {
      const resource = {
        ...draftAt(previousStart, section),
        defines: [previous],
        end: lexer.end + Number(lexer.source[lexer.end] === ","),
      };
      all.push(resource);
      section.children.push(resource);
    }
    [previous, previousStart] = [lexer.text, lexer.start];
    lexer.advance();
  }
}

function assignKeys(statements: readonly Draft[], text: string): void {
  const seen = new Map<string, number>();
  for (const statement of statements) {
    const { defines, start, parent } = statement;
    const stem = `${parent?.key ?? ""}/${defines[0] ?? text.slice(start, Math.min(start + 200, lineEnd(text, start)))}`;
    seen.set(stem, (seen.get(stem) ?? 0) + 1);
    statement.key = `${stem}#${seen.get(stem)}`;
  }
}
