import { cp } from "node:fs/promises";
import { basename, join } from "node:path";
import pLimit from "p-limit";
import type { Compile } from "../input/compiles.ts";
import { STATE_FOLDER } from "../session/folder.ts";
import { hashFile } from "../system/files.ts";
import { batchOf, defaultsOf, type BatchOptions, type BatchResult } from "./batch.ts";
import { numbered } from "./discover.ts";
import type { BatchJob } from "./job.ts";

/** Groups the compiles of one script as the jobs of a batch. */
export function batchOfCompiles(
  compiles: readonly Compile[],
  options: Omit<BatchOptions, "sources">,
): Promise<BatchResult> {
  const defaults = defaultsOf({ ...options, command: undefined });
  const jobOf = async ({ name, input, command, cwd }: Compile, folder: string): Promise<BatchJob> => {
    // A job's id depends on its input's path, so with this one a second run resumes.
    const kept = join(
      folder,
      STATE_FOLDER,
      "compiles",
      (await hashFile(input)).slice(0, 16),
      basename(input),
    );
    await cp(input, kept);
    return {
      ...defaults,
      name,
      input: kept,
      command: command.filter((word) => !word.startsWith("-o=")),
      cwd,
    };
  };
  return batchOf(
    async (folder) => numbered(await pLimit(1).map(compiles, (each) => jobOf(each, folder))),
    options,
  );
}
