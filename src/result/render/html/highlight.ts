import { Lexer, ParseError } from "../../../mlir-edit/syntax/lexer.ts";
import { markup, type Markup } from "./markup.ts";

export function highlighted(text: string): Markup {
  const parts: Markup[] = [];
  let done = 0;
  try {
    for (const lexer = new Lexer(text); !lexer.at("end"); lexer.advance()) {
      const kind = classOf(lexer);
      const before = text.slice(done, lexer.start);
      parts.push(before.trim() ? markup`<span class="t-comment">${before}</span>` : markup`${before}`);
      parts.push(kind ? markup`<span class="t-${kind}">${lexer.text}</span>` : markup`${lexer.text}`);
      done = lexer.end;
    }
  } catch (error) {
    // The reproducer of a parser bug may be impossible to lex. The text after the error is not highlighted.
    if (!(error instanceof ParseError)) throw error;
  }
  return markup`<pre class="program">${parts}${text.slice(done).trimEnd()}</pre>`;
}

function classOf({ kind, text }: Lexer): string | undefined {
  if (kind === "word") return /^[a-z]\w*\.[a-z]/.test(text) ? "op" : undefined;
  return kind === "punctuation" ? undefined : kind;
}
