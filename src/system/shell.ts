import { join, split } from "shlex";
import { messageOf, UsageError } from "./errors.ts";

export const SHELL_OPERATOR = /^(\|\|?|\|&|&&?|;|<|[12&]?>>?.*)$/;

export const quoteWords = (words: readonly string[]): string => join([...words]);

export function splitWords(line: string, what: string): string[] {
  try {
    return split(line.replace(/\\\r?\n/g, " "));
  } catch (error) {
    throw new UsageError(`Cannot read ${what}: ${messageOf(error)}. Check its quotes.`);
  }
}

/** Rejects shell operators. Commands are run without a shell, so an operator would silently become an argument. */
export function validateNoShellSyntax(words: readonly string[], what: string): void {
  const operator = words.find((word) => SHELL_OPERATOR.test(word));
  if (operator === undefined) return;
  throw new UsageError(
    `The ${what} has the shell operator '${operator}' (a pipe or a redirection), but it is not run by a shell. ` +
      "Give only the one command.",
  );
}
