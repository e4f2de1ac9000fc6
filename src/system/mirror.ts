/**
 * Tools run in a mirror of the user's files, so that they can read all of them and change none. Nothing can copy a
 * whole disk, so the mirror starts as placeholders. When a tool uses one, the real file is copied in and the tool is
 * started again. A run counts only if it used no placeholder.
 */
import {
  constants,
  copyFileSync,
  lstatSync,
  mkdirSync,
  readdirSync,
  statSync,
  symlinkSync,
  type Stats,
} from "node:fs";
import { basename, dirname, join } from "node:path";
import { isDirectory, isExecutable, isFile, isInside, isReadable, realPathOf } from "./files.ts";
import { Placeholders, resetAccessTime, wasAccessed } from "./placeholders.ts";
import type { ProcessResult, Variables } from "./process.ts";

/**
 * When a folder is used, the small files among its first entries are copied in advance. Copying ahead only saves
 * restarts, and does not limit which files a tool can read.
 */
const READ_AHEAD = { files: 256, bytesEach: 128 << 10 };
const POLL_MS = 200;

/**
 * The mirror of the user's files. The location of a path in the mirror is called its place. All copying is synchronous,
 * so that a tool which starts later never sees a partly copied file.
 */
export class Mirror {
  /** The mirror's folder. The place of any path is this folder followed by that path. */
  readonly root: string;
  private readonly placeholders: Placeholders;
  /**
   * The user's paths that no longer have a placeholder in the tools' private copy of the file system. Each is now a
   * real copy, a folder, or a link to the original.
   */
  private readonly fetched = new Set<string>();
  private readonly copies = new Set<string>();
  /** For each folder that is in the mirror, this lists the paths of its entries. */
  private readonly entries = new Map<string, readonly string[]>();
  private readonly unlistedFolders = new Set<string>();
  private readonly foldersReadAhead = new Set<string>();
  /**
   * Counts the times that a tool used a placeholder for a file which had not been copied yet. If the count rises while
   * a tool runs, that run is discarded and the tool is started again.
   */
  private misses = 0;

  /** `scratch` is the run's temporary folder. The mirror is made inside that folder, and does not mirror it. */
  constructor(private readonly scratch: string) {
    this.root = join(scratch, "mirror");
    this.placeholders = new Placeholders(scratch);
  }

  /** Copies what is at a path into the mirror, and returns its place there. Use this for paths that a command names. */
  pathOf(path: string): string {
    if (isInside(path, this.scratch)) return path;
    if (!this.fetched.has(path)) this.fetchWhatWasUsed();
    const real = this.reach(path);
    if (real !== undefined) this.readAhead(real);
    return this.placeOf(path);
  }

  /**
   * Returns the path by which a tool reaches one of the user's files, when tools are known only to read that file. The
   * file is linked rather than copied into the tools' private file tree, which saves copying a large model.
   */
  readOnlyPathOf(path: string): string {
    if (isInside(path, this.scratch)) return path;
    const folder = this.reach(dirname(path));
    const file = join(folder ?? "", basename(path));
    if (folder !== undefined && this.entries.has(folder) && !this.fetched.has(file)) this.link(file, file);
    return this.placeOf(path);
  }

  /** Rewrites the environment variables that hold the absolute path of a file in `cwd`, to name its copy instead. */
  variablesFor(cwd: string, variables: Variables = {}): Variables {
    const inMirror = (value: string | undefined): string | undefined =>
      value && isInside(value, cwd) && isFile(value) ? this.pathOf(value) : value;
    return Object.fromEntries(Object.entries(variables).map(([name, value]) => [name, inMirror(value)]));
  }

  /** Turns the mirror's paths in a tool's output back into the user's own paths. */
  withOriginalPaths(text: string): string {
    return text.replaceAll(this.root, "");
  }

  /** The user's files whose copies some tool has read. */
  filesRead(): string[] {
    return [...this.copies].filter((path) => wasAccessed(this.placeOf(path)));
  }

  /**
   * Calls `start` repeatedly, until its process ends without having used a placeholder. The process must end when the
   * signal that `start` gets is aborted.
   */
  async run(
    signal: AbortSignal,
    start: (signal: AbortSignal) => Promise<ProcessResult>,
  ): Promise<ProcessResult> {
    for (;;) {
      const [misses, stop] = [this.misses, new AbortController()];
      const poll = (): void => {
        try {
          this.fetchWhatWasUsed();
          if (this.misses > misses) stop.abort();
        } catch (error) {
          stop.abort(error);
        }
      };
      const timer = setInterval(poll, POLL_MS);
      try {
        const result = await start(AbortSignal.any([signal, stop.signal]));
        // If the file system records no access times, the only sign that a placeholder was used is that the tool's
        // output names the missing file.
        this.fetchWhatWasUsed(this.placeholders.canNoticeUse ? "" : result.output);
        if (this.misses === misses) return result;
      } catch (error) {
        if (signal.aborted || this.misses === misses) throw error;
      } finally {
        clearInterval(timer);
      }
    }
  }

  private fetchWhatWasUsed(complaint = ""): void {
    const { placeholders } = this;
    const originalOf = (place: string): string => place.slice(this.root.length);
    const followed = [
      ...placeholders.followedLinks(),
      ...(complaint ? placeholders.linksNamedIn(complaint) : []),
    ];
    const read = placeholders.readBlanks();
    const listed = [...this.unlistedFolders].filter((folder) => wasAccessed(this.placeOf(folder)));
    const hidden = listed.flatMap((folder) => this.linksIn(folder));
    for (const folder of listed) this.unlistedFolders.delete(folder);
    if (followed.length + read.length + hidden.length === 0) return;

    for (const path of followed.map(originalOf)) this.fetch(path);
    for (const path of read.map(originalOf)) this.fetchContents(path);
    // A tool that lists a folder may rely on the types and sizes of its entries. The dangling links that stand for
    // uncopied entries show neither, so each is replaced by a sparse file of the right size, or by the real entry.
    for (const path of hidden.filter((each) => !this.fetched.has(each))) {
      const stats = lstatSync(path, { throwIfNoEntry: false });
      if (stats?.isFile()) placeholders.addBlank(this.placeOf(path), stats);
      else this.fetch(path);
    }
    for (const path of [...followed, ...read].map(originalOf))
      this.readAhead(this.entries.has(path) ? path : dirname(path));
    this.misses++;
  }

  /**
   * Brings a path and the folders above it into the tools' private copy of the user's files. Returns the path with
   * symbolic links resolved, or undefined if it does not exist.
   */
  private reach(path: string): string | undefined {
    const parent = dirname(path);
    const folder = parent === path ? undefined : this.reach(parent);
    const real = realPathOf(path);
    const isInMirror = parent === path || (folder !== undefined && this.entries.has(folder));
    if (real !== undefined && isInMirror) this.fetch(join(folder ?? path, basename(path)));
    return real;
  }

  /** Brings a path into the mirror. The folder above `path` must be in the mirror already. */
  private fetch(path: string): void {
    if (this.fetched.has(path)) return;
    const real = realPathOf(path);
    if (real === undefined) return this.placeholders.remove(this.placeOf(path));
    if (real !== path) {
      this.link(path, isInside(real, this.scratch) ? real : this.placeOf(real));
      return void this.reach(real);
    }
    const stats = statSync(path);
    if (isNeverWritten(path, stats)) return this.link(path, path);
    if (stats.isDirectory()) return this.addFolder(path);
    this.fetchContents(path);
  }

  private fetchContents(path: string): void {
    if (!isFile(path) || !isReadable(path)) return this.link(path, path);
    const place = this.placeOf(path);
    this.placeholders.remove(place);
    copyFileSync(path, place, constants.COPYFILE_FICLONE);
    // The temporary folder may be mounted with `noexec`. A program whose copy cannot be run is linked instead.
    if (isExecutable(path) && !isExecutable(place)) return this.link(path, path);
    resetAccessTime(place, statSync(path).mtime);
    this.fetched.add(path);
    this.copies.add(path);
  }

  private addFolder(folder: string): void {
    const names = isReadable(folder) ? readdirSync(folder) : [];
    const paths = names.map((name) => join(folder, name)).filter((path) => path !== this.scratch);
    this.placeholders.remove(this.placeOf(folder));
    mkdirSync(this.placeOf(folder));
    for (const path of paths) this.placeholders.addLink(this.placeOf(path));
    resetAccessTime(this.placeOf(folder));
    this.fetched.add(folder);
    this.entries.set(folder, paths);
    this.unlistedFolders.add(folder);
  }

  private link(path: string, target: string): void {
    this.placeholders.remove(this.placeOf(path));
    symlinkSync(target, this.placeOf(path));
    this.fetched.add(path);
  }

  private readAhead(folder: string): void {
    if (this.foldersReadAhead.has(folder)) return;
    this.foldersReadAhead.add(folder);
    for (const path of this.entries.get(folder)?.slice(0, READ_AHEAD.files) ?? []) {
      const stats = isReadable(path) ? lstatSync(path, { throwIfNoEntry: false }) : undefined;
      if (stats?.isFile() && stats.size <= READ_AHEAD.bytesEach) this.fetch(path);
    }
  }

  private linksIn(folder: string): string[] {
    return (this.entries.get(folder) ?? []).filter((path) => this.placeholders.isLink(this.placeOf(path)));
  }

  private placeOf(path: string): string {
    return join(this.root, path);
  }
}

/**
 * Whether a path is safe to link instead of copy, because tools do not change it. That holds for devices, the kernel's
 * folders, and the installed packages of the system or of a Python environment.
 */
function isNeverWritten(path: string, stats: Stats): boolean {
  if (!stats.isDirectory()) return !stats.isFile();
  const [name, parent] = [basename(path), dirname(path)];
  const isInEnvironment = (): boolean =>
    /^\/usr(\/local)?$/.test(parent) ||
    isFile(join(parent, "pyvenv.cfg")) ||
    isDirectory(join(parent, "conda-meta"));
  return path === "/proc" || path === "/sys" || (/^(bin|lib|lib64)$/.test(name) && isInEnvironment());
}
