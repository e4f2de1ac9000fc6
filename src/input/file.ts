import { createReadStream, createWriteStream, existsSync } from "node:fs";
import { access, constants } from "node:fs/promises";
import { join, resolve } from "node:path";
import { pipeline } from "node:stream/promises";
import { fromFile, type Source } from "../oracle/source.ts";
import { UsageError } from "../system/errors.ts";
import { isDirectory, isFile, readHead } from "../system/files.ts";
import type { Scratch } from "../system/scratch.ts";

export interface InputFile {
  /** The input as the user named it. */
  readonly name: string;
  /** The MLIR file that tools get: the input itself, or what was made from it. */
  readonly path: string;
  readonly source: Source;
  /** For an imported ONNX model, this file has the same lines as the MLIR, each ending in its ONNX node's name. */
  readonly nodeNames?: string;
  /** The ONNX model that was imported: the user's own file, or its copy in another opset. */
  readonly onnxModel?: string;
}

export const isBytecode = (head: Buffer): boolean => head.toString("latin1", 0, 4) === "ML\xefR";

export async function inputFile(name: string, path: string): Promise<InputFile> {
  const what = name === "-" ? "Standard input" : name;
  const head = await readHead(path, 4096);
  if (head.length < 4096 && head.toString().trim() === "")
    throw new UsageError(
      `${what} is empty. Give the MLIR program that fails${name === "-" ? ", or the Python command that makes it" : ""}.`,
    );
  if (head.includes(0) && !isBytecode(head)) {
    throw new UsageError(
      `${what} is not MLIR: it holds binary data. Give MLIR text, MLIR bytecode or a model named *.onnx.`,
    );
  }
  return { name, path, source: await fromFile(path) };
}

/**
 * Returns the path of a regular file that holds the input. Standard input and pipes can be read only once, so they are
 * saved to a temporary file.
 */
export async function localFile(name: string, cwd: string, scratch: Scratch): Promise<string> {
  const path = resolve(cwd, name);
  if (name !== "-" && isFile(path)) {
    await access(path, constants.R_OK).catch(() => {
      throw new UsageError(`${name} cannot be read. Check its permissions.`);
    });
    return path;
  }
  if (isDirectory(path))
    throw new UsageError(`${name} is a folder. Give one model, or use 'mlir-shrink batch' for many.`);
  if (name !== "-" && !existsSync(path))
    throw new UsageError(`The input ${name} does not exist. Check its path.`);
  const copy = join(await scratch.folder(), "stdin.mlir");
  await pipeline(name === "-" ? process.stdin : createReadStream(path), createWriteStream(copy));
  return copy;
}
