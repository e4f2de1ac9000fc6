import { readFile } from "node:fs/promises";
import type { InputFile } from "../input/file.ts";
import { attribute } from "../mlir-edit/ir/attributes.ts";
import { decodeString } from "../mlir-edit/ir/mentions.ts";
import { splitList } from "../mlir-edit/syntax/parse.ts";
import type { Call } from "../oracle/execute.ts";

/** Matches the attributes in which JAX, TensorFlow and IREE's own importers keep a result's name. */
const NAME = /(?:result_info|\.name|\.identifier|index_path) = \[?"((?:[^"\\]|\\.)+)"/;

/** Returns the name that the model has for each result, or else the result's position. */
export async function resultNames({ parsed, results }: Call, { nodeNames }: InputFile): Promise<string[]> {
  const lines = nodeNames === undefined ? "" : await readFile(nodeNames, "utf8");
  const inOnnx = JSON.parse(/^\/\/ outputs: (.*)$/m.exec(lines)?.[1] ?? "[]") as string[];
  const attributes = splitList((parsed && attribute(parsed.entry, "res_attrs"))?.slice(1, -1) ?? "");
  return results.map(
    (_, i) => inOnnx[i] ?? decodeString(NAME.exec(attributes[i] ?? "")?.[1] ?? `result ${i}`),
  );
}
