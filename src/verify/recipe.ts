import { copyFile, symlink, writeFile } from "node:fs/promises";
import { basename, join, resolve } from "node:path";
import { printModule, type Module } from "../mlir-edit/module.ts";
import type { Document } from "../mlir-edit/syntax/blobs.ts";
import { callFlags } from "../oracle/execute.ts";
import type { TestRun } from "../oracle/test-run.ts";
import { FAILURE_FILE } from "../session/edits.ts";
import { isDirectory, isFile, replaceFile } from "../system/files.ts";
import { flag, withoutFlags, type Flag } from "../system/flags.ts";
import { tensorFlags } from "../toolchains/iree/run-command.ts";
import { commandLines, mapStages, withRunFlags, type Pipeline, type Stage } from "../toolchains/pipeline.ts";
import type { Toolchain } from "../toolchains/toolchain.ts";

export const REPRO_FILE = "repro.mlir";

/** How to make a reproducer fail on any machine that has the tools on PATH. Paths are relative to its folder. */
export interface Recipe {
  readonly pipeline: Pipeline;
  readonly reference?: Pipeline;
  /** `--function` and `--input`, the same for both pipelines. */
  readonly call: readonly Flag[];
  /** The files and folders that the commands need, by their name in that folder: the path of each, or its bytes. */
  readonly attachments: ReadonlyMap<string, string | Buffer>;
}

const PATH_IN_LIST = /[^\s,:={}()]*[/.][^\s,:={}()]*/g;

export function recipeFor(
  { pipeline, reference, call }: Omit<TestRun, "source">,
  module: Module,
  cwd: string,
): Recipe {
  const inputs = tensorFlags(call?.inputs ?? [], "input");
  const attachments = new Map<string, string | Buffer>(inputs.files);
  const attach = (path: string): string => {
    const isTaken = (attachments.get(basename(path)) ?? path) !== path || FAILURE_FILE.test(basename(path));
    const name = isTaken ? `${attachments.size}-${basename(path)}` : basename(path);
    attachments.set(name, path);
    return name;
  };
  const portableFlag = (each: Flag, toolchain: Toolchain): Flag => {
    const [, prefix = "", path = "", suffix = ""] = /^(\w+=)?(.*?)(@\w+)?$/s.exec(each.value ?? "") ?? [];
    if (toolchain.writesFiles?.(each))
      return basename(path) === path ? each : flag(each.name, prefix + basename(path));
    if (!each.name || !each.value) return each;
    // Most values are one path. Search paths and the options of passes hold several.
    const value = isPath(path, each, cwd)
      ? prefix + attach(resolve(cwd, path)) + suffix
      : each.value.replace(PATH_IN_LIST, (part) =>
          isPath(part, each, cwd) ? attach(resolve(cwd, part)) : part,
        );
    return value === each.value ? each : flag(each.name, value);
  };
  // A file of parameters is large and private, so it is attached only if the program still refers to one.
  const usesParameters = printModule(module, "plain").text.includes("parameter");
  const portable = ({ toolchain, tool, flags }: Stage): Stage => ({
    toolchain,
    tool: toolchain.isTestScript ? { ...tool, name: `./${attach(tool.path)}` } : tool,
    flags: (usesParameters ? flags : withoutFlags(flags, "parameters")).map((each) =>
      portableFlag(each, toolchain),
    ),
  });
  return {
    pipeline: mapStages(pipeline, portable),
    reference: reference?.pipeline && mapStages(reference.pipeline, portable),
    call: call ? callFlags(call, inputs.values) : [],
    attachments,
  };
}

/** A plain word such as `torch` or `vmvx` can be a folder's name by chance, so a folder must look like one too. */
function isPath(text: string, { name }: Flag, cwd: string): boolean {
  const looksLikeFolder = /[^/]/.test(text) && (text.includes("/") || /(dir|path)s?$/.test(name));
  return isFile(resolve(cwd, text)) || (looksLikeFolder && isDirectory(resolve(cwd, text)));
}

export const attachedFiles = (recipe: Recipe): string[] =>
  [...recipe.attachments.keys()].filter((name) => !linkedFolders(recipe).includes(name));

/** A folder can be large and hold anything, so it is only linked, and is never put in the zip. */
export const linkedFolders = ({ attachments }: Recipe): string[] =>
  [...attachments].flatMap(([name, from]) => (typeof from === "string" && isDirectory(from) ? name : []));

export async function copyAttachments({ attachments }: Recipe, folder: string): Promise<void> {
  for (const [name, from] of attachments) {
    await replaceFile(join(folder, name), (partial) =>
      typeof from === "string"
        ? (isDirectory(from) ? symlink : copyFile)(from, partial)
        : writeFile(partial, from),
    );
  }
}

/** Puts a lit `// RUN:` line first, in place of any that the text has. */
export function withRunLine({ text, blobFile }: Document, { pipeline, call }: Recipe): Document {
  const line = commandLines(withRunFlags(pipeline, call), "%s", "%t.vmfb").join(" && ");
  const body = text.replace(/^(\/\/ RUN:.*\n)+/, "").trimEnd();
  return {
    text: `// RUN: ${Buffer.from(line.replace(/[\r\n]+/g, " ")).toString("latin1")}\n${body}\n`,
    blobFile,
  };
}
