import { createWriteStream } from "node:fs";
import { join } from "node:path";
import { pipeline } from "node:stream/promises";
import { replaceFile } from "../../system/files.ts";

export async function writeZip(folder: string, names: readonly string[]): Promise<void> {
  const { ZipFile } = (await import("yazl")).default;
  await replaceFile(join(folder, "repro.zip"), (partial) => {
    const zip = new ZipFile();
    // The date is fixed, so that the same reproducer always gives the same bytes.
    for (const name of names)
      zip.addFile(join(folder, name), name, { mtime: new Date(2000, 0, 1), forceDosTimestamp: true });
    zip.end();
    return pipeline(zip.outputStream, createWriteStream(partial));
  });
}
