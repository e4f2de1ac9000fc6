/** This file edits MLIR text in custom syntax. The edits never remove a definition whose name is still used. */
import { append } from "../ir/graph.ts";
import { Lexer, lineEnd, ParseError } from "../syntax/lexer.ts";
import { splitList } from "../syntax/parse.ts";
import { parseText, type Statement, type TextModule } from "./text-module.ts";

export interface Patch {
  readonly start: number;
  readonly end: number;
  readonly text: string;
}

/** Where patches overlap, the one that starts first wins. */
export function patched({ text, blobFile }: TextModule, patches: readonly Patch[]): TextModule {
  let done = 0;
  let result = "";
  for (const patch of patches.toSorted((a, b) => a.start - b.start || b.end - a.end)) {
    if (patch.start < done) continue;
    result += text.slice(done, patch.start) + patch.text;
    done = patch.end;
  }
  // The last resource of a group must not end in a comma.
  return parseText({ text: (result + text.slice(done)).replace(/",(?=\s*\}\s*\}\s*#-\})/, '"'), blobFile });
}

/** Returns a patch that deletes a statement. If the statement is alone on its lines, the whole lines are deleted. */
export function erasing(text: string, { start, end }: Pick<Patch, "start" | "end">): Patch {
  const [from, to] = [text.lastIndexOf("\n", start) + 1, lineEnd(text, end)];
  const isAlone = text.slice(from, start).trim() === "" && /^\s*(\/\/.*)?\s*$/.test(text.slice(end, to));
  return isAlone ? { start: from, end: to + 1, text: "" } : { start, end, text: "" };
}

export const isTerminator = ({ name }: Statement): boolean => /(return(value)?|yield|\.output)$/i.test(name);

export const isBlock = ({ defines }: Statement): boolean => defines[0]?.startsWith("^") ?? false;

const ownerOf = ({ parent }: Statement): Statement | undefined =>
  parent && isBlock(parent) ? parent.parent : parent;

/** Returns a function that lists the statements that use `name`, as it is defined by `definer`. */
export function usersIn({ statements }: TextModule): (definer: Statement, name: string) => Statement[] {
  const users = new Map<string, Statement[]>();
  for (const statement of statements)
    for (const name of new Set(statement.uses)) append(users, name, statement);
  return (definer, name) => {
    const scope = /^[%^]/.test(name) ? ownerOf(definer) : undefined;
    return (users.get(name) ?? []).filter(
      (user) => !scope || (scope.start < user.start && user.end <= scope.end),
    );
  };
}

/**
 * Removes statements, except those that the remaining text still needs. If a needed statement defines a tensor in a
 * function, the statement can still be removed, and the tensor becomes an argument.
 */
export function removeStatements(module: TextModule, keys: ReadonlySet<string>): TextModule {
  const { text, statements } = module;
  const usersOf = usersIn(module);
  const removed = new Set(statements.filter(({ key }) => keys.has(key)));
  const isGone = (statement?: Statement): boolean =>
    statement !== undefined && (removed.has(statement) || isGone(statement.parent));
  const functions = new Map(
    statements
      .flatMap((statement) => readableSignature(module, statement, usersOf))
      .map((fn) => [fn.statement, fn]),
  );
  const functionOf = (statement: Statement): Signature | undefined =>
    tensorOf(text, statement) && statement.parent ? functions.get(statement.parent) : undefined;
  const isUsed = (definer: Statement): boolean =>
    definer.defines.some((name) =>
      usersOf(definer, name).some((user) => !isGone(user) && user !== functionOf(definer)?.exit),
    );

  // Keep the terminators of functions whose signature cannot be edited, since those cannot be made to return nothing.
  const exits = new Set([...functions.values()].map(({ exit }) => exit));
  for (const statement of removed)
    if (isTerminator(statement) && !exits.has(statement)) removed.delete(statement);

  for (let count = -1; count !== removed.size;) {
    count = removed.size;
    for (const statement of statements.toReversed()) {
      const isNeeded =
        isGone(statement) && isUsed(statement) && !(functionOf(statement) && !isGone(statement.parent));
      for (let at: Statement | undefined = statement; isNeeded && at; at = at.parent) removed.delete(at);
    }
  }

  // A return is never erased. Removing one makes its function return nothing instead.
  const patches = [...removed]
    .filter((statement) => !exits.has(statement))
    .map((statement) => erasing(text, statement));
  for (const fn of functions.values()) {
    const tensors = fn.statement.children.flatMap((statement) =>
      functionOf(statement)
        ? [{ statement, name: statement.defines[0] ?? "", type: tensorOf(text, statement) ?? "" }]
        : [],
    );
    const lost = tensors.filter(({ statement }) => isGone(statement));
    if (isGone(fn.statement) || (lost.length === 0 && !isGone(fn.exit))) continue;
    const newlyUnused = tensors.filter(
      ({ statement, name }) =>
        !isGone(statement) && usersOf(statement, name).some(isGone) && usersOf(statement, name).every(isGone),
    );
    const kept = fn.results.filter(({ name }) => !lost.some((each) => each.name === name));
    const results = isGone(fn.exit) ? [] : [...kept, ...newlyUnused];
    patches.push(
      ...rewriting(
        fn,
        [
          ...fn.args,
          ...lost.filter(({ statement }) => isUsed(statement)).map(({ name, type }) => `${name}: ${type}`),
        ],
        results,
      ),
    );
  }
  return patched(module, patches);
}

/** Drops the arguments that a function does not use. */
export function dropUnusedArguments(module: TextModule): TextModule {
  const usersOf = usersIn(module);
  const functions = module.statements.flatMap((statement) => readableSignature(module, statement, usersOf));
  return patched(
    module,
    functions.flatMap((fn) => {
      const args = fn.args.filter((arg) => usersOf(fn.exit, arg.split(/[\s:]/)[0] ?? "").length > 0);
      return args.length < fn.args.length ? rewriting(fn, args, fn.results) : [];
    }),
  );
}

interface Typed {
  readonly name: string;
  readonly type: string;
}

interface Signature {
  readonly statement: Statement;
  /** The text range from the `(` that opens the arguments to the end of the result types. */
  readonly span: Pick<Patch, "start" | "end">;
  readonly args: readonly string[];
  readonly exit: Statement;
  readonly results: readonly Typed[];
}

function readableSignature(
  module: TextModule,
  statement: Statement,
  usersOf: ReturnType<typeof usersIn>,
): Signature[] {
  try {
    return [signatureOf(module, statement, usersOf) ?? []].flat();
  } catch (error) {
    // `parseText` does not pair up angle brackets, so a function that it accepted may still be malformed.
    if (error instanceof ParseError) return [];
    throw error;
  }
}

/** Reads the signature of a function. Returns undefined unless the function has one block and nothing calls it. */
function signatureOf(
  { text }: TextModule,
  statement: Statement,
  usersOf: ReturnType<typeof usersIn>,
): Signature | undefined {
  const exit = statement.children.at(-1);
  if (
    !/^((func|util)\.)?func$/.test(statement.name) ||
    !exit?.name.endsWith("return") ||
    text[statement.start] === '"'
  )
    return undefined;
  if (statement.defines.some((name) => usersOf(statement, name).length > 0)) return undefined;
  const lexer = new Lexer(text.slice(statement.start, statement.end));
  while (!lexer.is("(") && !lexer.at("end")) lexer.advance();
  if (lexer.at("end")) return undefined;
  const start = statement.start + lexer.start;
  const args = splitList(lexer.takeUntil(() => true).slice(1, -1));
  if (lexer.is("->")) lexer.takeUntil(() => lexer.is("attributes") || lexer.is("{"));
  const [, names = "", types = ""] =
    /^\S+([^:]*):?(.*?)( loc\(.*)?$/s.exec(text.slice(exit.start, exit.end)) ?? [];
  const results = splitList(names).map((name, i) => ({ name, type: splitList(types)[i] ?? "" }));
  return { statement, span: { start, end: statement.start + lexer.previousEnd }, args, exit, results };
}

function rewriting({ span, exit }: Signature, args: readonly string[], results: readonly Typed[]): Patch[] {
  const types = results.map(({ type }) => type).join(", ");
  return [
    { ...span, text: `(${args.join(", ")})${types && ` -> (${types})`}` },
    {
      start: exit.start,
      end: exit.end,
      text: `${exit.name}${types && ` ${results.map(({ name }) => name).join(", ")} : ${types}`}`,
    },
  ];
}

/**
 * Returns the type of the tensor that a statement defines, if any. Nearly every custom syntax ends with the result
 * type.
 */
function tensorOf(text: string, { start, end, defines }: Statement): string | undefined {
  if (defines.length !== 1 || !/^%[\w$.-]+\s*=/.test(text.slice(start, start + 100))) return undefined;
  return /(?:->|:|\bto|\binto) ((?:tensor|!torch\.vtensor)<[^<>]*>)(?: loc\(.*\))?$/.exec(
    text.slice(Math.max(start, end - 400), end),
  )?.[1];
}
