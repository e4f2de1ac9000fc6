/**
 * Parses a line of shell. No shell runs the line, so only plain commands and the operators that join them are
 * supported.
 */
import { homedir } from "node:os";
import { isAbsolute, join } from "node:path";
import { globSync } from "tinyglobby";
import { parse, type AndOr, type Command, type PipelineNode, type Word, type WordPart } from "unbash";
import { UsageError } from "./errors.ts";
import { clip } from "./text.ts";

export interface ShellCommand {
  /** The words of the command, starting with any `NAME=value` words. */
  readonly words: readonly string[];
  /** Whether the command reads what the command before it prints. */
  readonly isPiped: boolean;
  /** The files that `<` and `>` redirect from and to. */
  readonly stdin?: string;
  readonly stdout?: string;
  /** The offset in the line at which each word starts, if the command was parsed from a line. */
  readonly offsets?: readonly number[];
}

/**
 * Splits a line into its commands. With a `cwd`, variables, `~` and globs are expanded as they would be in that folder.
 * Without a `cwd`, they are kept as text.
 */
export function parseShellLine(line: string, cwd?: string): ShellCommand[] {
  const { commands, errors = [] } = parse(line.replaceAll("\r\n", "\n"));
  if (errors[0]) throw new UsageError(`Cannot read the command: ${errors[0].message}. Check its quotes.`);
  const unsupported = ({ pos, end }: { pos: number; end: number }): UsageError =>
    new UsageError(
      `The command has shell syntax that cannot be followed: ${clip(line.slice(pos, end), 80)}. ` +
        "Commands may be joined with |, && and ;. Put anything else in a script for --test.",
    );

  const textOf = (part: WordPart): string => {
    if (part.type === "DoubleQuoted") return part.parts.map(textOf).join("");
    if ("value" in part) return part.value;
    // Braces are never expanded, because the options of a pass look like a brace expansion when they hold a list.
    if (part.type === "BraceExpansion" || cwd === undefined) return part.text;
    const name = /^\$\{?(\w+)\}?$/.exec(part.text)?.[1];
    if (name === undefined) throw unsupported(part);
    const value = process.env[name];
    if (value === undefined) throw new UsageError(`The command uses $${name}, which is not set. Export it.`);
    return value;
  };
  const expand = ({ text, value, parts }: Word): string[] => {
    const word = parts?.map(textOf).join("") ?? value;
    if (cwd === undefined) return [word];
    const path = text.startsWith("~/") ? join(homedir(), word.slice(1)) : word;
    const isPattern = !path.startsWith("-") && parts?.some(({ type }) => type === "Glob");
    const matches = isPattern ? globSync(path, { cwd, absolute: isAbsolute(path) }).sort() : [];
    return matches.length > 0 ? matches : [path];
  };

  const simple = ({ prefix, name, args, redirects }: Command, isPiped: boolean): ShellCommand => {
    const nodes = [...prefix, ...(name ? [name] : []), ...args];
    const expanded = nodes.map((each) => {
      if (each.type === "Word") return expand(each);
      if (each.type === "Assignment" && each.value.type === "Word")
        return [`${each.name}=${expand(each.value).join(" ")}`];
      if (each.type !== "Redirect") throw unsupported(each);
      return [];
    });
    const fileOf = (operator: RegExp, descriptor: number): string | undefined =>
      redirects
        .flatMap((each) => {
          if (each.type !== "Redirect") throw unsupported(each);
          const own = each.descriptor?.type === "FileDescriptor" ? each.descriptor.value : descriptor;
          return own === descriptor && operator.test(each.operator) && each.target ? expand(each.target) : [];
        })
        .at(-1);
    const offsets = nodes.flatMap(({ pos }, i) => expanded[i]?.map(() => pos) ?? []);
    return {
      words: expanded.flat(),
      offsets,
      isPiped,
      stdin: fileOf(/^<$/, 0),
      stdout: fileOf(/^&?>[>|]?$/, 1),
    };
  };
  const flatten = (node: PipelineNode | AndOr, isPiped = false): ShellCommand[] => {
    if (node.type === "Command") return [simple(node, isPiped)];
    if (node.type === "Pipeline") return node.commands.flatMap((each, i) => flatten(each, isPiped || i > 0));
    // A subshell changes nothing for a single pipeline. The output of several commands together cannot be followed.
    if (node.type === "Subshell" && node.body.commands.length === 1)
      return node.body.commands.flatMap(({ command }) => flatten(command, isPiped));
    if (node.type === "AndOr" && !node.operators.includes("||"))
      return node.commands.flatMap((each) => flatten(each));
    throw unsupported(node);
  };
  return commands.flatMap(({ command }) => flatten(command));
}

/** Removes the first `count(words)` words of each command in a line, and leaves the rest of the text as it is. */
export function withoutLeadingWords(given: string, count: (words: readonly string[]) => number): string {
  const line = given.replaceAll("\r\n", "\n");
  return parseShellLine(line).reduceRight((text, { words, offsets = [] }) => {
    const [start, end] = [offsets[0], offsets[count(words)]];
    return start === undefined || end === undefined ? text : text.slice(0, start) + text.slice(end);
  }, line);
}
