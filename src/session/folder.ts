import { existsSync } from "node:fs";
import { mkdir, readdir, readFile, rm, rmdir } from "node:fs/promises";
import { join } from "node:path";
import { codeOf, UsageError } from "../system/errors.ts";
import { isDirectory, writeAtomically } from "../system/files.ts";
import { tryLock } from "../system/lock.ts";

export const STATE_FOLDER = ".mlir-shrink";
const STATE_FORMAT = 1;

/** A hash for each thing that a run's results depend on, by a name fit for a message. */
export type Fingerprint = Readonly<Record<string, string>>;

export const journalIn = (folder: string): string => join(folder, STATE_FOLDER, "journal.jsonl");

export const recordingsIn = (folder: string): string => join(folder, STATE_FOLDER, "recordings");

/** A result folder, locked for one run. */
export class ResultFolder {
  readonly path: string;
  private readonly wasThere: boolean;
  private readonly unlock: () => void;

  private constructor(path: string, wasThere: boolean, unlock: () => void) {
    this.path = path;
    this.wasThere = wasThere;
    this.unlock = unlock;
  }

  /** Makes the folder, or resumes in it if it is from the same run. Anything else there is refused, never overwritten. */
  static async open(path: string, fingerprint: Fingerprint): Promise<ResultFolder> {
    const wasThere = existsSync(path);
    if (wasThere && !isDirectory(path))
      throw new UsageError(`${path} is a file, not a folder. Choose another with -o.`);
    const state = join(path, STATE_FOLDER);
    if (wasThere && !existsSync(state) && (await readdir(path)).length > 0) {
      throw new UsageError(
        `The folder ${path} holds something other than a result of mlir-shrink. Choose another with -o.`,
      );
    }
    await mkdir(state, { recursive: true }).catch((error: unknown) => {
      throw codeOf(error) === "ENOTDIR"
        ? new UsageError(
            `Cannot make the folder ${path}: part of its path is a file. Choose another with -o.`,
          )
        : error;
    });
    const lock = tryLock(join(state, "lock"));
    if ("heldBy" in lock)
      throw new UsageError(
        `Another mlir-shrink (process ${lock.heldBy}) is working in ${path}. Wait for it, or choose another folder with -o.`,
      );
    const folder = new ResultFolder(path, wasThere, () => lock.release());
    try {
      await folder.claim(fingerprint);
    } catch (error) {
      lock.release();
      throw error;
    }
    return folder;
  }

  stateFile(name: string): string {
    return join(this.path, STATE_FOLDER, name);
  }

  get journalFile(): string {
    return journalIn(this.path);
  }

  /** With `tidy`, a folder that holds no result is removed, so that a refused command leaves nothing behind. */
  async close(tidy: boolean): Promise<void> {
    this.unlock();
    if (!tidy || (await this.holdsResults())) return;
    await rm(join(this.path, STATE_FOLDER), { recursive: true, force: true });
    if (!this.wasThere) await rmdir(this.path);
  }

  private async claim(fingerprint: Fingerprint): Promise<void> {
    const file = this.stateFile("state.json");
    const stored = await readFile(file, "utf8")
      .then((text) => JSON.parse(text) as { format: number; fingerprint: Fingerprint })
      .catch(() => undefined);
    if (stored && stored.format > STATE_FORMAT)
      throw new UsageError(
        `${this.path} was written by a newer mlir-shrink. Upgrade, or choose another folder with -o.`,
      );
    const changed = Object.keys(fingerprint).filter(
      (part) => stored?.fingerprint?.[part] !== fingerprint[part],
    );
    if (changed.length === 0) return;
    if (stored && (await this.holdsResults())) {
      throw new UsageError(
        `The ${changed.join(" and the ")} changed since the results in ${this.path} were made, so they cannot be resumed. Delete that folder, or choose another with -o.`,
      );
    }
    for (const stale of [this.journalFile, recordingsIn(this.path)])
      await rm(stale, { recursive: true, force: true });
    await writeAtomically(file, JSON.stringify({ format: STATE_FORMAT, fingerprint }));
  }

  private async holdsResults(): Promise<boolean> {
    return (await readdir(this.path)).some((name) => name !== STATE_FOLDER);
  }
}
