/**
 * Decides whether a command that comes from a file may run. Anyone may have written that file, so the command runs
 * without the user's consent only if it can do nothing but compile the input.
 */
import { basename } from "node:path";
import { readDocument } from "../mlir-edit/syntax/blobs.ts";
import type { ShrinkOptions } from "../options.ts";
import { UsageError } from "../system/errors.ts";
import { wordsOf, type Flag } from "../system/flags.ts";
import { quoteWords } from "../system/shell.ts";
import { printable } from "../system/text.ts";
import { lineOf, type Command } from "../toolchains/command.ts";
import {
  isChecker,
  isCheckerFlag,
  isCompiler,
  mayRunAnyPass,
  onlyCompiles,
  runsTransformScript,
} from "../toolchains/compile-only.ts";
import { optionsOf, type OptionHelp } from "../toolchains/help.ts";
import { findTool, type ToolLookup } from "../toolchains/tools.ts";

/** The user allows a command either beforehand, with `trust`, or when asked through `confirm`. */
export type Consent = Pick<ShrinkOptions, "trust" | "confirm">;

export interface CommandsInFile {
  /** Where the commands come from, as the subject of a sentence: "The RUN line of test.mlir". */
  readonly source: string;
  /** The path of the program that the commands compile. */
  readonly program: string;
  readonly commands: readonly Command[];
  /**
   * The commands that the user typed. A command that comes from a file may use their programs, flags and environment
   * variables without the user being asked for consent.
   */
  readonly own?: readonly Command[];
}

/** Rejects with a `UsageError` that shows the commands, unless they only compile or the user allows them. */
export async function requireTrust(
  found: CommandsInFile,
  { trust, confirm }: Consent,
  lookup: ToolLookup,
): Promise<void> {
  const objection = trust ? undefined : await objectionTo(found, lookup);
  if (objection === undefined) return;
  const message = [
    printable(`${found.source} can do more than compile a program: ${objection}.`),
    ...found.commands.map((command) => `  ${printable(lineOf(command))}`),
  ].join("\n");
  if (await confirm?.(message)) return;
  throw new UsageError(
    confirm
      ? "The command was not run."
      : `${message}\nThe command was not run. If you trust where the file came from, add --trust.`,
  );
}

/** The first reason why these commands need consent, if there is one. */
export async function objectionTo(
  { program, commands, own = [] }: CommandsInFile,
  lookup: ToolLookup,
): Promise<string | undefined> {
  for (const command of commands) {
    const alike = own.filter((each) => basename(each.program) === basename(command.program));
    const isOwnFlag = (flag: Flag): boolean =>
      alike.some(({ flags }) => flags.some((each) => wordsOf([each]).join() === wordsOf([flag]).join()));
    const isOwnProgram = alike.some((each) => each.program === command.program);
    if (!isOwnProgram && !isCompiler(command.program) && !isChecker(command.program))
      return `it starts ${command.program}`;

    const [variable] =
      Object.entries(command.env).find(([name, value]) => !alike.some(({ env }) => env[name] === value)) ??
      [];
    if (variable !== undefined) return `it sets the variable ${variable}`;

    let help: Promise<OptionHelp[]> | undefined;
    const helpOnce = (): Promise<OptionHelp[]> => (help ??= helpOf(command.program, lookup));
    for (const flag of command.flags.filter((each) => !isOwnFlag(each))) {
      const isAllowed = isChecker(command.program) ? isCheckerFlag(flag) : await onlyCompiles(flag, helpOnce);
      if (!isAllowed) return `${quoteWords(flag.words)} is not among the flags that are known to be harmless`;
      if (runsTransformScript(flag) && mayRunAnyPass((await readDocument(program)).text))
        return "its transform script can run any pass";
    }
  }
  return undefined;
}

async function helpOf(program: string, lookup: ToolLookup): Promise<OptionHelp[]> {
  try {
    return await optionsOf(await findTool(program, lookup), lookup);
  } catch (error) {
    if (error instanceof UsageError) return [];
    throw error;
  }
}
