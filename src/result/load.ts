/**
 * All stored reproducers are loaded by this module. A reproducer's record is in `summary.json`, and its environment
 * variables are in its RUN line.
 */
import { basename, dirname, join, resolve } from "node:path";
import { isOwn, markAsOwn } from "../session/ownership.ts";
import { UsageError } from "../system/errors.ts";
import { isFile, readHead } from "../system/files.ts";
import { parseFlags } from "../system/flags.ts";
import type { Variables } from "../system/process.ts";
import { parseShellLine } from "../system/shell-line.ts";
import { decodeText } from "../system/text.ts";
import { takeVariables, type Command } from "../toolchains/command.ts";
import { withLocalPaths } from "../toolchains/paths.ts";
import { describesCall } from "../toolchains/running.ts";
import { withheldValueOf } from "../toolchains/shell-text.ts";
import { REPRO_FILE } from "../verify/recipe.ts";
import { readSummary, type FailureSummary } from "./summary.ts";

export interface StoredCommands {
  readonly compiling: readonly [Command, ...Command[]];
  /** For a miscompile, these are the commands whose output is taken as right. */
  readonly comparedWith: readonly Command[];
  readonly run?: Command;
  /**
   * The reference that gives the right values: either commands that compile and run, or one command that names a
   * framework.
   */
  readonly reference: readonly Command[];
}

export interface StoredReproducer {
  readonly summary: FailureSummary;
  /** The failure's own folder. */
  readonly folder: string;
  readonly commands: StoredCommands;
}

const RUN_LINE_BYTES = 1 << 20;

/**
 * Returns the failures that have a reproducer in the result folder `dir`. If `dir` is the folder of one failure, only
 * that failure is returned.
 */
export async function storedFailuresAt(dir: string): Promise<{ root: string; failures: FailureSummary[] }> {
  const path = resolve(dir);
  const root = [path, dirname(path), dirname(dirname(path))].find((folder) =>
    isFile(join(folder, "summary.json")),
  );
  const stored = root === undefined ? [] : (await readSummary(join(root, "summary.json"))).failures;
  const failures = stored.filter(
    (failure) =>
      (root === path || basename(failure.dir) === basename(path)) &&
      isFile(join(root ?? "", failure.dir, REPRO_FILE)),
  );
  if (root === undefined || failures.length === 0)
    throw new UsageError(
      `${dir} is not a result of mlir-shrink. Give the result folder, or one failure's folder in it.`,
    );
  return { root, failures };
}

/** Loads the reproducer of a record in the result folder `root`. */
export async function loadReproducer(root: string, summary: FailureSummary): Promise<StoredReproducer> {
  const folder = join(root, summary.dir);
  return { summary, folder, commands: await commandsOf(summary, folder) };
}

export const usesTestScript = ({ tool }: FailureSummary): boolean => tool.startsWith("./");

export const matchOf = ({ match }: FailureSummary): RegExp | undefined =>
  match && new RegExp(match.source, match.flags);

async function commandsOf(failure: FailureSummary, folder: string): Promise<StoredCommands> {
  const { tool, compile, laterStages = [], comparedWith = [], run, reference } = failure;
  // The commands in the RUN line are in the order in which `commandOf` is called below.
  const written = await commandsInRunLine(join(folder, REPRO_FILE));
  const commandOf = ([program = "", ...words]: readonly string[]): Command => ({
    program,
    flags: parseFlags(words),
    env: {},
    ...written.shift(),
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

/** Returns the commands without the reference, and without the flags that only pass stored inputs to a run. */
export const settingsOf = ({ run, ...others }: StoredCommands): Command[] =>
  allCommands({
    ...others,
    reference: [],
    run: run && { ...run, flags: run.flags.filter((each) => !describesCall(each)) },
  });

const mapCommands = (
  { compiling: [first, ...later], comparedWith, run, reference }: StoredCommands,
  change: (command: Command) => Command,
): StoredCommands => ({
  compiling: [change(first), ...later.map(change)],
  comparedWith: comparedWith.map(change),
  run: run && change(run),
  reference: reference.map(change),
});

/**
 * Fills in the values of variables that the RUN line withholds, from the first of the `known` tools or commands that
 * sets each, or else from this process's environment.
 */
export const withWithheldValues = (
  commands: StoredCommands,
  known: readonly { readonly env?: Variables }[] = [],
): StoredCommands =>
  mapCommands(commands, (command) => {
    const entries = Object.entries(command.env).map(([name, value]): [string, string | undefined] => [
      name,
      value === withheldValueOf(name)
        ? (known.find(({ env = {} }) => name in env)?.env?.[name] ?? process.env[name] ?? value)
        : value,
    ]);
    return { ...command, env: Object.fromEntries(entries) };
  });

/** Puts the user's own programs, files and secret values in place of those that the stored commands name. */
export function withOwnFiles(stored: StoredCommands, own: readonly Command[]): StoredCommands {
  return mapCommands(withWithheldValues(stored, own), (command) => {
    const alike = own.filter(({ program }) => basename(program) === basename(command.program));
    const flags = withLocalPaths(
      command.flags,
      alike.flatMap((each) => each.flags),
    );
    return { ...command, program: alike[0]?.program ?? command.program, flags };
  });
}

/**
 * Returns a message if a withheld variable still has no value. The failure may need that variable, so a test without it
 * would prove nothing.
 */
export function missingVariable(commands: StoredCommands): string | undefined {
  const entries = allCommands(commands).flatMap(({ env }) => Object.entries(env));
  const [name] = entries.find(([each, value]) => value === withheldValueOf(each)) ?? [];
  return name && `it needs the variable ${name}, whose value was not stored. Export it`;
}

/**
 * Returns whether the result folder `root` records that the user's own run stored these commands. Such commands can be
 * run without asking for consent.
 */
export const areOwnCommands = (root: string, commands: StoredCommands): boolean =>
  isOwn(root, JSON.stringify(commands));

export async function markCommandsAsOwn(root: string, failure: FailureSummary): Promise<void> {
  await markAsOwn(root, JSON.stringify((await loadReproducer(root, failure)).commands));
}

/** Reads the environment variables of each command in the RUN line, and how the command gets its input and output. */
async function commandsInRunLine(path: string): Promise<Pick<Command, "env" | "streams">[]> {
  const line = /^\/\/ RUN: (.*)/m.exec(decodeText(await readHead(path, RUN_LINE_BYTES)))?.[1] ?? "";
  return parseShellLine(line)
    .filter(({ words }) => !words[0]?.startsWith("LLVM_LIB="))
    .map(({ words, isPiped, stdin }) => ({
      env: takeVariables([...words]),
      streams: { readsStdin: isPiped || stdin !== undefined, writesStdout: !words.includes("-o") },
    }));
}
