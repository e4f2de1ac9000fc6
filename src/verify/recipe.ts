/** How to make a reproducer fail, on any machine that has the tools on PATH. */
import { copyFile, writeFile } from "node:fs/promises";
import { basename, join, resolve } from "node:path";
import type { Document } from "../mlir-edit/syntax/blobs.ts";
import { callFlags } from "../oracle/execute.ts";
import type { Setup } from "../oracle/runner.ts";
import type { TestRun } from "../oracle/test-run.ts";
import { isFile, replaceFile } from "../system/files.ts";
import { flag, withoutFlags, wordsOf, type Flag } from "../system/flags.ts";
import { quoteWords } from "../system/shell.ts";
import { writesFiles } from "../toolchains/command.ts";
import { tensorFlags } from "../toolchains/iree/run-command.ts";
import type { Tool } from "../toolchains/tools.ts";

export const REPRO_FILE = "repro.mlir";

/** Paths in the flags are relative to the reproducer's folder. */
export interface Recipe {
  readonly setup: Setup;
  readonly reference?: Setup;
  /** `--function` and `--input`, the same for both. */
  readonly call: readonly Flag[];
  /** The files that the commands need, by their name in that folder: the path of each, or its bytes. */
  readonly attachments: ReadonlyMap<string, string | Buffer>;
}

const RESERVED = /^(repro\.\w+|output\.txt|issue\.md|dispatch\.mlir|(input|expected)-\d+\.\w+)$/;

export function recipeFor(
  { setup, reference, call }: Omit<TestRun, "source">,
  text: string,
  cwd: string,
): Recipe {
  const inputs = tensorFlags(call?.inputs ?? [], "input");
  const attachments = new Map<string, string | Buffer>(inputs.files);
  const attach = (path: string): string => {
    const isTaken = (attachments.get(basename(path)) ?? path) !== path || RESERVED.test(basename(path));
    const name = isTaken ? `${attachments.size}-${basename(path)}` : basename(path);
    attachments.set(name, path);
    return name;
  };
  const portableFlag = (each: Flag): Flag => {
    const [, scope = "", path = "", entry = ""] = /^(\w+=)?(.*?)(@\w+)?$/s.exec(each.value ?? "") ?? [];
    if (writesFiles(each)) return basename(path) === path ? each : flag(each.name, scope + basename(path));
    if (!each.name || !isFile(resolve(cwd, path))) return each;
    const name = attach(resolve(cwd, path));
    return name === path ? each : flag(each.name, scope + name + entry);
  };
  const needed = (flags: readonly Flag[]): readonly Flag[] =>
    /parameter/.test(text) ? flags : withoutFlags(flags, "parameters");
  const portable = ({ runner, ...rest }: Setup): Setup => ({
    ...rest,
    tool: rest.isScript ? { ...rest.tool, name: `./${attach(rest.tool.path)}` } : rest.tool,
    flags: rest.flags.map(portableFlag),
    runner: runner && { ...runner, flags: needed(runner.flags).map(portableFlag) },
  });
  return {
    setup: portable(setup),
    reference: reference && portable(reference),
    call: call ? callFlags(call, inputs.values) : [],
    attachments,
  };
}

export async function copyAttachments({ attachments }: Recipe, folder: string): Promise<void> {
  for (const [name, from] of attachments) {
    await replaceFile(join(folder, name), (partial) =>
      typeof from === "string" ? copyFile(from, partial) : writeFile(partial, from),
    );
  }
}

function programWords({ name, env = {} }: Tool): string {
  const assignments = Object.entries(env).map(([variable, value]) => `${variable}=${quoteWords([value])}`);
  return [...(assignments.length > 0 ? ["env", ...assignments] : []), quoteWords([name])].join(" ");
}

export function compileLine({ tool, flags, isScript }: Setup, input: string, output: string): string {
  return [programWords(tool), input, ...(isScript ? [] : [quoteWords(wordsOf(flags)), "-o", output])]
    .filter(Boolean)
    .join(" ");
}

export function runLine({ runner }: Setup, call: readonly Flag[], module: string): string | undefined {
  return (
    runner &&
    [
      programWords(runner.tool),
      quoteWords(wordsOf(runner.flags)),
      `--module=${module}`,
      quoteWords(wordsOf(call)),
    ]
      .filter(Boolean)
      .join(" ")
  );
}

export function withRunLine(
  { text, blobFile }: Document,
  { setup, call }: Pick<Recipe, "setup" | "call">,
): Document {
  const run = runLine(setup, call, "%t.vmfb");
  const line = run
    ? `${compileLine(setup, "%s", "%t.vmfb")} && ${run}`
    : compileLine(setup, "%s", "/dev/null");
  const body = text.replace(/^(\/\/ RUN:.*\n)+/, "").trimEnd();
  return {
    text: `// RUN: ${Buffer.from(line.replace(/[\r\n]+/g, " ")).toString("latin1")}\n${body}\n`,
    blobFile,
  };
}
