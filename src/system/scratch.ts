import { tmpdir } from "node:os";
import { execa, type ResultPromise } from "execa";
import { dir, type DirectoryResult } from "tmp-promise";
import { EnvironmentError } from "./errors.ts";
import { isDirectory } from "./files.ts";

/**
 * tmp-promise cannot clean up after SIGKILL, so a separate shell runs this script. It waits until its pipe to this
 * process closes, gives the compilers a moment to die, and removes the folder.
 */
const CLEANER = 'read _; sleep 0.3; rm -rf -- "$1"';

/** The temporary folder of a run, which holds all of the run's temporary files. */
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
    // IREE passes its temporary paths to the linker through a shell, unquoted. A space in the path would cause a
    // failure that looks like a compiler bug, so /tmp is used if the path has unusual characters.
    const parent = /^[\w./+-]+$/.test(tmpdir()) ? tmpdir() : "/tmp";
    if (!isDirectory(parent))
      throw new EnvironmentError(`The temporary folder ${parent} does not exist. Make it, or change TMPDIR.`);
    return new Scratch(await dir({ tmpdir: parent, template: "mlir-shrink-XXXXXX", unsafeCleanup: true }));
  }

  get root(): string {
    return this.directory.path;
  }

  /** Creates a subfolder that lasts until the run ends. */
  async folder(): Promise<string> {
    return (await this.subfolder()).path;
  }

  async withFolder<T>(work: (folder: string) => Promise<T>): Promise<T> {
    const folder = await this.subfolder();
    // Cleanup can fail if a process that was just killed is still writing to the folder. Any leftover files are removed
    // with the root folder.
    return work(folder.path).finally(() => folder.cleanup().catch(() => undefined));
  }

  /** Removes the folder. If that fails, the cleaner process tries again a moment later. */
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
