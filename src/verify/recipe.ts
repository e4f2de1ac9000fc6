import { copyFile, symlink, writeFile } from "node:fs/promises";
import { basename, dirname, join, resolve } from "node:path";
import { printModule, type Module } from "../mlir-edit/module.ts";
import type { Document } from "../mlir-edit/syntax/blobs.ts";
import { callFlags } from "../oracle/execute.ts";
import type { Test } from "../oracle/test.ts";
import { FAILURE_FILE } from "../session/edits.ts";
import { isDirectory, replaceFile } from "../system/files.ts";
import type { Flag } from "../system/flags.ts";
import { libraryFolderOf } from "../toolchains/jit-runner.ts";
import { canBeMade, mapPaths, namesExisting, withOutputsAt } from "../toolchains/paths.ts";
import { mapStages, withRunFlags, type Pipeline, type Stage } from "../toolchains/pipeline.ts";
import { tensorFlags } from "../toolchains/running.ts";
import { commandLines } from "../toolchains/shell-text.ts";
import { withoutSourceFolders } from "./program-paths.ts";

export const REPRO_FILE = "repro.mlir";

/** How to make a reproducer fail on any machine that has the tools on PATH. Paths are relative to its folder. */
export interface Recipe {
  readonly pipeline: Pipeline;
  readonly reference?: Pipeline;
  /** `--function` and `--input`, the same for both pipelines. */
  readonly call: readonly Flag[];
  /**
   * The files and folders that the commands need. Each key is a name in the reproducer's folder, and each value is the
   * path to take it from or its bytes.
   */
  readonly attachments: ReadonlyMap<string, string | Buffer>;
}

export function recipeFor(
  { pipeline, reference, call }: Omit<Test, "source">,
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
  const portable = (given: Pipeline): Pipeline => {
    const outputs = new Set<string>();
    const moved = withOutputsAt(given, cwd, (name) => outputs.add(name) && name);
    const portableFlag = (each: Flag, { toolchain, tool }: Stage): Flag =>
      mapPaths(
        each,
        (path) =>
          !outputs.has(path) &&
          !(toolchain.executes && dirname(path) === libraryFolderOf(tool)) &&
          (namesExisting(path, each, cwd) || canBeMade(path, cwd)),
        (path) => (namesExisting(path, each, cwd) ? attach(resolve(cwd, path)) : basename(path)),
      );
    // A file of parameters is large and private, so it is attached only if the program still refers to one.
    const usesParameters = printModule(module, "plain").text.includes("parameter");
    const isNeeded = ({ name, value = "" }: Flag): boolean =>
      name !== "parameters" || usesParameters || outputs.has(value.replace(/^\w+=/, ""));
    return mapStages(moved, (stage) => ({
      toolchain: stage.toolchain,
      tool: stage.toolchain.isTestScript
        ? { ...stage.tool, name: `./${attach(stage.tool.path)}` }
        : stage.tool,
      flags: stage.flags.filter(isNeeded).map((each) => portableFlag(each, stage)),
      comparedWith: stage.comparedWith && portable(stage.comparedWith),
    }));
  };
  return {
    pipeline: portable(pipeline),
    reference: reference?.pipeline && portable(reference.pipeline),
    call: call ? callFlags(call, inputs.values) : [],
    attachments,
  };
}

export function attachedFiles(recipe: Recipe): string[] {
  const folders = linkedFolders(recipe);
  return [...recipe.attachments.keys()].filter((name) => !folders.includes(name));
}

/**
 * Lists the attachments that are folders. A folder can be large and hold anything, so it is only linked, and is never
 * put in the zip.
 */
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

/** Puts a lit `// RUN:` line first, in place of any that the text has. Every program that is handed over gets one. */
export function withRunLine(document: Document, { pipeline, call }: Recipe): Document {
  const { text, blobFile } = withoutSourceFolders(document);
  const line = commandLines(withRunFlags(pipeline, call), "%s", "%t").join(" && ");
  const body = text.replace(/^(\/\/ RUN:.*\n)+/, "").trimEnd();
  return {
    text: `// RUN: ${Buffer.from(line.replace(/[\r\n]+/g, " ")).toString("latin1")}\n${body}\n`,
    blobFile,
  };
}
