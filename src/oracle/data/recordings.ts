import { mkdir, readFile } from "node:fs/promises";
import { join } from "node:path";
import { deserialize, serialize } from "node:v8";
import { writeAtomically } from "../../system/files.ts";
import type { Tensor } from "../../tensors/tensor.ts";

/** Recordings beyond this total size are not stored, so a resumed run has to compute them again. */
const MAX_BYTES = 512 << 20;

/** Stores the outputs of the runs that record a model's values, so that a resumed reduction can reuse them. */
export class Recordings {
  private bytes = 0;

  constructor(private readonly folder: string) {}

  /** Returns the outputs stored under `key`, or else calls `work` and stores its outputs. */
  async remember(key: string, work: () => Promise<readonly Tensor[]>): Promise<readonly Tensor[]> {
    const path = join(this.folder, key);
    // A file that cannot be read, such as one from another release, is recorded again.
    const stored = await readFile(path)
      .then((bytes) => deserialize(bytes) as Tensor[])
      .catch(() => undefined);
    const tensors = stored ?? (await work());
    this.bytes += tensors.reduce((total, { data }) => total + data.length, 0);
    if (!stored && this.bytes <= MAX_BYTES) {
      await mkdir(this.folder, { recursive: true });
      await writeAtomically(path, serialize(tensors));
    }
    return tensors;
  }
}
