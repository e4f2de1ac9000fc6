import { createReadStream } from "node:fs";
import { dirname, resolve } from "node:path";
import { ONNX_FILE } from "../toolchains/command.ts";

const CHUNK_BYTES = 4 << 20;
/** Each chunk is searched together with the end of the one before it, so that no name is cut in two. */
const OVERLAP_BYTES = 4096;

/**
 * In ONNX's protobuf encoding, these bytes start an entry whose key is "location". The length of the entry's value
 * comes next.
 */
const EXTERNAL_DATA = Buffer.from("\n\blocation\x12", "latin1");
/** This text comes before the name of the file in IREE's `#hal.executable.object` attribute. */
const OBJECT_PATH = Buffer.from('path = "');

/** The files that a model itself refers to, which need not exist: ONNX's external data, and objects to link. */
export async function filesNamedIn(model: string, cwd: string): Promise<string[]> {
  if (!ONNX_FILE.test(model))
    return namesAfter(model, OBJECT_PATH, cwd, (bytes) => bytes.subarray(0, Math.max(0, bytes.indexOf('"'))));
  return namesAfter(model, EXTERNAL_DATA, dirname(model), (bytes) => {
    // The length is a varint, of one byte or two.
    const [low = 0, high = 0] = bytes;
    const [start, length] = low < 128 ? [1, low] : [2, low - 128 + 128 * high];
    return bytes.subarray(start, start + length <= bytes.length ? start + length : start);
  });
}

async function namesAfter(
  file: string,
  marker: Buffer,
  folder: string,
  nameAt: (bytes: Buffer) => Buffer,
): Promise<string[]> {
  const names = new Set<string>();
  let overlap = Buffer.alloc(0);
  for await (const chunk of createReadStream(file, { highWaterMark: CHUNK_BYTES })) {
    const bytes = Buffer.concat([overlap, chunk as Buffer]);
    for (let at = bytes.indexOf(marker); at >= 0; at = bytes.indexOf(marker, at + 1))
      names.add(nameAt(bytes.subarray(at + marker.length, at + OVERLAP_BYTES)).toString());
    overlap = bytes.subarray(-OVERLAP_BYTES);
  }
  return [...names]
    .filter((name) => name !== "" && !name.includes("\0"))
    .map((name) => resolve(folder, name));
}
