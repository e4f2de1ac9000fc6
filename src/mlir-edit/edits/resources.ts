import { mapAttributeValues } from "../ir/attributes.ts";
import type { Program } from "../ir/ir.ts";
import { elementCount, tensorType } from "../ir/types.ts";
import { rewrite } from "../ir/walk.ts";
import { dropUnusedResources } from "./tidy.ts";

/**
 * Matches a resource blob and captures its data, which follows four bytes that give the alignment. Large blobs do not
 * match, because the text holds only a placeholder for them.
 */
const SMALL_BLOB = /^"0x[\dA-F]{8}([\dA-F]+)"$/i;

export const smallResources = ({ resources }: Program): string[] =>
  resources.filter(({ value }) => SMALL_BLOB.test(value)).map(({ key }) => key);

export function withResourcesInline(program: Program, keys: ReadonlySet<string>): Program {
  const chosen = program.resources.filter(({ key }) => keys.has(key));
  const data = new Map(chosen.map(({ key, value }) => [key, SMALL_BLOB.exec(value)?.[1]]));
  const inline = (value: string): string => {
    const [, key = "", type = ""] = /^dense_resource<(.*)> : (tensor<.*>)$/.exec(value) ?? [];
    const hex = data.get(key);
    return hex === undefined ? value : `dense<${literal(Buffer.from(hex, "hex"), type)}> : ${type}`;
  };
  return dropUnusedResources(rewrite(program, (op) => mapAttributeValues(op, inline)));
}

export const withSmallResourcesInline = (program: Program): Program =>
  withResourcesInline(program, new Set(smallResources(program)));

/**
 * Prints a blob as a dense literal. A list of integers may be a shape, so it is printed in decimal, where the `shapes`
 * pass can see it. Other data stays hexadecimal.
 */
function literal(bytes: Buffer, type: string): string {
  const { shape = [], element = "" } = tensorType(type) ?? {};
  const width = bytes.length / (elementCount(type) ?? NaN);
  const read = (i: number): string => {
    if (element === "i1") return `${bytes[i] !== 0}`;
    return `${width === 8 ? bytes.readBigInt64LE(8 * i) : bytes.readInt32LE(4 * i)}`;
  };
  if (shape.length > 1 || !/^(i1|s?i(32|64))$/.test(element) || ![1, 4, 8].includes(width))
    return `"0x${bytes.toString("hex").toUpperCase()}"`;
  return bytes.length === width
    ? read(0)
    : `[${Array.from({ length: bytes.length / width }, (_, i) => read(i)).join(", ")}]`;
}
