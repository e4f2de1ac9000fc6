/** Parses what the user typed after `--`: one command, or several joined as in a shell. */

import { basename } from "node:path";
import { which } from "../system/files.ts";
import { valueOf, wordsOf } from "../system/flags.ts";
import { parseShellLine, type ShellCommand } from "../system/shell-line.ts";
import { quoteWords, SHELL_OPERATOR, splitWords } from "../system/shell.ts";
import { commandOf, variableWords, type Command } from "./command.ts";

/** A sequence of commands, each of which reads what the one before it wrote. */
export interface Chain {
  readonly commands: readonly [Command, ...Command[]];
  /** The `iree-run-module` command that follows the compiling commands. */
  readonly run?: Command;
  /** The `FileCheck` command that reads the output of the last command. */
  readonly check?: Command;
}

const SHELL = /^(ba|da|z)?sh$/;
/** At the end of a pipeline, these programs only show or search what was printed, so they are dropped. */
const VIEWER = /^(tee|cat|less|more|head|tail|[ef]?grep|wc|count)$/;
const CHECKER = /^filecheck(-\d+)?$/i;

/**
 * Returns the command as shell text if it was meant for a shell, and otherwise undefined. A command is meant for a
 * shell if it was pasted as one word, is given to `sh -c`, or has escaped operators.
 */
export function shellTextOf(line: readonly string[], cwd: string): string | undefined {
  const [first = "", ...rest] = line;
  if (rest.length === 0) {
    if (!/\s/.test(first) || which(first, cwd)) return undefined;
    // Python's exceptions print a command without the quotes that its words need.
    const words = splitWords(first, "the command");
    return /[|;&<>$~*\n]/.test(first) && !SHELL.test(basename(words[0] ?? ""))
      ? first
      : (shellTextOf(words, cwd) ?? quoteWords(words));
  }
  const script = rest.findIndex((word) => /^-[a-z]*c[a-z]*$/.test(word));
  if (SHELL.test(basename(first)) && script >= 0) return rest[script + 1];
  if (!line.some((word) => SHELL_OPERATOR.test(word))) return undefined;
  return line.map((word) => (SHELL_OPERATOR.test(word) ? word : quoteWords([word]))).join(" ");
}

function shellCommandsOf(line: readonly string[], cwd: string): ShellCommand[] {
  const text = shellTextOf(line, cwd);
  const commands = text === undefined ? [{ words: line, isPiped: false }] : parseShellLine(text, cwd);
  return commands.filter(({ words }) => words[0] !== "set");
}

/** Parses a command line into chains. `input` is the program's file, if it is known from elsewhere. */
export function parseCommandLine(line: readonly string[], cwd: string, input?: string): [Chain, ...Chain[]] {
  const [first = { commands: [commandOf({ words: [], isPiped: false }, cwd)] }, ...rest] = chainsOf(
    shellCommandsOf(line, cwd),
    cwd,
    input,
  );
  return [first, ...rest];
}

/** Parses a command line and returns only its first command. */
export const parseCommand = (line: readonly string[], cwd: string): Command =>
  parseCommandLine(line, cwd)[0].commands[0];

export function chainsOf(all: readonly ShellCommand[], cwd: string, input?: string): Chain[] {
  const groups: Command[][] = [];
  for (const each of all) {
    const group = groups.at(-1);
    const written = group?.at(-1)?.output;
    const command = commandOf(each, cwd, written ?? input);
    const readsWritten =
      written !== undefined &&
      [command.input, valueOf(command.flags, "module"), valueOf(command.flags, "input-file")].includes(
        written,
      );
    if (group && (each.isPiped || readsWritten)) group.push(command);
    else groups.push([command]);
  }
  return groups.flatMap((group) => chainOf(group) ?? []);
}

/** Every command of a chain that may be started. */
export const commandsIn = ({ commands, run, check }: Chain): Command[] =>
  [...commands, run, check].filter((command) => command !== undefined);

/** Returns the chain's `iree-run-module` command in the form that `--run` takes. */
export const runLineOf = ({ run }: Chain): string | undefined =>
  run && quoteWords([...variableWords(run.env), run.program, ...wordsOf(run.flags)]);

function chainOf(group: readonly Command[]): Chain | undefined {
  const position = (name: RegExp): number => group.findIndex(({ program }) => name.test(basename(program)));
  const [check, run] = [group[position(CHECKER)], group[position(/^iree-(run|benchmark)-module$/)]];
  const end = group.findIndex((each, i) => i > 0 && (each === check || each === run));
  const stages = end < 0 ? [...group] : group.slice(0, end);
  while (stages.length > 1 && VIEWER.test(basename(stages.at(-1)?.program ?? ""))) stages.pop();
  const [first, ...rest] = stages.filter(
    ({ program }) => stages.length === 1 || !/^(cat|tee)$/.test(program),
  );
  return (
    first && {
      commands: [{ ...first, input: stages[0]?.input }, ...rest],
      run: end < 0 ? undefined : run,
      check: end < 0 || run ? undefined : check,
    }
  );
}
