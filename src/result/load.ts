/** Reads back the commands of a stored reproducer: their flags from its summary, and their variables from its RUN line. */
import { join } from "node:path";
import { isOwn, markAsOwn } from "../session/ownership.ts";
import { readHead } from "../system/files.ts";
import { parseFlags } from "../system/flags.ts";
import type { Variables } from "../system/process.ts";
import { splitWords } from "../system/shell.ts";
import { decodeText } from "../system/text.ts";
import { takeVariables, type Command } from "../toolchains/command.ts";
import { withheldValueOf } from "../toolchains/shell-text.ts";
import { REPRO_FILE } from "../verify/recipe.ts";
import type { FailureSummary } from "./summary.ts";

export interface StoredCommands {
  readonly compiling: readonly [Command, ...Command[]];
  /** For a miscompile: the commands whose output is right. */
  readonly comparedWith: readonly Command[];
  readonly run?: Command;
  /** What gives the right values: the commands that compile and run, or a framework's name as a command. */
  readonly reference: readonly Command[];
}

const RUN_LINE_BYTES = 1 << 20;

/** `folder` is the failure's own. */
export async function storedCommandsOf(failure: FailureSummary, folder: string): Promise<StoredCommands> {
  const { tool, compile, laterStages = [], comparedWith = [], run, reference } = failure;
  // The RUN line has its commands in the order in which they are taken below.
  const variables = await variablesInRunLine(join(folder, REPRO_FILE));
  const commandOf = ([program = "", ...words]: readonly string[]): Command => ({
    program,
    flags: parseFlags(words),
    env: variables.shift() ?? {},
  });
  const referenceWords = !reference
    ? []
    : reference.framework === undefined
      ? [
          ["iree-compile", ...reference.compile],
          ["iree-run-module", ...reference.run],
        ]
      : [["mlir-shrink", "--against", reference.framework]];
  return {
    comparedWith: comparedWith.map(commandOf),
    compiling: [{ ...commandOf([tool, ...compile]), input: REPRO_FILE }, ...laterStages.map(commandOf)],
    run: run && commandOf(["iree-run-module", ...run]),
    reference: referenceWords.map((words) => ({ ...commandOf(words), env: {} })),
  };
}

export const allCommands = ({ compiling, run, comparedWith, reference }: StoredCommands): Command[] => [
  ...compiling,
  ...(run ? [run] : []),
  ...comparedWith,
  ...reference,
];

export const mapCommands = (
  { compiling: [first, ...later], comparedWith, run, reference }: StoredCommands,
  change: (command: Command) => Command,
): StoredCommands => ({
  compiling: [change(first), ...later.map(change)],
  comparedWith: comparedWith.map(change),
  run: run && change(run),
  reference: reference.map(change),
});

/** Fills in the values that the RUN line withholds, from `known` or else from our own environment. */
export const withWithheldValues = (commands: StoredCommands, known: Variables = {}): StoredCommands =>
  mapCommands(commands, (command) => {
    const entries = Object.entries(command.env).map(([name, value]): [string, string | undefined] => [
      name,
      value === withheldValueOf(name) ? (known[name] ?? process.env[name] ?? value) : value,
    ]);
    return { ...command, env: Object.fromEntries(entries) };
  });

/** Says which variable has no value yet, if any has none. The failure may need it, so no verdict can be had. */
export function missingVariable(commands: StoredCommands): string | undefined {
  const entries = allCommands(commands).flatMap(({ env }) => Object.entries(env));
  const [name] = entries.find(([each, value]) => value === withheldValueOf(each)) ?? [];
  return name && `it needs the variable ${name}, whose value was not stored. Export it`;
}

/** `root` is the result folder. */
export const areOwnCommands = (root: string, commands: StoredCommands): boolean =>
  isOwn(root, JSON.stringify(commands));

export async function markCommandsAsOwn(root: string, failure: FailureSummary): Promise<void> {
  await markAsOwn(root, JSON.stringify(await storedCommandsOf(failure, join(root, failure.dir))));
}

async function variablesInRunLine(path: string): Promise<Variables[]> {
  const line = /^\/\/ RUN: (.*)/m.exec(decodeText(await readHead(path, RUN_LINE_BYTES)))?.[1] ?? "";
  const commands: string[][] = [[]];
  for (const word of splitWords(line, `the RUN line of ${path}`))
    if (word === "|" || word === "&&") commands.push([]);
    else commands.at(-1)?.push(word);
  return commands.filter(([first]) => !first?.startsWith("LLVM_LIB=")).map(takeVariables);
}
