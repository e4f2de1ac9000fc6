/** How to make a reproducer fail, on any machine that has the tools on PATH. */
import { copyFile } from "node:fs/promises";
import { basename, join, resolve } from "node:path";
import { writesFiles } from "../iree/command.ts";
import type { Document } from "../mlir-edit/blobs.ts";
import type { Setup } from "../oracle/lab.ts";
import { isFile, replaceFile } from "../system/files.ts";
import { flag, wordsOf, type Flag } from "../system/flags.ts";
import { quoteWords } from "../system/shell.ts";

export const REPRO_FILE = "repro.mlir";

export interface Recipe {
  readonly program: string;
  readonly isScript: boolean;
  readonly env: Readonly<Record<string, string>>;
  /** Their paths are relative to the reproducer's folder. */
  readonly flags: readonly Flag[];
  /** The files that the command needs: the path of each, by its name in that folder. */
  readonly attachments: ReadonlyMap<string, string>;
}

export function recipeFor({ tool, flags, isScript = false }: Setup, cwd: string): Recipe {
  const attachments = new Map<string, string>();
  const attach = (path: string): string => {
    const taken =
      attachments.has(basename(path)) ||
      /^(repro\.\w+|output\.txt|issue\.md|dispatch\.mlir)$/.test(basename(path));
    const name = taken ? `${attachments.size}-${basename(path)}` : basename(path);
    attachments.set(name, path);
    return name;
  };
  const portable = (each: Flag): Flag => {
    const [, scope = "", path = "", entry = ""] = /^(\w+=)?(.*?)(@\w+)?$/s.exec(each.value ?? "") ?? [];
    if (writesFiles(each)) return basename(path) === path ? each : flag(each.name, scope + basename(path));
    if (!each.name || !isFile(resolve(cwd, path))) return each;
    const name = attach(resolve(cwd, path));
    return name === path ? each : flag(each.name, scope + name + entry);
  };
  const program = isScript ? `./${attach(tool.path)}` : tool.name;
  return { program, isScript, env: tool.env ?? {}, flags: flags.map(portable), attachments };
}

export async function copyAttachments({ attachments }: Recipe, folder: string): Promise<void> {
  for (const [name, path] of attachments)
    await replaceFile(join(folder, name), (partial) => copyFile(path, partial));
}

export function compileLine(
  { program, isScript, env, flags }: Recipe,
  input: string,
  output: string,
): string {
  const assignments = Object.entries(env).map(([name, value]) => `${name}=${quoteWords([value])} `);
  const rest = isScript ? "" : `${quoteWords(wordsOf(flags))} -o ${output}`.trimStart();
  return `${assignments.join("")}${quoteWords([program])} ${input} ${rest}`.trimEnd();
}

export function withRunLine({ text, blobFile }: Document, recipe: Recipe): Document {
  const line = compileLine(recipe, "%s", "/dev/null").replace(/[\r\n]+/g, " ");
  const body = text.replace(/^(\/\/ RUN:.*\n)+/, "").trimEnd();
  return { text: `// RUN: ${Buffer.from(line).toString("latin1")}\n${body}\n`, blobFile };
}
