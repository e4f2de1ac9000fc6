import { InvalidArgumentError, Option, type Command } from "commander";
import type { z } from "zod";
import { commandLine, type ShrinkOptions } from "../options.ts";
import { duration, list, number, regex, size } from "./values.ts";

/** What every command gets besides its own arguments. */
export interface Invocation extends Pick<ShrinkOptions, "confirm"> {
  /** The words after `--`. */
  readonly command?: readonly string[];
  readonly signal: AbortSignal;
}

/** The flags that control what is printed. */
export interface OutputFlags {
  readonly json?: boolean;
  readonly quiet?: boolean;
  readonly verbose?: boolean;
}

const SYNTAX = { list, number, duration, size, regex, switch: (): boolean => true };

/**
 * Adds the flags for these options to a command. Returns a function that reads their values after the command line has
 * been parsed.
 */
export function addOptions(
  command: Command,
  schemas: Readonly<Record<string, z.ZodType>>,
): () => ShrinkOptions {
  const flags = Object.entries(schemas).flatMap(([name, schema]) => {
    const described = commandLine.get(schema);
    if (!described) return [];
    const { flag, help, syntax } = described;
    const option = new Option(flag, help).argParser((text, earlier?: string[]) => {
      const { data, error } = schema.safeParse(syntax ? SYNTAX[syntax](text, earlier) : text);
      if (error) throw new InvalidArgumentError(error.issues[0]?.message ?? error.message);
      return data as string[];
    });
    command.addOption(option);
    return [{ name, option }];
  });
  return () =>
    Object.fromEntries(
      flags.map(({ name, option }) => [name, command.getOptionValue(option.attributeName())]),
    );
}

export const addOutputFlags = (command: Command): Command =>
  command
    .option("--json", "print summary.json on stdout")
    .option("--quiet", "print no progress")
    .option("--verbose", "print every verdict");
