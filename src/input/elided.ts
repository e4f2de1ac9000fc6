import { basename, join } from "node:path";
import { literalOne } from "../mlir-edit/edits/constants.ts";
import { tensorType } from "../mlir-edit/ir/types.ts";
import { readDocument, writeDocument } from "../mlir-edit/syntax/blobs.ts";
import type { Scratch } from "../system/scratch.ts";
import { inputFile, type InputFile } from "./file.ts";

const RESOURCE_USE = /dense_resource<([^>]*)> : (tensor<[^<>]*>)/g;

/** Makes a copy of the input in which each resource whose data was elided is replaced by a splat of ones. */
export async function withSplatsForElided({ name, path }: InputFile, scratch: Scratch): Promise<InputFile> {
  const document = await readDocument(path);
  const text = document.text.replace(RESOURCE_USE, (use, key: string, type: string) => {
    const one = literalOne(tensorType(type)?.element ?? "");
    return one === undefined || document.text.includes(`${key}: "`) ? use : `dense<${one}> : ${type}`;
  });
  const copy = join(await scratch.folder(), basename(path));
  await writeDocument(copy, { ...document, text });
  return inputFile(name, copy);
}
