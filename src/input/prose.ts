/** Finds the one program in a saved page, issue or chat message. */
import { endsOpen } from "../mlir-edit/syntax/lexer.ts";
import { UsageError } from "../system/errors.ts";

const FENCED = /^[ \t]*(```+|~~~+)[^\n]*\n([^]*?)^[ \t]*\1/gm;
const PROGRAM_START =
  /^[ \t]*(?:[#!][\w$.]+ = |"?(?:builtin\.)?module\b"?[ ({]|"?(?:func|util|hal|flow|stream|vm|llvm)\.[a-z_.]+"?[ (])/m;
/**
 * Matches the start of a program in a log, but not the ops that the log quotes. A quoted op is indented, follows a
 * "current operation" note, or stands above a line with a caret.
 */
const PROGRAM_START_IN_LOG = new RegExp(
  String.raw`(?<!current operation: ?\r?\n)(?=\S)${PROGRAM_START.source}(?![^\n]*\n *\^\r?$)`,
  "m",
);
const LOOKS_LIKE_CODE =
  /^\s*(?:\/\/.*\n\s*)*(?:[#!][\w$.]+\s*=|%|"[\w.]+"\s*\(|module\b\s*[@{a]|[a-z_]\w*\.[\w.]+\s+[^\s-]|\{-#|\/\/|$)/;
const LOG_LINE =
  /^(?![\s%#])(?:loc\(.*\): |(?:(?!\/\/)[^\n"]){0,300}?: )?error: |^Please report issues .* crash backtrace/m;
/** Matches an unindented line that starts in a way that no line of IR does. */
const PROSE_LINE = /^(?![\s%"^#!)\]{}]|\/\/|module\b|[a-z_]\w*\.[\w.]+[ (])/gm;
const SEPARATOR = /^\/\/ -{5}(?:\/\/ IR Dump.*|\s*)$/m;

export const startsAsCode = (text: string): boolean =>
  LOOKS_LIKE_CODE.test(text.slice(0, 4096).replace(/^(\s*\/\/.*\r?\n)+/, ""));

/**
 * Extracts the MLIR program from text such as a log or an issue. The line breaks before the program are kept, so that
 * the line numbers in error messages still match the original text.
 */
export function withoutProse(text: string, name: string): string {
  const [start, end] = fencedProgram(text, name) ?? bareProgram(text, name);
  return text.slice(0, start).replace(/[^\n]/g, "") + text.slice(start, end);
}

export const validateNotSplit = (text: string, name: string): void =>
  validateOneProgram(text.split(SEPARATOR).filter((part) => PROGRAM_START.test(part)).length, name);

type Span = readonly [start: number, end: number];

function fencedProgram(text: string, name: string): Span | undefined {
  const isProgram = (body: string): boolean =>
    (LOG_LINE.test(body) ? PROGRAM_START_IN_LOG : PROGRAM_START).test(body);
  const blocks = [...text.matchAll(FENCED)].filter(([, , body = ""]) => isProgram(body));
  validateOneProgram(blocks.length, name);
  const [block] = blocks;
  const start = text.indexOf("\n", block?.index) + 1;
  return block?.[2] ? [start, start + block[2].length] : undefined;
}

function bareProgram(text: string, name: string): Span {
  const log = text.search(LOG_LINE);
  if (log < 0 && startsAsCode(text)) return [0, text.length];
  const first = startsAsCode(text) && log > 0 ? 0 : text.search(PROGRAM_START);
  const start = log < 0 || (first >= 0 && first < log) ? first : text.search(PROGRAM_START_IN_LOG);
  if (start < 0 && log >= 0)
    throw new UsageError(
      `${name} is a log, not a program. Give the model as the input, and the log with --log.`,
    );
  if (start < 0) return [0, text.length];

  const [program = ""] = text.slice(start).split(LOG_LINE, 1);
  const prose = [...program.matchAll(PROSE_LINE)].find(({ index }) => !endsOpen(program.slice(0, index)));
  const end = start + (prose?.index ?? program.length);
  const [rest = ""] = text.slice(end).split(LOG_LINE, 1);
  validateOneProgram(PROGRAM_START.test(rest) ? 2 : 1, name);
  return [start, end];
}

function validateOneProgram(count: number, name: string): void {
  if (count > 1)
    throw new UsageError(
      `${name} holds ${count} programs, as a dump of several passes or a split test file does. Save the one that fails on its own.`,
    );
}
