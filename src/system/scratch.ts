import { tmpdir } from "node:os";
import { execa, type ResultPromise } from "execa";
import { dir, type DirectoryResult } from "tmp-promise";
import { EnvironmentError } from "./errors.ts";
import { isDirectory } from "./files.ts";

/**
 * tmp-promise cannot clean up after SIGKILL, so a shell waits for our end of its pipe to close, gives the compilers
 * a moment to die, and removes the folder.
 */
const CLEANER = 'read _; sleep 0.3; rm -rf -- "$1"';

/** The one temporary folder of a run. */
export class Scratch {
  private readonly cleaner: ResultPromise;

  private constructor(private readonly directory: DirectoryResult) {
    this.cleaner = execa("/bin/sh", ["-c", CLEANER, "sh", directory.path], {
      detached: true,
      stdio: ["pipe", "ignore", "ignore"],
      reject: false,
    });
  }

  static async create(): Promise<Scratch> {
    // IREE passes its temporary paths to the linker through a shell, unquoted. A space would look like a bug.
    const parent = /^[\w./+-]+$/.test(tmpdir()) ? tmpdir() : "/tmp";
    if (!isDirectory(parent))
      throw new EnvironmentError(`The temporary folder ${parent} does not exist. Make it, or change TMPDIR.`);
    return new Scratch(await dir({ tmpdir: parent, template: "mlir-shrink-XXXXXX", unsafeCleanup: true }));
  }

  get root(): string {
    return this.directory.path;
  }

  /** A folder that lasts until the run ends. */
  async folder(): Promise<string> {
    return (await this.subfolder()).path;
  }

  async withFolder<T>(work: (folder: string) => Promise<T>): Promise<T> {
    const folder = await this.subfolder();
    // A process that was just killed can still be writing there. What it leaves goes with the root.
    return work(folder.path).finally(() => folder.cleanup().catch(() => undefined));
  }

  /** If the folder cannot be removed yet, the cleaner tries again. */
  async dispose(): Promise<void> {
    await this.directory.cleanup().then(
      () => this.cleaner.kill("SIGKILL"),
      () => this.cleaner.stdin?.end(),
    );
  }

  private subfolder(): Promise<DirectoryResult> {
    return dir({ tmpdir: this.root, template: "XXXXXX", unsafeCleanup: true, keep: true });
  }
}
