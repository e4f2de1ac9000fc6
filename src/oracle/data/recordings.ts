import { mkdir, readFile, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { replaceFile } from "../../system/files.ts";
import type { Tensor } from "../../tensors/tensor.ts";

/** Past this, a resumed run makes the later recordings again. */
const MAX_BYTES = 512 << 20;

type Header = readonly (Omit<Tensor, "data"> & { readonly bytes: number })[];

/** The outputs of the runs that record a model's values, kept for resuming. A file is a line of JSON, then raw data. */
export class Recordings {
  private bytes = 0;

  constructor(private readonly folder: string) {}

  /** Does the work unless its outputs are stored. */
  async remember(key: string, work: () => Promise<readonly Tensor[]>): Promise<readonly Tensor[]> {
    const path = join(this.folder, key);
    const stored = await readFile(path)
      .then(decode)
      .catch(() => undefined);
    const tensors = stored ?? (await work());
    this.bytes += tensors.reduce((total, { data }) => total + data.length, 0);
    if (!stored && this.bytes <= MAX_BYTES) {
      await mkdir(this.folder, { recursive: true });
      await replaceFile(path, (partial) => writeFile(partial, encode(tensors)));
    }
    return tensors;
  }
}

function encode(tensors: readonly Tensor[]): (string | Buffer)[] {
  const header: Header = tensors.map(({ data, ...type }) => ({ ...type, bytes: data.length }));
  return [`${JSON.stringify(header)}\n`, ...tensors.map(({ data }) => data)];
}

function decode(file: Buffer): Tensor[] {
  let at = file.indexOf("\n") + 1;
  const header = JSON.parse(file.toString("utf8", 0, at)) as Header;
  return header.map(({ bytes, ...type }) => ({ ...type, data: file.subarray(at, (at += bytes)) }));
}
