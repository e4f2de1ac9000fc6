import { statSync } from "node:fs";
import { join } from "node:path";
import { byteLength, withBlobLengths, writeDocument, type Document } from "../mlir-edit/syntax/blobs.ts";
import { hashFile } from "../system/files.ts";
import { hashOf } from "../system/hash.ts";

/** A program for a tool to read. */
export interface Source {
  /** A hash that is equal for programs with equal contents. */
  readonly key: string;
  readonly bytes: number;
  /** Returns a hash that ignores the values of large weights. Only a program that mlir-shrink has printed has one. */
  keyWithoutWeights?(): string;
  /** Returns the path of the program's file, after writing the file into `folder` if necessary. */
  pathIn(folder: string): Promise<string>;
}

export const CANDIDATE_FILE = "candidate.mlir";

export function fromDocument(document: Document): Source {
  return {
    key: hashOf(document.text),
    bytes: byteLength(document.text),
    keyWithoutWeights: () => hashOf(withBlobLengths(document.text)),
    async pathIn(folder) {
      const path = join(folder, CANDIDATE_FILE);
      await writeDocument(path, document);
      return path;
    },
  };
}

export const fromFile = async (path: string): Promise<Source> => ({
  key: await hashFile(path),
  bytes: statSync(path).size,
  pathIn: () => Promise.resolve(path),
});
