import { spawn, type ChildProcess } from "node:child_process";
import { mkdir, mkdtemp, realpath, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";

/** Waits for our end of its pipe to close, as it does however we die, then for the compilers to be killed. */
const JANITOR = 'read _; sleep 0.3; rm -rf -- "$1"';

/** The one temporary folder of a run. */
export class Scratch {
  readonly root: string;
  private readonly janitor: ChildProcess;
  private count = 0;

  private constructor(root: string) {
    this.root = root;
    this.janitor = spawn("/bin/sh", ["-c", JANITOR, "sh", root], {
      detached: true,
      stdio: ["pipe", "ignore", "ignore"],
    });
  }

  static async create(): Promise<Scratch> {
    // IREE passes its temporary paths to the linker through a shell, unquoted. A space would look like a bug.
    const parent = /^[\w./+-]+$/.test(tmpdir()) ? tmpdir() : "/tmp";
    return new Scratch(await realpath(await mkdtemp(join(parent, "mlir-shrink-"))));
  }

  /** A folder that lasts until the run ends. */
  async folder(): Promise<string> {
    const path = join(this.root, String(this.count++));
    await mkdir(path);
    return path;
  }

  async withFolder<T>(work: (folder: string) => Promise<T>): Promise<T> {
    const folder = await this.folder();
    try {
      return await work(folder);
    } finally {
      await remove(folder);
    }
  }

  async dispose(): Promise<void> {
    await remove(this.root);
    this.janitor.kill("SIGKILL");
  }
}

const remove = (path: string): Promise<void> => rm(path, { recursive: true, force: true, maxRetries: 3 });
